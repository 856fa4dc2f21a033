// `handoff`: checks and reviews the branch, commits the fixes and the story, and offers the result to those who push.

import { fallBackTo, logIgnored } from '../base/debug.js';
import { usage } from '../base/failure.js';
import { pathWord, remedy, shellWord, type Violation } from '../base/refusal.js';
import { counted } from '../base/text.js';
import { FILES_NAMED } from '../branches/advice.js';
import { type Contents, contentsOf, destinationOf, foreignAmong, recordOf, violationsOf } from '../branches/carried.js';
import { parentText } from '../branches/carried-rules.js';
import { buildOn } from '../branches/conflict-rules.js';
import { type SortedCommit, sortBranch, subjectOn } from '../branches/own-commits.js';
import type { WorkSubject } from '../branches/ownership-rules.js';
import { unfinishedOperation } from '../branches/target.js';
import { judgeCommit } from '../claims/edit-rules.js';
import { editFacts } from '../claims/edits.js';
import { baseOf, freshBase } from '../commits/fetch-base.js';
import { recordReceipts } from '../commits/receipts.js';
import { untrustedCommits } from '../commits/trust.js';
import { judgeDecisions } from '../decisions/judge.js';
import { askApproval } from '../gates/push.js';
import type { Base } from '../git/base.js';
import { commitsOnBase, commitTree } from '../git/branches.js';
import { compareWithBase } from '../git/comparison.js';
import { moveBranch, subjectOf } from '../git/history.js';
import { inProgress } from '../git/in-progress.js';
import { uncommittedPaths } from '../git/index-files.js';
import { conflictsBetween, withSquashed } from '../git/merges.js';
import { checkNoUnfinishedMove } from '../git/move-journal.js';
import { requireGit } from '../git/repository.js';
import { changedPaths, currentBranch, resolveName } from '../git/run.js';
import { treeOf, treeWithEdits } from '../git/trees.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { shippers } from '../mail/tell.js';
import { landSettings } from '../policy/land-settings.js';
import type { Handoff } from '../records/handoffs.js';
import { isMadeByHandoff } from '../records/tasks.js';
import { applyEdits, deliver, writeEdits } from '../review/apply-fixes.js';
import type { ReviewOutcome } from '../review/on-demand.js';
import { planFor, reviewersOn } from '../review/plan-rules.js';
import { review } from '../review/review.js';
import type { ReviewControls } from '../review/run.js';
import { audit, whoIsActing } from '../team/caller.js';
import { type Actor, actorName, agentIdOf, identityViolation } from '../team/identity-rules.js';
import { resolvePaths, type Workspace } from '../team/workspace.js';
import { rulesFor } from '../toolchain/regenerate.js';
import { holdSummary } from './hold-rules.js';
import { holdsAhead } from './holds.js';
import { offer } from './offer.js';
import { judgeStory, updateStory } from './story.js';

interface HandoffOptions extends ReviewControls {
  base?: string;
  story?: string;
}

/** `warnings` are the violations that did not stop a person. */
type HandoffOutcome = ReviewOutcome<{ handoff: Handoff; warnings: Violation[] }>;

interface Branch {
  branch: string;
  head: string;
  base: Base;
  bases: string[];
  commits: string[];
}

/** A branch with what its commits are, against the branch that they go to in the end. */
interface Examined {
  subject: WorkSubject;
  sorted: SortedCommit[];
  contents: Contents;
  destination: Base;
}

async function branchToHandOff(workspace: Workspace, given: string | undefined): Promise<Branch> {
  const { repository } = workspace;
  requireGit(repository);
  const branch = currentBranch(repository);
  const head = resolveName(repository, 'HEAD');
  checkNoUnfinishedMove(repository);
  if (inProgress(repository)) throw usage('a merge or pick is not finished', 'see what is left: `git status`');
  const operation = !branch && worktreeStatus(repository).operation;
  if (operation) throw unfinishedOperation(operation);
  if (!branch) throw usage('HEAD is on no branch', 'make one: `git switch -c <name>`');
  if (!head) throw usage(`\`${branch}\` has no commit to hand off`);
  const base = await baseOf(workspace, given);
  if (!base || base.name === branch)
    throw usage(`there is no base to compare \`${branch}\` with`, 'name one: `comunicate handoff --base <branch>`');
  const range = commitsOnBase(repository, head, base);
  if (range.commits.length === 0)
    throw usage(`\`${branch}\` has no commit that \`${base.name}\` lacks`, 'commit your work first');
  return { branch, head, base, ...range };
}

function syncFor(givenBase: string | undefined): string {
  return buildOn({ branch: givenBase ?? '', isBase: givenBase === undefined });
}

async function examine(
  workspace: Workspace,
  actor: Actor,
  { branch, head, base }: Branch,
  usual: Base,
): Promise<Examined> {
  const destination = await destinationOf(workspace, base.branch, usual);
  const subject = await subjectOn(workspace, branch, head, actor);
  const sorted = await sortBranch(workspace, head, destination, subject);
  const work = { branch, taskId: subject.task?.id, ...recordOf(sorted), foreign: foreignAmong(sorted) };
  const contents = await contentsOf(workspace, work, compareWithBase(workspace.repository, head, destination.commit));
  return { subject, sorted, contents, destination };
}

