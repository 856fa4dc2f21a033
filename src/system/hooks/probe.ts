// Finds out whether git would reach the guard, by running the file that git would run. Nobody else's hook is run.
import path from 'node:path';
import { type GitPlace, hooksFolder, IN_SHELL, splitLines, tryGit } from '../git/run.js';
import { HOOK_EVENTS } from '../hook-scripts.js';
import { withSlashes } from '../program.js';
import { authorOf, canRun, type HookAuthor, hasAppendedLines, textOf } from './hook-files.js';
import type { HookLayout } from './layout.js';
import { manualLine, startsWithGuard } from './reach.js';
import { slotFor } from './shims.js';

export type HookState = 'ok' | 'missing' | 'not-executable' | 'foreign' | 'broken' | 'missing-program';

export interface HookProbe {
  event: string;
  file: string;
  state: HookState;
  author?: HookAuthor;
  /** What a broken hook printed. */
  output?: string;
  appended: boolean;
}

/** `npx` puts a project's programs on PATH for us, but they are not on git's. */
function lastingPath({ PATH, Path }: NodeJS.ProcessEnv): string {
  const folders = (PATH ?? Path ?? '').split(path.delimiter);
  return folders.filter((folder) => !folder.endsWith(path.join('node_modules', '.bin'))).join(path.delimiter);
}

function run(worktree: GitPlace, event: string, command: string[]): Pick<HookProbe, 'state' | 'output'> {
  const { stdout, stderr } = tryGit(worktree, [...IN_SHELL, ...command], {
    input: '',
    env: {
      PATH: lastingPath(worktree.env),
      COMUNICATE_PROBE: '1',
      LEFTHOOK: undefined,
      comunicate_inside: undefined,
      comunicate_called: undefined,
    },
  });
  const output = (stdout + stderr).trim();
  const state = (['ok', 'missing-program'] as const).find((word) =>
    output.includes(`comunicate-probe ${event} ${word}`),
  );
  return state ? { state } : { state: 'broken', output };
}

function probeFile(layout: HookLayout, worktree: GitPlace, event: string, file: string): HookProbe {
  const author = authorOf(file);
  const found = { event, file, author, appended: hasAppendedLines(file) };
  if (!author) return { ...found, state: 'missing' };
  if (!canRun(file)) return { ...found, state: 'not-executable' };
  if (startsWithGuard(layout, worktree, file)) {
    return { ...found, ...run(worktree, event, [withSlashes(file)]) };
  }
  if (textOf(file).includes(manualLine(event))) {
    return { ...found, ...run(worktree, event, ['sh', withSlashes(path.join(layout.home, 'guard.sh')), event]) };
  }
  return { ...found, state: 'foreign' };
}

/** Worktrees mostly share their hook files, and each file is run once. */
export function hookProber(layout: HookLayout): (worktree: GitPlace) => HookProbe[] {
  const byFolder = new Map<string, HookProbe[]>();
  return (worktree) => {
    const folder = hooksFolder(worktree);
    const probes =
      byFolder.get(folder) ?? HOOK_EVENTS.map((event) => probeFile(layout, worktree, event, slotFor(folder, event)));
    byFolder.set(folder, probes);
    return probes;
  };
}

/** Whether this git, 2.54 or later, would run the guard from its config too. */
export function hasConfigHook(worktree: GitPlace, event: string): boolean {
  return splitLines(tryGit(worktree, ['hook', 'list', event]).stdout).includes(`comunicate-${event}`);
}
