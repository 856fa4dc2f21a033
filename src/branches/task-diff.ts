// `task diff`: a task's own change at any stage, as a list of files and a patch.
import type { Outcome } from '../base/refusal.js';
import { shortList } from '../base/text.js';
import { rememberedBase } from '../commits/base.js';
import { requireGit } from '../git/repository.js';
import { type GitPlace, git, resolveName } from '../git/run.js';
import { diffTrees } from '../git/trees.js';
import { isQueued, landingsOf } from '../records/history.js';
import type { Task } from '../records/tasks.js';
import { readTask } from '../tasks/stored.js';
import type { Workspace } from '../team/workspace.js';
import { commitOfLanding, joinChanges, landedChange, type TreeChange, unlandedChange } from './task-change.js';

const COMMITS_NAMED = 10;
const DIFF = ['diff-tree', '-r', '--find-renames', '--ignore-submodules=none'];

export interface ChangedFile {
  path: string;
  status: 'added' | 'changed' | 'deleted' | 'renamed';
  /** The old path of a file that was renamed. */
  from?: string;
  isBinary: boolean;
  /** Lines. Both are 0 for a binary file. */
  added: number;
  removed: number;
}

export interface TaskDiff {
  taskId: string;
  /** The tip of unlanded work, for `approve <task>@<commit>`, or else the last commit that landed the task. */
  commit?: string;
  /** What `git diff` takes. There are several only for landings that cannot be joined, and a file may then come twice. */
  changes: TreeChange[];
  files: ChangedFile[];
  /** Left out with `stat`. */
  patch?: string;
  notices: string[];
}

export function filesOf(place: GitPlace, { from, to }: TreeChange): ChangedFile[] {
  // 3 TAB 1 TAB path NUL, or for a rename 3 TAB 1 TAB NUL old NUL new NUL. A binary file has `-` for each count.
  const counts = [
    ...git(place, [...DIFF, '-z', '--numstat', from, to]).matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]*\0)?([^\0]*)\0/g),
  ];
  const byPath = new Map(counts.map(([, added, removed, path]) => [path, { added, removed }]));
  return diffTrees(place, ['--find-renames', from, to]).map(({ path, from: old, before, after }) => {
    const { added, removed } = byPath.get(path) ?? {};
    return {
      path,
      status: old ? 'renamed' : !before ? 'added' : after ? 'changed' : 'deleted',
      ...(old && { from: old }),
      isBinary: added === '-',
      added: Number(added) || 0,
      removed: Number(removed) || 0,
    };
  });
}

export function patchOf(place: GitPlace, { from, to }: TreeChange): string {
  return git(place, ['-c', 'core.quotePath=false', ...DIFF, '--patch', from, to], {
    env: { GIT_DIFF_OPTS: undefined },
  });
}

/** Work that has yet to land comes first, since that is what a person decides on. */
async function changesOf(workspace: Workspace, task: Task): Promise<Pick<TaskDiff, 'commit' | 'changes' | 'notices'>> {
  const { repository } = workspace;
  const { id, stage, branch, history } = task;
  const landings = landingsOf(history);
  const standing = landings.filter(({ reverted }) => !reverted);
  const unlanded = stage === 'landed' || stage === 'reverted' ? undefined : await unlandedChange(workspace, task);
  if (unlanded) {
    const { from, to, tip, others } = unlanded;
    const hasMoved = isQueued(stage) && (resolveName(repository, `refs/heads/${branch}`) ?? tip) !== tip;
    const notices = [
      others.length > 0 &&
        `\`${branch}\` also has unlanded commits that are not its own, which this leaves out: ${shortList(
          others.map((one) => one.slice(0, 12)),
          COMMITS_NAMED,
        )}`,
      standing.length > 0 && `this leaves out what ${id} has landed before`,
      hasMoved && `\`${branch}\` has changed since its handoff, and this is what was handed off`,
    ];
    return { commit: tip, changes: [{ from, to }], notices: notices.filter((one) => one !== false) };
  }
  if (landings.length === 0) return { changes: [], notices: [] };

  // Of reverted work, the landings that were taken out last.
  const revertedAt = landings.at(-1)?.reverted?.at ?? '';
  const lastLanded = history.findLast(({ event, at }) => event === 'landed' && at <= revertedAt)?.at ?? '';
  const shown = standing.length > 0 ? standing : landings.filter(({ reverted }) => (reverted?.at ?? '') >= lastLanded);
  const changes: TreeChange[] = [];
  let commit: string | undefined;
  for (const landing of shown) {
    commit = commitOfLanding(repository, landing, rememberedBase(workspace));
    changes.push(await landedChange(workspace, task, landing, commit));
  }
  const notices = standing.length === 0 ? [`this is what ${id} had landed, and it was reverted since`] : [];
  return { commit, changes: joinChanges(repository, changes), notices };
}

export async function diffOfTask(
  workspace: Workspace,
  typed: string,
  { stat }: { stat?: boolean } = {},
): Promise<Outcome<TaskDiff>> {
  const { repository, store } = workspace;
  requireGit(repository);
  const task = await readTask(store, typed);
  const found = await changesOf(workspace, task);
  return {
    ok: true,
    taskId: task.id,
    ...found,
    files: found.changes.flatMap((change) => filesOf(repository, change)),
    ...(!stat && { patch: found.changes.map((change) => patchOf(repository, change)).join('') }),
  };
}
