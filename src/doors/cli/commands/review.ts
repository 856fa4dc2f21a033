import type { Command } from 'commander';
import { usage } from '../../../base/failure.js';
import type { Violation } from '../../../base/refusal.js';
import { safe } from '../../../base/text.js';
import * as delivery from '../../../delivery/operations.js';
import { handoffText, shippedText } from '../../../delivery/wording.js';
import type { ReviewOutcome } from '../../../review/on-demand.js';
import { acceptFinding, resetReviews, revokeWaiver, review as runReview } from '../../../review/operations.js';
import { findingLine, reportNotices } from '../../../review/report-rules.js';
import { cleanText, refusalHeadline } from '../../../review/wording.js';
import { refusalText } from '../../../team/wording.js';
import { answer, type Call, defineCommand, EXIT, type Reply, refused } from '../command.js';

interface ReviewFlags {
  staged?: boolean;
  committed?: boolean;
  reset?: boolean | string;
  accept?: string;
  reason?: string;
  revoke?: string;
}

const BASE: [string, string] = ['--base <branch>', 'what to compare with (default: the base)'];
const FRESH: [string, string] = ['--fresh', 'ask the reviewers again, even about content that they have seen'];

function warningText(warnings: Violation[]): string | undefined {
  return warnings.length > 0
    ? refusalText("this went ahead, but an agent's would not", warnings, { warning: true })
    : undefined;
}

function reviewRefusal({ violations, review }: ReviewOutcome & { ok: false }, action: string): Reply {
  const headline = review && review.state !== 'clean' ? refusalHeadline(review) : `cannot ${action}`;
  return {
    ...refused(headline, violations),
    json: { review, violations },
    notices: review && reportNotices(review),
    code: review?.state === 'inconclusive' ? EXIT.undecided : EXIT.refused,
  };
}

async function clear({ options, perform }: Call<ReviewFlags>): Promise<Reply> {
  const { reset, accept, reason = '', revoke } = options;
  const clearedLines = (cleared: { agentId: string; branch: string }[]): string[] =>
    cleared.map(({ agentId, branch }) => safe(`\`${agentId}\` may go on with \`${branch}\`.`));
  if (accept !== undefined) {
    return answer(await perform(acceptFinding, { reason }), 'waive a finding', ({ waiver, cleared }) =>
      [`Waived: ${safe(findingLine(waiver.finding))}`, ...clearedLines(cleared)].join('\n'),
    );
  }
  if (revoke !== undefined) {
    return answer(await perform(revokeWaiver), 'revoke a waiver', ({ waiver }) => [
      `Counts again: ${safe(findingLine(waiver.finding))}`,
    ]);
  }
  const agentId = typeof reset === 'string' ? reset : undefined;
  return answer(await perform(resetReviews, { agentId }), 'reset a review', ({ cleared }) => [
    clearedLines(cleared).join('\n') || 'There is nothing to reset.',
  ]);
}

export function addReviewCommands(program: Command): void {
  defineCommand<ReviewFlags>(program, {
    usage: 'review',
    summary: "review the branch's commits and your uncommitted work, and fix what is critical",
    example: 'review --staged',
    options: [
      ['--staged', 'only what is staged, as a commit would'],
      ['--committed', "only the branch's commits"],
      BASE,
      ['--no-fix', 'leave the fixer out'],
      FRESH,
      ['--reset [agent]', "clear one agent's halts and attempts, or everyone's (admin)"],
      ['--accept <finding>', 'waive a false finding, by its id (admin)'],
      ['--reason <text>', 'why, with --accept'],
      ['--revoke <finding>', 'take a waiver back (admin)'],
    ],
    async run(call) {
      const { staged, committed, reset, accept, reason, revoke } = call.options;
      const modes = Object.entries({ staged, committed, reset, accept, revoke }).filter(
        ([, given]) => given !== undefined,
      );
      if (modes.length > 1)
        throw usage(`${modes.map(([name]) => `\`--${name}\``).join(' and ')} cannot be used together`);
      if (reason !== undefined && accept === undefined) throw usage('`--reason` goes with `--accept`');
      if ((reset ?? accept ?? revoke) !== undefined) return clear(call);

      const scope = staged ? 'staged' : committed ? 'committed' : 'all';
      const outcome = await call.perform(runReview, { scope });
      if (!outcome.ok) return reviewRefusal(outcome, 'review');
      const { review } = outcome;
      return { json: { review, violations: [] }, text: cleanText(review), notices: reportNotices(review) };
    },
  });

  defineCommand<{ story?: string; base?: string; fresh?: boolean; withdraw?: boolean | string }>(program, {
    usage: 'handoff',
    summary: "review the branch's commits, mark the story ready, and queue it to land or ship",
    example: 'handoff --story docs/stories/1.2.pagination.md',
    options: [
      ['--story <file>', 'the story that gets the open findings and the status'],
      BASE,
      FRESH,
      ['--withdraw [branch]', 'take a handoff back (default: this branch)'],
    ],
    async run({ options: { story, base, fresh, withdraw }, perform }) {
      if (withdraw !== undefined) {
        if ((story ?? base ?? fresh) !== undefined) throw usage('`--withdraw` goes with no other option');
        const outcome = await perform(delivery.withdraw, typeof withdraw === 'string' ? { branch: withdraw } : {});
        return answer(outcome, 'withdraw', ({ withdrawn }) => `Withdrew \`${safe(withdrawn.branch)}\`.`);
      }
      const outcome = await perform(delivery.handoff);
      if (!outcome.ok) return reviewRefusal(outcome, 'hand off');
      return answer(outcome, 'hand off', ({ handoff, review, warnings }) => ({
        text: [...(review.state === 'clean' ? [cleanText(review)] : []), handoffText(handoff)].join('\n'),
        notices: reportNotices(review),
        complaint: warningText(warnings),
      }));
    },
  });

  defineCommand(program, {
    usage: 'ship [branch]',
    summary: 'push the commit that was handed off, and open its pull request',
    example: 'ship feature/pagination',
    options: [
      ['--remote <name>', 'where to push (default: origin, or the only remote)'],
      ['--no-pr', 'open no pull request'],
      ['--draft', 'open it as a draft'],
      ['--force', "replace the remote's branch, after a rebase"],
    ],
    run: async ({ perform, context }) =>
      answer(await perform(delivery.ship), 'ship', ({ handoff, did, warnings, requests }) => ({
        text: shippedText(handoff, did, requests, context().shell),
        complaint: warningText(warnings),
      })),
  });
}