async function examineBranch(workspace: Workspace, actor: Actor, found: Branch, given?: string): Promise<Examined> {
  const usual = given === undefined ? found.base : await baseOf(workspace).catch(logIgnored);
  let examined = await examine(workspace, actor, found, usual ?? found.base);
  // A commit that looks foreign may have been pushed since the last fetch.
  if (usual && examined.contents.foreign.length > 0)
    examined = await examine(workspace, actor, found, (await freshBase(workspace)).base);
  const { subject, sorted, contents, destination } = examined;
  const isWork = ({ kind }: SortedCommit): boolean =>
    kind !== 'borrowed' && (kind !== 'setup' || subject.isPersons === true);
  if (sorted.some(isWork) || contents.stale.length > 0) return examined;
  throw usage(
    `\`${found.branch}\` has no commit of its own that \`${destination.name}\` lacks`,
    'commit your work first',
  );
}

/** The conflicts that `land` would find: it leaves out what was squashed, and settles a conflict in generated files. */
function baseConflicts(
  workspace: Workspace,
  head: string,
  { contents }: Examined,
  base: Base,
  sync: string,
): Violation[] {
  const { repository, policy, shell } = workspace;
  if (policy.conflicts === 'off') return [];
  const paths = conflictsBetween(
    repository,
    withSquashed(repository, base.commit, contents.squashed),
    head,
    base.commit,
  );
  if (rulesFor(landSettings(policy).regenerate, paths, repository.ignoreCase).length > 0) return [];
  const fix = remedy(shell, sync, { tool: 'sync_branch', note: 'then hand off again' });
  return paths.map((path) => ({
    rule: 'merge-conflict',
    path,
    reason: `conflicts with \`${base.name}\``,
    remedy: fix,
  }));
}

/** What will hold the handoff up. The author should hear that now, and not later from whoever ships it. */
async function obstacleNotices(
  workspace: Workspace,
  actor: Actor,
  { subject: { branch }, contents }: Examined,
  commit: string,
): Promise<string[]> {
  const unguarded = untrustedCommits(workspace, { tips: [commit] }).map(({ id }) => id);
  if (actor.kind === 'agent') await askApproval(workspace, { agentId: actor.agent.id, branch, commits: unguarded });
  return [
    ...contents.parents.map((one) => `\`${branch}\` waits: it builds on ${parentText(one)}`),
    uncommittedPaths(workspace.repository).length > 0 && 'uncommitted changes are not part of the handoff',
    unguarded.length > 0 &&
      `${counted(unguarded.length, 'commit')} did not pass through the guard (the newest is ${unguarded[0]?.slice(0, 12)}): a person must approve or ship this${actor.kind === 'agent' ? ', and has been told' : ''}`,
    (await shippers(workspace)).length === 0 &&
      `no agent may push, so a person must run \`comunicate ${workspace.policy.land ? 'land' : 'ship'}\``,
  ].filter((notice) => notice !== false);
}

/** The commit of the fixes and the story, which no hook sees. The story needs no claim: `judgeStory` decides on it. */
async function judgeOwnCommit(workspace: Workspace, actor: Actor, head: string, tree: string, story?: string) {
  const paths = changedPaths(workspace.repository, head, tree);
  const change = { head, base: head, tree, paths, resolved: [], operation: 'commit' as const };
  const fixes = { ...change, paths: paths.filter((path) => path !== story) };
  const { mayCommit, violations } = judgeCommit(actor, fixes, await editFacts(workspace));
  return mayCommit ? violations.concat((await judgeDecisions(workspace, actor, change)).violations) : violations;
}

