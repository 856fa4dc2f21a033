// What is written to GitHub about a handoff, and what its author is told of GitHub's answer.
import { type CallerShell, remedy } from '../base/refusal.js';
import { clipped, shortList } from '../base/text.js';
import type { GitHubCheck, Review } from '../github/answer-rules.js';
import type { LineComment } from '../github/github.js';
import type { Handoff } from '../records/handoffs.js';
import { SQUASH } from '../records/reviews.js';
import type { Task } from '../records/tasks.js';
import { codeSpan, findingNotes } from '../review/report-rules.js';
import type { ReturnCause } from './message-rules.js';

/** GitHub takes 65,536 characters. A note has at most about 900, and a commit's line about 300. */
const [NOTES_WRITTEN, COMMITS_WRITTEN, LONGEST_DESCRIPTION] = [30, 50, 12_000];
const [NAMED, LONGEST_COMMENT, COMMENT_CHARACTERS] = [10, 3000, 15_000];
const [START, END] = ['<!-- comunicate -->', '<!-- /comunicate -->'];
const BREAK = '\u200B';
/** "Fixes #3", and the same with `ann#3`, `shop/web#3`, `GH-3` or the issue's address. */
const CLOSING =
  /(?<![a-z\d])(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[\W_]{1,20}?((?:[\w.-]+(?:\/[\w.-]+)?)?#\d+|GH-\d+|https?:\S*\/(?:issues|pull)\/\d+)/gi;

export interface BodyFacts {
  task?: Pick<Task, 'description' | 'issue'>;
  /** Oldest first. */
  commits: { id: string; message: string }[];
  /** The checks that `land` ran. */
  checks: string[];
  parents: { branch: string; pullRequest?: string }[];
  /** `/owner/name/` of the repository that gets the request. */
  path: string;
}

/**
 * Puts an invisible break in each mention, in each word that would close an issue, and in each HTML comment. A code span
 * is not enough: a title or body may become a commit's message, where Markdown means nothing.
 */
export function defused(text: string): string {
  return text
    .replace(/(?<![a-z\d])@(?=[a-z\d])/gi, `@${BREAK}`)
    .replace(CLOSING, (all) => `${all[0]}${BREAK}${all.slice(1)}`)
    .replaceAll('<!--', `<${BREAK}!--`);
}

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

export function requestBody(handoff: Handoff, { task, commits, checks, parents, path }: BodyFacts): string {
  const { taskId, agentId, commit, story, documented, reviewedBy = [] } = handoff;
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`## ${title}`, lines.join('\n')] : [];
  const listed = commits
    .slice(0, COMMITS_WRITTEN)
    .map(({ id, message }) => `- ${id.slice(0, 12)} ${codeSpan(message.split('\n')[0] ?? '')}`);
  const description = task?.description.trim();
  const written = [
    `Task ${taskId}, handed off${agentId ? ` by \`${agentId}\`` : ''} at ${commit}.`,
    ...parents.map(
      ({ branch, pullRequest }) =>
        `Builds on ${codeSpan(branch)}${pullRequest ? ` (${pullRequest})` : ''}: merge that first.`,
    ),
    ...(description ? [fenced(clipped(description, LONGEST_DESCRIPTION))] : []),
    ...(story ? [`Story: ${codeSpan(story)}`] : []),
    ...section('Commits', [
      ...listed,
      ...(commits.length > listed.length ? [`- and ${commits.length - listed.length} more`] : []),
    ]),
    ...section('Passed before the push', [
      `- Checks: ${checks.map(codeSpan).join(', ') || 'none ran'}`,
      `- Reviewers: ${reviewedBy.map(codeSpan).join(', ') || 'none'}`,
    ]),
    ...section('Review findings left open', findingNotes(documented, NOTES_WRITTEN)),
  ];
  const { number, url = '' } = task?.issue ?? {};
  const closes = number ? [`Closes ${url.toLowerCase().includes(path.toLowerCase()) ? `#${number}` : url}`] : [];
  return [START, defused(written.join('\n\n')), ...closes, END].join('\n\n');
}

/** An existing body with our part replaced. What people wrote around it stays. */
export function withOurPart(body: string, ours: string): string {
  const [start, end] = [body.indexOf(START), body.lastIndexOf(END)];
  if (start < 0 || end < start) return [body.trimEnd(), ours].filter(Boolean).join('\n\n');
  return body.slice(0, start) + ours + body.slice(end + END.length);
}

export const OWN_BRANCH_FAULT: ReturnCause = {
  reason: 'protected-branch',
  summary: 'is a protected branch, and a pull request needs a branch of its own',
  steps: ['git switch -c <name>'],
};

/**
 * A commit's message cannot be defused, and GitHub acts on it when the commit reaches the base. So it may close only
 * the task's own issue, or one that a person named in the task.
 */
export function closingFault(
  commits: { id: string; message: string }[],
  task: Pick<Task, 'title' | 'description' | 'issue' | 'createdBy'> | undefined,
  shell: CallerShell,
): ReturnCause | undefined {
  const { url = '', number } = task?.issue ?? {};
  const inFull = url.replace(/^.*\/([^/]+\/[^/]+)\/issues\//, '$1#');
  const asked = task?.createdBy === '(person)' ? `${task.title} ${task.description}` : '';
  const named = asked.match(/[\w./-]*#\d+|GH-\d+|https?:\S*\d/gi) ?? [];
  const allowed = [`#${number}`, `GH-${number}`, url, inFull, ...named].map((one) => one.toLowerCase());
  const [found] = commits.flatMap(({ id, message }) =>
    [...message.matchAll(CLOSING)].flatMap(([, issue = '']) =>
      allowed.includes(issue.toLowerCase()) ? [] : `${id.slice(0, 12)} would close ${issue}`,
    ),
  );
  if (!found) return undefined;
  return {
    reason: 'review-failed',
    summary: `has a commit whose message closes an issue that is not its task's: ${found}`,
    steps: [
      remedy(shell, SQUASH, { tool: 'sync_branch' }),
      'git commit --amend -m "<message>"  # with no "fixes", "closes" or "resolves" before an issue',
    ],
  };
}

export function checksFault(
  { checks, inQueue }: { checks: GitHubCheck[]; inQueue?: boolean },
  url: string,
  evidence: Pick<ReturnCause, 'output' | 'log'>,
  shell: CallerShell,
): ReturnCause {
  const failed = shortList(
    checks.map(({ name }) => codeSpan(name)),
    NAMED,
  );
  return {
    reason: 'checks-failed',
    summary: `failed the check ${failed} ${inQueue ? 'in the merge queue, as' : 'in'} ${url}`,
    ...evidence,
    steps: [remedy(shell, 'sync', { tool: 'sync_branch', note: 'then fix what the log shows, and commit' })],
  };
}

export function reviewFault(reviews: Review[], comments: LineComment[], url: string): ReturnCause {
  const said = [
    ...reviews.filter(({ body }) => body.trim()).map(({ author, body }) => `${author}: ${body}`),
    ...comments.map(({ path, line, author, body }) => `${path}${line ? `:${line}` : ''}, ${author}: ${body}`),
  ].map((text) => clipped(text.trim(), LONGEST_COMMENT));
  let room = COMMENT_CHARACTERS;
  const shown = said.filter(({ length }) => {
    room -= length;
    return room >= 0;
  });
  const more = said.length > shown.length ? [`and ${said.length - shown.length} more comments`] : [];
  const who = reviews.map(({ author }) => author);
  return {
    reason: 'changes-requested',
    summary: `needs the changes that ${shortList(who, NAMED)} asked for in ${url}`,
    paths: [...new Set(comments.map(({ path }) => path))],
    output: [...shown.flatMap((text) => text.split(/\r?\n/)), ...more],
    steps: ['git commit  # once you have made those changes'],
  };
}
