// Tells whoever edits or commits a file about changes to it that their branch lacks, and refuses a conflicting commit
// under `conflicts: deny`.

import { existsSync } from 'node:fs';
import { asFailure } from '../base/failure.js';
import { isWithin, overlap, pathKey, selfAndFolders } from '../base/paths.js';
import type { Violation } from '../base/refusal.js';
import { localBase, rememberedBase } from '../commits/base.js';
import { markOnce, workNotes, workState } from '../commits/marks.js';
import type { OwnChange } from '../commits/own-change.js';
import type { GateResult } from '../commits/verdict.js';
import type { Base } from '../git/base.js';
import type { BaseComparison } from '../git/comparison.js';
import { committedAt, readHead } from '../git/history.js';
import { inProgress } from '../git/in-progress.js';
import { scaffold } from '../git/merges.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, isAncestor, offline, resolveName } from '../git/run.js';
import { listedWorktrees, noteAgent, readBinding } from '../git/worktrees.js';
import { listTeam } from '../team/caller.js';
import { type Actor, agentIdOf } from '../team/identity-rules.js';
import type { Workspace } from '../team/workspace.js';
import {
  changeBy,
  changeInBase,
  conflictsOfPair,
  conflictsWithBase,
  isPrivate,
  isSameWork,
  type SeenChange,
  tellOfConflict,
} from './compare.js';
import {
  ABANDONED_AFTER,
  adviceText,
  changeText,
  conflictViolation,
  nextStepText,
  stopsCommit,
  waitsThrough,
} from './conflict-rules.js';
import { cachedComparison, idOf, type Survey, survey, type Unknown, type UnlandedBranch } from './survey.js';

export const FILES_NAMED = 10;

/** What the caller's paths may meet, with the caller's own branch as it is committed. */
interface Neighbours {
  base: Base;
  own: UnlandedBranch;
  /**
   * Calls `action` for each of the other branches. A branch for which that fails is reported as unknown, and hides no
   * other.
   */
  withEach(action: (other: UnlandedBranch) => void | Promise<void>): Promise<void>;
}

/** A commit on `branch` was refused because of the work on `behind`. */
interface RefusedCommit {
  branch: string;
  behind: string;
  at: number;
}

function baseMayHaveChanged({ repository }: Workspace, base: Base, paths: string[]): boolean {
  if (readHead(repository.gitDir) === base.ref) return false;
  const last = workNotes(repository).get<BaseComparison>(`standing-${idOf(repository)}`);
  return last?.base !== base.commit || overlap(paths, last.incoming);
}

function ofOthers({ unlanded, unknown }: Survey, { root, gitDir }: Repository): Survey {
  return {
    unlanded: unlanded.filter(({ worktree }) => worktree?.gitDir !== gitDir),
    unknown: unknown.filter(({ path }) => path !== root),
  };
}

/** The unlanded work that touches these paths, the caller's own included. Undefined if there is no base to compare with. */
export async function workAt(workspace: Workspace, paths: string[]): Promise<Survey | undefined> {
  const base = workspace.repository.isGit ? rememberedBase(workspace) : undefined;
  return base && survey(workspace, base, { paths });
}

/**
 * Calls `check` with the work near these paths, if there is any. Unreadable work stops nobody: it adds a line to those
 * that `check` returns. That line is said once, or each time under `conflicts: deny`.
 */
