import { z } from 'zod';
import type { HandoffOutcome } from '../../app/handoff/handoff.js';
import type { ReviewOutcome } from '../../app/review/on-demand.js';
import { firstPage } from '../../core/answers/page.js';
import { type Outcome, VIOLATIONS_SHOWN } from '../../core/answers/violation.js';
import type { ReviewReport } from '../../core/review/report.js';
import { REVIEW_SCOPES } from '../../core/review/settings.js';
import { resolveName } from '../../system/git/run.js';
import { LongWork } from '../long-work.js';
import { PAGE_BYTES } from '../paging.js';
import { defineTool } from '../tool.js';

const reviews = new LongWork<ReviewOutcome>();
const handoffs = new LongWork<HandoffOutcome>();

const base = z.string().optional().describe("Default: the project's base");
const some = <Item>(items: Item[]): Item[] => firstPage(items, { limit: VIOLATIONS_SHOWN, maxBytes: PAGE_BYTES / 8 });

/** The findings that remain are left out: they are the violations. */
function summary({ state, reviewers, files, unread, fixes, documented, fixed, edited, notices }: ReviewReport): object {
  return {
    state,
    reviewers,
    files,
    unread: some(unread),
    fixes,
    documented: some(documented),
    fixed: some(fixed),
    edited: some(edited),
    notices: some(notices),
  };
}

function reply(outcome: ReviewOutcome, more: object = {}): Outcome<object> {
  const fields = outcome.review && summary(outcome.review);
  return outcome.ok ? { ok: true, ...fields, ...more } : { ok: false, violations: outcome.violations, ...fields };
}

function running(tool: string, step: string): Outcome<{ state: 'running'; step: string; next: string }> {
  return { ok: true, state: 'running', step, next: `not finished: call ${tool} again with the same arguments` };
}

export const REVIEW_TOOLS = [
  defineTool({
    name: 'run_review',
    description:
      'Review your work and auto-fix critical findings. Fix those that remain, then call again. State "running": call again to wait. State "halted": stop; a person has been told.',
    gives:
      '`{state, reviewers, files, unread, fixes, documented, fixed, edited, notices}`, where `state` is `clean`, or `{state: "running", step}`. With `failed`, `halted` or `inconclusive` it is refused, and the violations are the findings',
    access: 'agent',
    effect: 'writes',
    openWorld: true,
    needsWorktree: true,
    input: {
      scope: z.enum(REVIEW_SCOPES).optional().describe("Default all: the branch's commits and your uncommitted edits"),
      base,
      fix: z.boolean().optional().describe('Default true'),
    },
    async run(args, call) {
      const { runReview } = await import('../../app/review/on-demand.js');
      const { scope, base, fix } = args;
      const join = () =>
        reviews.join(call, [scope, base, fix], (controls) =>
          runReview(call.workspace, { scope, base, fix, ...controls }),
        );
      const first = await join();
      if ('step' in first) return running('run_review', first.step);
      if (!first.isLate || !first.result.ok) return reply(first.result);
      // The files may have changed since that pass. If they have not, the cache answers.
      const second = await join();
      if ('step' in second) return running('run_review', second.step);
      const { fixed, fixes, edited, notices } = first.result.review;
      return reply(
        second.result,
        fixes > 0 ? { fixes, fixed: some(fixed), edited: some(edited), notices: some(notices) } : {},
      );
    },
  }),
  defineTool({
    name: 'handoff',
    description:
      'When your work is committed: review the branch, commit fixes, mark the story ready and queue it to land or ship. Use instead of git push. State "running": call again to wait.',
    gives: 'What `run_review` gives, and `handoff: {branch, commit, taskId}`. With `withdraw`, `{withdrawn: {branch}}`',
    access: 'agent',
    effect: 'writes',
    idempotent: true,
    openWorld: true,
    needsWorktree: true,
    input: {
      story: z.string().optional().describe('Path of the story file'),
      base,
      withdraw: z.union([z.boolean(), z.string()]).optional().describe('Take it back: true, or a branch'),
    },
    async run({ story, base, withdraw }, call) {
      if (withdraw) {
        const { withdrawHandoff } = await import('../../app/handoff/withdraw.js');
        const outcome = await withdrawHandoff(call.workspace, withdraw === true ? undefined : withdraw);
        return outcome.ok ? { ok: true, withdrawn: { branch: outcome.withdrawn.branch } } : outcome;
      }
      const { handOff } = await import('../../app/handoff/handoff.js');
      const join = () =>
        handoffs.join(call, [story, base], (controls) => handOff(call.workspace, { story, base, ...controls }));
      let joined = await join();
      const earlier = 'result' in joined && joined.isLate && joined.result.ok ? joined.result.handoff : undefined;
      if (earlier && earlier.commit !== resolveName(call.workspace.repository, 'HEAD')) joined = await join();
      if ('step' in joined) return running('handoff', joined.step);
      if (!joined.result.ok) return reply(joined.result);
      const { branch, commit, taskId } = joined.result.handoff;
      return reply(joined.result, { handoff: { branch, commit, taskId } });
    },
  }),
];
