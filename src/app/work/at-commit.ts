// The conflicts that a commit would make with others' unlanded work.

import { existsSync } from 'node:fs';
import type { Violation } from '../../core/answers/violation.js';
import { selfAndFolders } from '../../core/paths/paths.js';
import { type Actor, agentIdOf } from '../../core/team/identity.js';
import {
  ABANDONED_AFTER,
  changeText,
  conflictViolation,
  nextStepText,
  stopsCommit,
  waitsThrough,
} from '../../core/work/conflict-rule.js';
import { committedAt } from '../../system/git/history.js';
import { scaffold } from '../../system/git/merges.js';
import { workState } from '../../system/work/notes.js';
import type { Change } from '../gates/change.js';
import type { GateResult } from '../gates/verdict.js';
import { listTeam } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { FILES_NAMED, lookNear } from './advice.js';
import { changeBy, changeInBase, conflictsOfPair, conflictsWithBase, isPrivate, type SeenChange } from './compare.js';
import { localBase, rememberedBase } from './known-base.js';
import { tellOfConflict } from './news.js';
import { offline, type UnlandedBranch } from './pieces.js';

/** A commit on `branch` was refused because of the work on `behind`. */
interface Wait {
  branch: string;
  behind: string;
  at: number;
}

/** Whether the other side goes first. The first refusal settles who waits, so two branches never wait for each other. */
async function goesFirst(workspace: Workspace, own: UnlandedBranch, other: UnlandedBranch): Promise<boolean> {
  const { repository } = workspace;
  const [notes, now] = [workState(repository), Date.now()];
  const waits = (notes.get<Wait[]>('waits') ?? []).filter(({ at }) => now - at < ABANDONED_AFTER);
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

/** `tree` is what would be committed. A step of a rebase or merge only carries commits over, so it is not asked. */
export async function conflictsAtCommit(
  workspace: Workspace,
  actor: Actor,
  change: Change,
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

  const notices = await lookNear(workspace, agentIdOf(actor), paths, async ({ base, own, withEach }) => {
    const place = offline(repository);
    const comparison = { ...own.comparison, head: scaffold(place, tree, [own.comparison.head]) };
    const next: UnlandedBranch = { ...own, comparison, footprint: [...new Set([...own.footprint, ...paths])] };
    const newIn = (conflictsOf: (piece: UnlandedBranch) => string[]): string[] => {
      const now = conflictsOf(next);
      const before = new Set(now.length > 0 ? conflictsOf(own) : []);
      return now.filter((path) => !before.has(path));
    };

    const withBase = newIn((piece) => conflictsWithBase(place, piece));
    const inBase = withBase.slice(0, FILES_NAMED).map((path) => changeInBase(repository, base, next, path, true));
    const lines = warningLines(inBase, withBase.length);
    const named = new Set<string>();
    await withEach(async (other) => {
      const found = newIn((piece) => conflictsOfPair(place, piece, other)).filter(
        (path) => !named.has(`${other.branch} ${path}`),
      );
      if (found.length === 0) return;
      for (const path of found) named.add(`${other.branch} ${path}`);
      // Only what can be built on can refuse: commits that are to land.
      const withCommits =
        mayRefuse && !isPrivate(other) ? newIn((piece) => conflictsOfPair(place, piece, { ...other, dirty: [] })) : [];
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
