// Whether a handoff must wait for a person. `handoff`, `land`, `ship`, `approve` and `allow` all ask here.
import type { Handoff } from '../../core/handoff/handoff.js';
import { type Hold, type HoldFacts, holdsOf } from '../../core/land/holds.js';
import { judgesOf } from '../../core/land/judges.js';
import { landSettings, setupCommands } from '../../core/land/settings.js';
import { matcher } from '../../core/paths/patterns.js';
import { planFor } from '../../core/review/plan.js';
import type { Actor } from '../../core/team/identity.js';
import { isAncestor } from '../../system/git/run.js';
import { compareWithBase } from '../../system/git/standing.js';
import type { TreeEntry } from '../../system/git/trees.js';
import { diffTrees, isFile, readBlob } from '../../system/git/trees.js';
import { changeHash, filesOfCommit } from '../../system/land/tree-files.js';
import { allowedNow, covers } from '../person/allowances.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';

/** What judges work on top of this commit of the base. */
export async function holdFacts(workspace: Workspace, commit: string): Promise<HoldFacts> {
  const { repository, policy } = workspace;
  const { checks, regenerate, hold } = landSettings(policy);
  const agents = (await listTeam(workspace)).map((agent): Actor => ({ kind: 'agent', agent, source: '' }));
  const reviewers = agents.flatMap((actor) => planFor(policy, actor).reviewers).map(({ program }) => program);
  const commands = [
    ...[...checks, ...regenerate].map(({ command }) => command),
    ...setupCommands(policy.worktrees),
    ...reviewers,
  ];
  const { workspaceMembers } = await import('../../formats/project/manifests.js');
  const base = filesOfCommit(repository, commit);
  return {
    base,
    judges: judgesOf(commands, base),
    isListed: matcher(hold, repository.ignoreCase),
    membersIn: workspaceMembers,
  };
}

export interface Judged {
  /** All that the change does to what judges it. */
  holds: Hold[];
  /** Those that no person has allowed or approved. */
  open: Hold[];
}

/** `change` is what the handoff would do to the base: from a commit or tree, to another. A person's own work is never held. */
export async function judgeHolds(
  workspace: Workspace,
  { id, taskId, agentId, commit }: Handoff,
  change: { from: string; to: string; base: string },
  facts: HoldFacts,
): Promise<Judged> {
  const { repository, store } = workspace;
  const texts = new Map<string, string>();
  const textOf = (entry?: TreeEntry): string => {
    if (isFile(entry) && !texts.has(entry.blob)) texts.set(entry.blob, readBlob(repository, entry.blob).toString());
    return texts.get(entry?.blob ?? '') ?? '';
  };
  const edits = diffTrees(repository, ['--find-renames=30%', change.from, change.to]);
  const changes = edits.map(({ path, from, before, after }) => ({
    path,
    from,
    isDeleted: !after,
    before: () => (from ? '' : textOf(before)),
    after: () => textOf(after),
  }));
  const holds = holdsOf(changes, facts);
  if (holds.length === 0 || !agentId) return { holds, open: [] };

  const history = (await store.tasks.read()).tasks.find((task) => task.id === taskId)?.history ?? [];
  const approvals = history.filter((event) => event.change);
  const isApproved =
    approvals.some((event) => event.commit === commit) ||
    (approvals.length > 0 &&
      approvals.map((event) => event.change).includes(changeHash(repository, commit, change.base)));
  const earlier = history.find((event) => event.handoffId === id)?.allowed ?? [];
  const isAllowed = covers(workspace, [...earlier, ...(await allowedNow(workspace, agentId))]);
  return { holds, open: isApproved ? [] : holds.filter(({ path }) => !isAllowed(path)) };
}

/** What `land` will hold a handoff for, going by its branch alone. */
export async function holdsAhead(workspace: Workspace, handoff: Handoff, base: string): Promise<Hold[]> {
  const { from } = compareWithBase(workspace.repository, handoff.commit, base);
  // What it builds on is held for itself.
  const start =
    handoff.borrowed.map(({ commit }) => commit).find((one) => isAncestor(workspace.repository, from, one)) ?? from;
  const facts = await holdFacts(workspace, base);
  return (await judgeHolds(workspace, handoff, { from: start, to: handoff.commit, base }, facts)).open;
}