async function checkNearbyWork(
  workspace: Workspace,
  agentId: string | undefined,
  paths: string[],
  check: (neighbours: Neighbours) => Promise<string[]>,
  surveyed?: Survey,
): Promise<string[]> {
  const { repository, policy } = workspace;
  if (!repository.isGit || workspace.isRemote) return [];
  if (agentId) noteAgent(repository, agentId);
  if (policy.conflicts === 'off' || paths.length === 0) return [];
  const once = (line: string): string[] =>
    policy.conflicts === 'deny' || markOnce(repository, [line, repository.gitDir, agentId]) ? [line] : [];
  const unknownLine = ({ branch, reason }: Unknown): string[] =>
    once(`whether this conflicts with \`${branch}\` is unknown: ${reason}`);
  try {
    const base = rememberedBase(workspace);
    if (!base) return [];
    const { unlanded, unknown } = surveyed
      ? ofOthers(surveyed, repository)
      : await survey(workspace, base, { paths, others: true });
    const lines = unknown.flatMap(unknownLine);
    const head = (unlanded.length > 0 || baseMayHaveChanged(workspace, base, paths)) && resolveName(repository, 'HEAD');
    // In a rebase or merge, HEAD is only a step on the way.
    if (!head || inProgress(repository)) return lines;
    const comparison = cachedComparison(workspace, idOf(repository), head, base);
    const branch = currentBranch(repository) ?? head.slice(0, 12);
    const own: UnlandedBranch = { branch, agentId, comparison, dirty: [], footprint: comparison.paths };
    // Fewest commits first: where one branch builds on another, a change belongs to the lower branch.
    const others = unlanded
      .filter((one) => !one.isCancelled && !isSameWork(own, one))
      .sort((a, b) => a.comparison.ahead - b.comparison.ahead);
    const withEach: Neighbours['withEach'] = async (action) => {
      for (const other of others) {
        await Promise.resolve(other)
          .then(action)
          .catch((error) => lines.push(...unknownLine({ ...other, reason: asFailure(error).message })));
      }
    };
    return (await check({ base, own, withEach })).concat(lines);
  } catch (error) {
    const { message, help } = asFailure(error);
    return once(`conflicts with others' work were not looked for: ${message}${help ? `; ${help}` : ''}`);
  }
}

/**
 * Warnings for `claim`, `can-edit` and an edit tool. Each is given once for each file and state of the change.
 * `surveyed` is what `workAt` gave for these paths or more, if the caller has asked already.
 */
export function adviseOnEdit(
  workspace: Workspace,
  agentId: string | undefined,
  paths: string[],
  surveyed?: Survey,
): Promise<string[]> {
  const { repository } = workspace;
  const check = async ({ base, own, withEach }: Neighbours): Promise<string[]> => {
    const place = offline(repository);
    const lines: string[] = [];
    const isNew = ({ patch, isBase }: SeenChange): boolean =>
      patch !== '' && markOnce(repository, ['advised', repository.gitDir, agentId, isBase, patch]);
    const advise = (changed: string[], see: (path: string) => SeenChange): void => {
      const files = [...new Set(changed)].filter((one) => paths.some((path) => isWithin(one, path)));
      const unseen = files.slice(0, FILES_NAMED).map(see).filter(isNew);
      lines.push(...unseen.map(adviceText));
      if (unseen[0] && files.length > FILES_NAMED)
        lines.push(`\`${unseen[0].branch}\` changes ${files.length - FILES_NAMED} more files there`);
    };
    await withEach((other) => {
      const { head, from, paths: committed } = other.comparison;
      const isBuiltOn = isAncestor(place, head, own.comparison.head);
      advise([...(isBuiltOn ? [] : committed), ...other.dirty], (path) =>
        changeBy(place, other, path, isBuiltOn ? head : from),
      );
    });
    advise(own.comparison.incoming, (path) => changeInBase(repository, base, own, path));
    return lines;
  };
  return checkNearbyWork(workspace, agentId, paths, check, surveyed);
}

/** Whether the other side goes first. The first refusal settles who waits, so two branches never wait for each other. */
async function goesFirst(workspace: Workspace, own: UnlandedBranch, other: UnlandedBranch): Promise<boolean> {
  const { repository } = workspace;
  const [notes, now] = [workState(repository), Date.now()];
  const waits = (notes.get<RefusedCommit[]>('waits') ?? []).filter(({ at }) => now - at < ABANDONED_AFTER);
  const waitsFor = (name: string): string[] => waits.flatMap(({ branch, behind }) => (branch === name ? behind : []));
  const handedOffAt = other.handoff ? Date.parse(other.handoff.createdAt) : 0;
  const precedence = {
    activeAt: Math.max(committedAt(repository, other.comparison.head), handedOffAt),
    isOrphaned: other.agentId !== undefined && !(await listTeam(workspace)).some(({ id }) => id === other.agentId),
    waitsForUs: waitsThrough(other.branch, own.branch, waitsFor),
  };
  if (!stopsCommit(precedence, now)) return false;
  if (!waitsFor(own.branch).includes(other.branch))
    notes.set('waits', [...waits, { branch: own.branch, behind: other.branch, at: now }]);
  return true;
}

function warningLines(changes: SeenChange[], count: number): string[] {
  const more = count > changes.length ? [`and ${count - changes.length} more: see \`comunicate conflicts\``] : [];
  const line = (change: SeenChange): string =>
    `warning: \`${change.path}\` conflicts with ${changeText(change)} [conflicts-with-unlanded]. ${nextStepText(change)}`;
  return [...changes.map(line), ...more];
}

