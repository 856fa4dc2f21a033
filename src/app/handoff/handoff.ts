// From dev to devops: review the branch, commit the fixes and the story, and ask for it to be shipped.

import { usage } from '../../core/answers/failure.js';
import { pathWord, shellWord } from '../../core/answers/remedy.js';
import type { Violation } from '../../core/answers/violation.js';
import type { Handoff } from '../../core/handoff/handoff.js';
import { holdSummary } from '../../core/land/holds.js';
import { planFor, reviewersOn } from '../../core/review/plan.js';
import { judgeCommit } from '../../core/rules/commit-rule.js';
import { type Actor, actorName, agentIdOf, identityViolation } from '../../core/team/identity.js';
import { isMadeByHandoff } from '../../core/teamwork/tasks.js';
import { commitTree } from '../../system/git/branches.js';
import { moveBranch, subjectOf } from '../../system/git/history.js';
import { changedPaths, currentBranch, resolveName } from '../../system/git/run.js';
import { treeOf, treeWithEdits } from '../../system/git/trees.js';
import { recordReceipts } from '../../system/receipts.js';
import { writeEdits } from '../../system/review/deliver.js';
import { audit } from '../audit.js';
import { editFacts, resolvePaths } from '../claims/edits.js';
import { judgeDecisions } from '../decisions/judge.js';
import { holdsAhead } from '../land/holds.js';
import { applyEdits, deliver } from '../review/deliver.js';
import type { ReviewOutcome } from '../review/on-demand.js';
import { review } from '../review/review.js';
import type { ReviewControls } from '../review/run.js';
import { whoIsActing } from '../team/caller.js';
import { FILES_NAMED } from '../work/advice.js';
import type { Workspace } from '../workspace.js';
import { baseConflicts, branchToHandOff, examineBranch, obstacles, syncFor } from './branch.js';
import { recordOf, violationsOf } from './carried.js';
import { offer } from './offer.js';
import { judgeStory, updateStory } from './story.js';

export interface HandoffOptions extends ReviewControls {
  base?: string;
  story?: string;
}

/** `warnings` are the violations that did not stop a person. */
export type HandoffOutcome = ReviewOutcome<{ handoff: Handoff; warnings: Violation[] }>;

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
  report.notices.push(...(await obstacles(workspace, actor, examined, commit)));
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
  });
  report.notices.push(...warnings);
  // This is only a forecast, which a partial clone that is offline cannot make. `land` decides.
  const holds = await holdsAhead(workspace, handoff, examined.destination.commit).catch(() => []);
  if (holds.length > 0) {
    report.notices.push(
      `\`${branch}\` ${holdSummary(holds)}, so \`land\` will check it and then hold it for a person's approval; if the task does not need that, undo it and hand off again`,
    );
  }
  return { ok: true, handoff, review: report, warnings: [...carried, ...violations] };
}

export async function handOff(workspace: Workspace, options: HandoffOptions = {}): Promise<HandoffOutcome> {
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
