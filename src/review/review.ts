// Runs the review loop and all that follows from it: the count of failed attempts, a halt, the report and the refusal.
import { askPerson, type CallerShell, remedy, type Violation } from '../base/refusal.js';
import { counted, timestamp } from '../base/text.js';
import { type Edit, editsBetween } from '../git/trees.js';
import { tell, toPushers, withdraw } from '../mail/tell.js';
import type { Attempts, Finding } from '../records/reviews.js';
import { isSecret, SECRET_IN_HISTORY, SQUASH } from '../records/reviews.js';
import { actorName } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { afterFailure, attemptsOf, isSettledBy } from './attempt-rules.js';
import { type LoopResult, runLoop } from './loop.js';
import { attemptsSpent, fixerTurns } from './loop-rules.js';
import { isSandboxed } from './plan-rules.js';
import type { ReviewReport } from './report-rules.js';
import {
  failedViolation,
  findingLines,
  haltLine,
  haltRemedy,
  inconclusiveViolation,
  SIGNED_OUT,
} from './report-rules.js';
import type { ReviewRequest } from './run.js';

const FINDINGS_IN_MESSAGE = 10;

export interface Reviewed {
  report: ReviewReport;
  violations: Violation[];
  /** The subject's tree with `fixes`. */
  tree: string;
  fixes: Edit[];
  rejected: LoopResult['rejected'];
}

/** How to go on after a refusal, which depends on what was refused. */
export interface NextStep {
  /** Our command that reviews the same thing again. */
  again: string;
  tool?: string;
  /** What to do before that. */
  first: string;
  /** For a subject that no command of ours reviews again. */
  instead?: (finding: Finding) => string;
}

const topicOf = ({ agentId, branch }: Attempts): string => `halt of ${agentId} on ${branch}`;

async function announceHalt(workspace: Workspace, halt: Attempts): Promise<void> {
  const text = [`${haltLine(halt)}. A person must look at it.`, ...findingLines(halt.findings, FINDINGS_IN_MESSAGE)];
  const draft = { text: text.join('\n'), priority: 'urgent' as const, topic: topicOf(halt) };
  const others = (await toPushers(workspace, draft)).filter(({ to }) => to !== halt.agentId);
  await tell(workspace, [{ ...draft, to: halt.agentId }, ...others]);
}

export function withdrawHalt(workspace: Workspace, halt: Attempts): Promise<void> {
  return withdraw(workspace, [{ topic: topicOf(halt) }]);
}

async function attemptsSoFar({ store }: Workspace, { actor, subject }: ReviewRequest): Promise<Attempts | undefined> {
  return attemptsOf(await store.reviews.read(), actorName(actor), subject.branch);
}

async function countPass(workspace: Workspace, request: ReviewRequest, { paths }: LoopResult): Promise<void> {
  // Most reviews follow no failure, and take no lock.
  if (!(await attemptsSoFar(workspace, request))) return;
  const { actor, subject, reviewers, plan } = request;
  const clean = {
    reviewers: reviewers.map(({ name }) => name),
    configured: plan.reviewers.map(({ name }) => name),
    ofWholeProject: reviewers.filter(({ passFiles }) => !passFiles).map(({ name }) => name),
    paths,
    wholeBranch: subject.commits !== undefined,
  };
  const ended = await workspace.store.reviews.update((ledger) => {
    const own = attemptsOf(ledger, actorName(actor), subject.branch);
    if (!own || !isSettledBy(own, clean)) return { result: undefined };
    return { state: { ...ledger, attempts: ledger.attempts.filter((one) => one !== own) }, result: own };
  });
  if (ended?.haltedAt) await withdrawHalt(workspace, ended);
}

/** Counts a failed review, and announces the halt when the agent has no attempts left. */
async function countFailure(workspace: Workspace, request: ReviewRequest, result: LoopResult): Promise<Attempts> {
  const { actor, subject, plan } = request;
  const { before, after } = await workspace.store.reviews.update((ledger, now) => {
    const before = attemptsOf(ledger, actorName(actor), subject.branch);
    const after = afterFailure(before, {
      agentId: actorName(actor),
      branch: subject.branch,
      findings: result.found.remaining,
      // Only the commits themselves are beyond what the next commit's review can clear.
      wholeBranch: subject.commits !== undefined && subject.commits.length > 0,
      spent: attemptsSpent(plan, result.fixes, result.found),
      maxIterations: plan.maxIterations,
      at: timestamp(now),
    });
    const attempts = [...ledger.attempts.filter((one) => one !== before), after];
    return { state: { ...ledger, attempts }, result: { before, after } };
  });
  if (after.haltedAt && !before?.haltedAt) await announceHalt(workspace, after);
  return after;
}

