// Reviewers' answers, by the content that they are about.
import { hashOfJson } from '../base/hash.js';
import { type Values, valuesIn } from '../base/private-files.js';
import { cloneCache, cloneState } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import type { Finding } from '../records/reviews.js';
import type { Answer } from './loop-rules.js';

const ENTRIES_KEPT = 300;

const isAnswer = (value: Answer | undefined): boolean => Array.isArray(value?.findings);

export class FindingCache {
  private readonly answers: Values;

  constructor(private readonly repository: Repository) {
    this.answers = valuesIn(cloneCache(repository, 'reviews'), ENTRIES_KEPT);
  }

  get(key: unknown): Answer | undefined {
    const answer = this.answers.get<Answer>(hashOfJson(key));
    return isAnswer(answer) ? answer : undefined;
  }

  put(key: unknown, answer: Answer): void {
    this.answers.set(hashOfJson(key), answer);
    if (answer.findings.length > 0) this.reported().set(hashOfJson(key), answer);
  }

  find(id: string): Finding | undefined {
    const answers = this.reported().all<Answer>().filter(isAnswer);
    return answers.flatMap(({ findings }) => findings).find((finding) => finding.id === id);
  }

  /** Answers with findings are state too, so that a person can waive a finding after the cache is deleted. */
  private reported(): Values {
    return valuesIn(cloneState(this.repository, 'findings'), ENTRIES_KEPT);
  }
}