/**
 * The conflicts that a commit of `tree` would make with others' unlanded work. A step of a rebase or merge only carries
 * commits over, so it is not checked.
 */
export async function conflictsAtCommit(
  workspace: Workspace,
  actor: Actor,
  change: OwnChange,
  tree: string,
): Promise<GateResult & { told: string[] }> {
  const { repository, policy, shell } = workspace;
  const violations: Violation[] = [];
  /** The agents that have heard of this commit as a conflict. */
  const told: string[] = [];
  const isGone = (path: string): boolean => !existsSync(`${repository.root}/${path}`);
  const touched = change.operation === 'commit' && policy.conflicts !== 'off' ? change.paths : [];
  const paths = [...new Set([...touched, ...touched.filter(isGone).flatMap(selfAndFolders).filter(isGone)])];

  const mayRefuse = policy.conflicts === 'deny' && actor.kind !== 'person';
  // Where the rule refuses, a base in doubt must not switch it off.
  if (mayRefuse && paths.length > 0 && !rememberedBase(workspace)) localBase(workspace);

  const notices = await checkNearbyWork(workspace, agentIdOf(actor), paths, async ({ base, own, withEach }) => {
    const place = offline(repository);
    const comparison = { ...own.comparison, head: scaffold(place, tree, [own.comparison.head]) };
    const next: UnlandedBranch = { ...own, comparison, footprint: [...new Set([...own.footprint, ...paths])] };
    const newIn = (conflictsOf: (work: UnlandedBranch) => string[]): string[] => {
      const now = conflictsOf(next);
      const before = new Set(now.length > 0 ? conflictsOf(own) : []);
      return now.filter((path) => !before.has(path));
    };

    const withBase = newIn((work) => conflictsWithBase(place, work));
    const inBase = withBase.slice(0, FILES_NAMED).map((path) => changeInBase(repository, base, next, path, true));
    const lines = warningLines(inBase, withBase.length);
    const named = new Set<string>();
    await withEach(async (other) => {
      const found = newIn((work) => conflictsOfPair(place, work, other)).filter(
        (path) => !named.has(`${other.branch} ${path}`),
      );
      if (found.length === 0) return;
      for (const path of found) named.add(`${other.branch} ${path}`);
      // Only what can be built on can refuse: commits that are to land.
      const withCommits =
        mayRefuse && !isPrivate(other) ? newIn((work) => conflictsOfPair(place, work, { ...other, dirty: [] })) : [];
      const isRefused = withCommits.length > 0 && (await goesFirst(workspace, own, other));
      const changes = (isRefused ? withCommits : found)
        .slice(0, FILES_NAMED)
        .map((path) => changeBy(place, other, path));
      if (isRefused) violations.push(...changes.map((one) => conflictViolation(one, shell)));
      else lines.push(...warningLines(changes, found.length));
      const ours = found.slice(0, FILES_NAMED).map((path) => changeBy(place, next, path));
      if (other.agentId) told.push(other.agentId);
      lines.push(...(await tellOfConflict(workspace, other, ours, { side: own.branch, isRefused })));
    });
    return lines;
  });
  return { violations, notices, told };
}

/**
 * Returns a test of whether an agent has unlanded changes at or under a surveyed path. Work that cannot be read, or whose
 * author is not known, may be anybody's.
 */
export function mayHaveChanges(
  { repository, policy }: Workspace,
  surveyed: Survey | undefined,
): (agentId: string, path: string) => boolean {
  if (!surveyed) return () => true;
  const { unlanded, unknown } = surveyed;
  // Several agents may work in a main checkout that is bound to none.
  const authorOf = ({ worktree, agentId }: UnlandedBranch): string | undefined =>
    worktree?.gitDir === repository.commonDir ? readBinding(worktree.gitDir) : agentId;
  // With a shared database, an agent that has no worktree here may be at work in another clone.
  const isElsewhere = (id: string): boolean =>
    policy.store.postgres === true && !listedWorktrees(repository).some(({ gitDir }) => readBinding(gitDir) === id);
  const key = (path: string): string => pathKey(path, repository.ignoreCase);
  return (id, path) =>
    unlanded.some(
      (work) => (authorOf(work) ?? id) === id && work.footprint.some((one) => isWithin(key(one), key(path))),
    ) ||
    unknown.some(({ agentId = id }) => agentId === id) ||
    isElsewhere(id);
}
