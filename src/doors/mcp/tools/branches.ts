// The tools for a branch: start, sync, review, handoff and landing.
import { z } from 'zod';
import { VIOLATIONS_SHOWN } from '../../../base/refusal.js';
import { clipped } from '../../../base/text.js';
import { conflicts, start, sync } from '../../../branches/operations.js';
import { handoff, land, withdraw } from '../../../delivery/operations.js';
import { resolveName } from '../../../git/run.js';
import type { ReviewOutcome } from '../../../review/on-demand.js';
import { review } from '../../../review/operations.js';
import { perform } from '../../perform.js';
import { LongWork, running } from '../long-work.js';
import { partOfPage } from '../results.js';
import { defineTool, type McpCall } from '../tool.js';

const DIFF_CHARACTERS = 8000;
const PATHS_LISTED = 20;
const IN_WORKTREE = { effect: 'writes', needsWorktree: true } as const;

const reviews = new LongWork(review);
const handoffs = new LongWork(handoff);
const landings = new LongWork(land);

/** `start` and `sync` may install, which can outlast a call. */
function joining(tool: string, work: LongWork<typeof start> | LongWork<typeof sync>) {
  return async (args: object, call: McpCall): Promise<object> => {
    const joined = await work.join(call, args);
    if ('step' in joined) return running(tool, joined.step);
    const { result, isLate } = joined;
    if (isLate && result.ok)
      result.notices.push('this is the result of your earlier call: if you have worked since, call again');
    return result;
  };
}

const on = 'A branch to build on instead';
const base = "Default: the project's base";
const few = partOfPage(8, VIOLATIONS_SHOWN);
const many = partOfPage(4, 500);

/** The findings that remain are left out: they are the violations. */
function reviewReply(outcome: ReviewOutcome, more: object = {}): object {
  if (!outcome.review) return outcome;
  const { state, reviewers, files, unread, fixes, documented, fixed, edited, notices } = outcome.review;
  return {
    ...(!outcome.ok && { ok: false, violations: outcome.violations }),
    state,
    reviewers,
    files,
    unread: few(unread),
    fixes,
    documented: few(documented),
    fixed: few(fixed),
    edited: few(edited),
    notices: few(notices),
    ...(outcome.ok && more),
  };
}

export const BRANCH_TOOLS = [
  defineTool(start, {
    ...IN_WORKTREE,
    name: 'start_task',
    description: 'Take a task, or make one from a title, and switch to a fresh branch for it from the base.',
    idempotent: true,
    hints: { task: 'An id or a title', on },
    run: joining('start_task', new LongWork(start)),
  }),
  defineTool(sync, {
    ...IN_WORKTREE,
    name: 'sync_branch',
    description:
      'Bring your branch up to date with the base; use instead of git pull. With conflicts, do what `next` says.',
    idempotent: true,
    hints: { on, squash: 'First make one commit of yours' },
    run: joining('sync_branch', new LongWork(sync)),
  }),
  defineTool(conflicts, {
    name: 'get_conflicts',
    description: 'Which unlanded work conflicts with other work or the base, and in which files.',
    effect: 'reads',
    hints: { diff: "Add each side's change" },
    reply(forecast) {
      const short = forecast.conflicts.map(({ paths, diffs, ...one }) => ({
        ...one,
        paths: paths.slice(0, VIOLATIONS_SHOWN),
        diffs: diffs?.map((text) => clipped(text, DIFF_CHARACTERS)),
      }));
      return { ...forecast, conflicts: partOfPage(2)(short), total: short.length };
    },
  }),
  defineTool(review, {
    ...IN_WORKTREE,
    name: 'run_review',
    description:
      'Review your work and auto-fix critical findings. Fix those that remain, then call again. State "running": call again to wait. State "halted": stop; a person has been told.',
    openWorld: true,
    hints: { scope: "Default all: the branch's commits and your uncommitted edits", base, fix: 'Default true' },
    without: ['fresh'],
    async run(args, call) {
      const first = await reviews.join(call, args);
      if ('step' in first) return running('run_review', first.step);
      if (!first.isLate || !first.result.ok) return reviewReply(first.result);
      // The files may have changed since that pass. If they have not, the cache answers.
      const second = await reviews.join(call, args);
      if ('step' in second) return running('run_review', second.step);
      const { fixed, fixes, edited, notices } = first.result.review;
      const earlier = { fixes, fixed: few(fixed), edited: few(edited), notices: few(notices) };
      return reviewReply(second.result, fixes > 0 ? earlier : {});
    },
  }),
  defineTool(handoff, {
    ...IN_WORKTREE,
    name: 'handoff',
    description:
      'When your work is committed: review the branch, commit fixes, mark the story ready and queue it to land or ship. Use instead of git push. State "running": call again to wait.',
    idempotent: true,
    openWorld: true,
    hints: { story: 'Path of the story file', base },
    without: ['fresh'],
    own: { withdraw: z.union([z.boolean(), z.string()]).optional().describe('Take it back: true, or a branch') },
    async run({ withdraw: named, ...args }, call) {
      if (named) {
        const outcome = await perform(withdraw, call.workspace, named === true ? {} : { branch: named }, call.options);
        return outcome.ok ? { withdrawn: { branch: outcome.withdrawn.branch }, warnings: outcome.warnings } : outcome;
      }
      let joined = await handoffs.join(call, args);
      const earlier = 'result' in joined && joined.isLate && joined.result.ok ? joined.result.handoff : undefined;
      if (earlier && earlier.commit !== resolveName(call.workspace.repository, 'HEAD'))
        joined = await handoffs.join(call, args);
      if ('step' in joined) return running('handoff', joined.step);
      if (!joined.result.ok) return reviewReply(joined.result);
      const { branch, commit, taskId } = joined.result.handoff;
      return reviewReply(joined.result, { handoff: { branch, commit, taskId } });
    },
  }),
  defineTool(land, {
    ...IN_WORKTREE,
    name: 'land',
    listedFor: 'pushers',
    description:
      'If you may push: merge the waiting handoffs into the base, run the checks, and push. What fails goes back to its author. State "running": call again to wait.',
    idempotent: true,
    openWorld: true,
    hints: { branches: 'Default: all' },
    async run(args, call) {
      const joined = await landings.join(call, args);
      if ('step' in joined) return running('land', joined.step);
      const { result, isLate } = joined;
      if (!result.ok) return result;
      return {
        ...result,
        state: 'done',
        landed: many(result.landed),
        held: many(result.held.map((one) => ({ ...one, paths: one.paths.slice(0, PATHS_LISTED) }))),
        returned: many(
          result.returned.map(({ output, ...one }) => ({ ...one, paths: one.paths?.slice(0, PATHS_LISTED) })),
        ),
        waiting: many(result.waiting),
        notices: many(result.notices),
        ...(isLate && { next: 'this is the result of your earlier call: call again for handoffs that came since' }),
      };
    },
  }),
];
