// Whether a handoff must wait for a person. `handoff`, `land`, `ship`, `approve` and `allow` all ask here.
import { createHash } from 'node:crypto';
import { matcher } from '../base/paths.js';
import { allowedNow, covers } from '../claims/claims.js';
import { compareWithBase } from '../git/comparison.js';
import { type GitPlace, git, gitBytes, isAncestor, splitNul } from '../git/run.js';
import { diffTrees, isFileEntry, readBlob, type TreeEntry } from '../git/trees.js';
import { landSettings, setupCommands } from '../policy/land-settings.js';
import type { Handoff } from '../records/handoffs.js';
import { planFor } from '../review/plan-rules.js';
import { listTeam } from '../team/caller.js';
import type { Actor } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import { judgesOf, type TreeFiles } from '../toolchain/command-rules.js';
import { type Hold, type HoldFacts, holdsOf } from './hold-rules.js';

interface Judged {
  /** All that the change does to what judges it. */
  holds: Hold[];
  /** Those that no person has allowed or approved. */
  open: Hold[];
}

/** A file is read only when it is asked for, and then once. */
export function filesOfCommit(place: GitPlace, commit: string): TreeFiles {
  // 100644 blob 5716ca5… TAB src/a.ts
  const rows = splitNul(git(place, ['ls-tree', '-r', '-z', commit])).filter((row) => row.includes(' blob ', 6));
  const blobs = new Map(rows.map((row) => [row.slice(row.indexOf('\t') + 1), row.slice(12, row.indexOf('\t'))]));
  const texts = new Map<string, string>();
  return {
    paths: new Set(blobs.keys()),
    read(path) {
      const blob = blobs.get(path);
      if (blob && !texts.has(path)) texts.set(path, readBlob(place, blob).toString());
      return texts.get(path) ?? '';
    },
  };
}

/** A hash of what a commit adds to the base, which ignores line numbers. */
export function changeHash(place: GitPlace, commit: string, base: string): string {
  const flags = ['-r', '--patch', '--unified=0', '--full-index', '--no-renames', '--no-ext-diff', '--no-textconv'];
  const { from } = compareWithBase(place, commit, base);
  const patch = gitBytes(place, ['diff-tree', ...flags, '--ignore-submodules=none', from, commit]).toString('latin1');
  // Keep a binary file's `index` line, since only its ids show the content.
  const lines = patch.replace(/^index .*\n(?=--- )/gm, '').replace(/^@@ [^@]* @@.*/gm, '@@');
  return createHash('sha256').update(lines, 'latin1').digest('hex').slice(0, 32);
}

/** The checks, reviewers and settings that judge work on top of this commit of the base. */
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
  const { workspaceMembers } = await import('../toolchain/manifests.js');
  const base = filesOfCommit(repository, commit);
  return {
    base,
    judges: judgesOf(commands, base),
    isListed: matcher(hold, repository.ignoreCase),
    membersIn: workspaceMembers,
  };
}

/** `change` is what the handoff would do to the base: from a commit or tree, to another. A person's own work is never held. */
export async function judgeHolds(
  workspace: Workspace,
  { id, taskId, agentId, commit }: Pick<Handoff, 'id' | 'taskId' | 'agentId' | 'commit'>,
  change: { from: string; to: string; base: string },
  facts: HoldFacts,
): Promise<Judged> {
  const { repository, store } = workspace;
  const texts = new Map<string, string>();
  const textOf = (entry?: TreeEntry): string => {
    if (isFileEntry(entry) && !texts.has(entry.blob))
      texts.set(entry.blob, readBlob(repository, entry.blob).toString());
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
  // A person who sends work back takes back their approval of it.
  const sentBack = history.findLastIndex(({ event, by }) => event === 'returned' && by === '(person)');
  const approvals = history.filter((event, at) => event.change && at > sentBack);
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
  // The work that it builds on is held separately.
  const start =
    handoff.borrowed.map(({ commit }) => commit).find((one) => isAncestor(workspace.repository, from, one)) ?? from;
  const facts = await holdFacts(workspace, base);
  return (await judgeHolds(workspace, handoff, { from: start, to: handoff.commit, base }, facts)).open;
}