/** A further commit would leave the secret in an earlier one, which is pushed too. */
function secretRemedy(shell: CallerShell, { rule }: Finding, { again, instead }: NextStep, left?: string): string {
  const first =
    rule === SECRET_IN_HISTORY ? 'first commit any fix that is staged' : 'first take it out, and commit that';
  const note = [
    `${instead ? "for the branch's author: " : ''}${first}`,
    'this makes one commit of your own, so that none holds it',
    left,
  ];
  return remedy(shell, instead ? SQUASH : `${SQUASH} && ${shell.program} ${again}`, {
    tool: 'sync_branch with squash',
    note: note.filter(Boolean).join('; '),
  });
}

/** A model needs the network, which a client's sandbox lacks, and perhaps variables that its MCP server lacks. */
function retryRemedy(
  workspace: Workspace,
  { reviewers }: ReviewRequest,
  { again, tool }: NextStep,
  cause: string,
): string {
  const { shell, door, repository } = workspace;
  const ask = remedy(shell, askPerson('My review comes to no result: <what it says>'));
  const note = `if it fails again, stop and ask: ${ask}`;
  const isModels = reviewers.some(({ name, client }) => client && cause.startsWith(`\`${name}\``));
  if (isModels && isSandboxed(repository.env, door)) {
    if (!tool) return `${ask}  # a model cannot review here`;
    return `# call the MCP tool \`${tool}\`, which runs outside the sandbox; if that fails too, stop and ask: ${ask}`;
  }
  if (isModels && door === 'mcp' && cause.includes(SIGNED_OUT))
    return remedy(shell, again, { note: `in your shell, which may have the key that this server lacks; ${note}` });
  return remedy(shell, again, { tool, note });
}

/** Changes no file: `deliver` does. */
export async function review(workspace: Workspace, request: ReviewRequest, nextStep: NextStep): Promise<Reviewed> {
  const { repository, shell } = workspace;
  const { actor, plan, subject } = request;
  const isCounted = actor.kind !== 'person';
  // A fixer that was given up on would only spend more time and money.
  const wasHalted = isCounted && (await attemptsSoFar(workspace, request))?.haltedAt !== undefined;
  const result = await runLoop(workspace, request, request.mayFix ? fixerTurns(plan, wasHalted) : 0);
  const { ending, found, causes } = result;
  const summary = { ...result.coverage, fixes: result.fixes };

  if (ending === 'inconclusive') {
    return {
      report: {
        state: 'inconclusive',
        ...summary,
        findings: [],
        documented: [],
        fixed: [],
        edited: [],
        waived: [],
        notices: [],
      },
      violations: causes.map((cause) => inconclusiveViolation(cause, retryRemedy(workspace, request, nextStep, cause))),
      tree: subject.tree,
      fixes: [],
      rejected: [],
    };
  }

  if (isCounted && ending === 'pass') await countPass(workspace, request, result);
  const attempts = isCounted && ending !== 'pass' ? await countFailure(workspace, request, result) : undefined;
  const left = attempts && `${counted(plan.maxIterations + 1 - attempts.failures, 'attempt')} left`;
  const remedyFor = (finding: Finding): string => {
    if (attempts?.haltedAt) return haltRemedy(shell);
    if (isSecret(finding) && subject.commits?.length) return secretRemedy(shell, finding, nextStep, left);
    const note = [nextStep.first, left].filter(Boolean).join('; ');
    return nextStep.instead
      ? `${nextStep.instead(finding)}  # ${note}`
      : remedy(shell, nextStep.again, { tool: nextStep.tool, note });
  };
  const { remaining: findings, documented, waived } = found;
  const fixes = result.tree === subject.tree ? [] : editsBetween(repository, subject.tree, result.tree);
  const edited = fixes.map(({ path }) => path);
  const state = ending === 'pass' ? 'clean' : attempts?.haltedAt ? 'halted' : 'failed';
  return {
    report: { state, ...summary, findings, documented, fixed: result.fixed, edited, waived, notices: [...causes] },
    violations: findings.map((finding) => failedViolation(finding, remedyFor(finding))),
    tree: result.tree,
    fixes,
    rejected: result.rejected,
  };
}