async function handOffAs(workspace: Workspace, actor: Actor, options: HandoffOptions): Promise<HandoffOutcome> {
  const { repository, policy, shell } = workspace;
  const { base: givenBase, story: typedStory, ...controls } = options;
  const found = await branchToHandOff(workspace, givenBase);
  const { branch, head, base, bases } = found;
  const examined = await examineBranch(workspace, actor, found, givenBase);
  const { own, borrowed } = recordOf(examined.sorted);
  const isOwn = new Set(own);
  const commits = found.commits.filter((id) => isOwn.has(id));
  const carried = violationsOf(workspace, examined.contents, examined.destination).map((one) => ({
    ...one,
    reason: `\`${branch}\` ${one.reason}`,
  }));
  const [story] = resolvePaths(workspace, typedStory === undefined ? [] : [typedStory], 'story');
  const storyViolations = async (): Promise<Violation[]> =>
    [(story && (await judgeStory(workspace, actor, story))) || []].flat();
  const stops = (violations: Violation[]): boolean => violations.length > 0 && actor.kind !== 'person';
  const conflicts = baseConflicts(workspace, head, examined, base, syncFor(givenBase));
  const early = [...carried, ...(await storyViolations()), ...(policy.conflicts === 'deny' ? conflicts : [])];
  if (stops(early)) return { ok: false, violations: early };

  const plan = planFor(policy, actor);
  const subject = { branch, bases, commits, tree: treeOf(repository, head) };
  const again = `handoff${givenBase ? ` --base ${shellWord(givenBase)}` : ''}${story ? ` --story ${pathWord(shell, story)}` : ''}`;
  const reviewed = await review(
    workspace,
    { ...controls, actor, plan, reviewers: reviewersOn(plan, 'handoff'), subject, mayFix: true },
    { again, tool: 'handoff', first: 'first fix it, and commit the fix' },
  );
  if (currentBranch(repository) !== branch || resolveName(repository, 'HEAD') !== head) {
    throw usage(
      `\`${branch}\` moved while it was being reviewed, so nothing was handed off`,
      `run \`comunicate ${again}\` again`,
    );
  }

  const { documented, findings } = reviewed.report;
  const update =
    story === undefined ? undefined : updateStory(workspace, story, reviewed.tree, [...findings, ...documented]);
  const storyEdits = update && !update.ignored ? [update.edit] : [];
  const tree = treeWithEdits(repository, reviewed.tree, storyEdits);
  // The story is judged again, since it may have been claimed while the review ran.
  const violations = [...reviewed.violations, ...(await storyViolations())];
  if (violations.length === 0 && tree !== subject.tree)
    violations.push(...(await judgeOwnCommit(workspace, actor, head, tree, story)));
  if (stops(violations)) {
    const report = deliver(workspace, reviewed);
    if (reviewed.fixes.length > 0) report.notices.push('the fixes so far are staged, and not committed');
    return { ok: false, violations, review: report };
  }

  // Made without the index, so that it holds what was reviewed and nothing that anyone has staged.
  const what = [
    reviewed.fixes.length > 0 && 'apply review fixes',
    storyEdits.length > 0 && 'mark the story ready for review',
  ];
  const commit =
    tree === subject.tree ? head : commitTree(repository, tree, [head], `chore: ${what.filter(Boolean).join(', ')}`);
  const report = deliver(workspace, reviewed);
  report.notices.push(...applyEdits(workspace, storyEdits));
  if (update?.ignored) writeEdits(repository, [update.edit]);
  if (commit !== head) {
    recordReceipts(repository, [{ commit, actor: actorName(actor), head, branch }]);
    moveBranch(repository, branch, { from: head, to: commit, why: 'comunicate handoff' });
  }
  report.notices.push(...(await obstacleNotices(workspace, actor, examined, commit)));
  if (conflicts.length > 0) {
    const paths = conflicts
      .slice(0, FILES_NAMED)
      .map(({ path }) => path)
      .join(', ');
    report.notices.push(
      `\`${branch}\` conflicts with \`${base.name}\` in ${paths}, so it cannot land [merge-conflict]: run \`comunicate ${syncFor(givenBase)}\`, and hand off again`,
    );
  }
  const agentId = agentIdOf(actor);
  const { task } = examined.subject;
  // The title of a task that a handoff made comes from its commits, which may have been reworded since.
  const oldest = examined.sorted.findLast(({ kind }) => kind === 'own');
  const { handoff, warnings = [] } = await offer(workspace, examined.subject, oldest?.parents[0] ?? head, {
    agentId,
    own: commit === head ? own : [commit, ...own],
    borrowed,
    branch,
    commit,
    baseBranch: base.branch,
    title: (
      update?.title ||
      (task && !isMadeByHandoff(task) && task.title) ||
      subjectOf(repository, oldest?.id ?? head) ||
      branch
    )
      .replace(/\s+/g, ' ')
      .slice(0, 200),
    story,
    documented: [...findings, ...documented],
    reviewedBy: reviewed.report.state === 'clean' ? reviewed.report.reviewers : [],
  });
  report.notices.push(...warnings);
  // This is only a forecast, which a partial clone that is offline cannot make. `land` decides.
  const holds = await holdsAhead(workspace, handoff, examined.destination.commit).catch(fallBackTo([]));
  if (holds.length > 0) {
    report.notices.push(
      `\`${branch}\` ${holdSummary(holds)}, so \`land\` will check it and then hold it for a person's approval; if the task does not need that, undo it and hand off again`,
    );
  }
  return { ok: true, handoff, review: report, warnings: [...carried, ...violations] };
}

export async function handOff(workspace: Workspace, options: HandoffOptions): Promise<HandoffOutcome> {
  const actor = await whoIsActing(workspace);
  const outcome: HandoffOutcome =
    actor.kind === 'agent' || actor.kind === 'person'
      ? await handOffAs(workspace, actor, options)
      : { ok: false, violations: [identityViolation(actor, 'hand off', workspace.shell)] };
  const event = outcome.ok
    ? { subjects: [outcome.handoff.branch, outcome.handoff.commit] }
    : { violations: outcome.violations };
  await audit(workspace, actor, { action: 'handoff', ...event });
  return outcome;
}
