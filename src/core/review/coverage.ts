// What a review looked at. Nothing else has passed it.
import type { Finding } from './finding.js';

/** What one reviewer says about one change. */
export interface Answer {
  findings: Finding[];
  /** It read something. */
  ran: boolean;
  /** The changed files that it read, and those that it was meant to read and did not. */
  read: string[];
  skipped: string[];
}

export const NO_ANSWER: Answer = { findings: [], ran: false, read: [], skipped: [] };

/** A changed file that nobody read or, with `reviewer`, one that this reviewer was given and only others read. */
export interface Unread {
  path: string;
  reviewer?: string;
}

export interface Coverage {
  /** Those that ran, and read something. */
  reviewers: string[];
  /** Those that had nothing to read. */
  idle: string[];
  /** How many paths the change touches. */
  changed: number;
  /** How many of them a reviewer read. */
  files: number;
  unread: Unread[];
}

/** `answers` are in the order of `names`. `files` are the changed paths that can be read. */
export function coverageOf(names: string[], answers: Answer[], change: { changed: number; files: string[] }): Coverage {
  const read = new Set(answers.flatMap((answer) => answer.read));
  const skipped = answers.flatMap((answer, at) => answer.skipped.map((path) => ({ path, reviewer: names[at] })));
  return {
    reviewers: names.filter((_, at) => answers[at]?.ran),
    idle: names.filter((_, at) => !answers[at]?.ran),
    changed: change.changed,
    files: read.size,
    unread: [
      ...change.files.filter((path) => !read.has(path)).map((path) => ({ path })),
      ...skipped.filter(({ path }) => read.has(path)),
    ],
  };
}
