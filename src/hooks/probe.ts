// Checks the installed hooks. Whether git reaches the guard is proved by running the file that git would run.
// Nobody else's hook is run.

import { delimiter, join, relative } from 'node:path';
import { withSlashes } from '../git/program.js';
import { gitDirAt, type Repository } from '../git/repository.js';
import { type GitPlace, hooksFolder, IN_SHELL, splitLines, tryGit } from '../git/run.js';
import { foreignHooksPath, forwardedHooks, hooksPaths } from './git-config.js';
import {
  authorOf,
  canRun,
  type HookAuthor,
  type HookLayout,
  hasAppendedLines,
  hookLayout,
  isPresent,
  namesIn,
  renderHook,
  shippedScript,
  textOf,
} from './hook-files.js';
import type { HookPlan } from './install.js';
import { LEFTHOOK_SCRIPTS } from './lefthook.js';
import { manualLine, startsWithGuard } from './reach.js';
import { HOOK_EVENTS } from './scripts.js';
import { shimText, slotFor } from './shims.js';

type HookState = 'ok' | 'missing' | 'not-executable' | 'foreign' | 'broken' | 'missing-program';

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
  const folders = (PATH ?? Path ?? '').split(delimiter);
  return folders.filter((folder) => !folder.endsWith(join('node_modules', '.bin'))).join(delimiter);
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
    return { ...found, ...run(worktree, event, ['sh', withSlashes(join(layout.home, 'guard.sh')), event]) };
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

/** The files that an install would change, as after an upgrade or with a new hook manager. */
export function outdatedFiles(repository: Repository, { route, beside, folders, worktrees }: HookPlan): string[] {
  const layout = hookLayout(repository);
  const { home, hooks, dispatch } = layout;
  const scripts = ['guard.sh', 'chain.sh', ...(beside.includes('lefthook') ? LEFTHOOK_SCRIPTS : [])];
  const wanted = new Map(scripts.map((name) => [join(home, name), shippedScript(name)]));
  if (route === 'dispatcher') {
    for (const name of forwardedHooks(folders)) wanted.set(join(dispatch, name), renderHook('dispatch.sh', name));
  } else {
    const ours = HOOK_EVENTS.filter((event) => authorOf(slotFor(hooks, event)) === 'comunicate');
    for (const event of ours) wanted.set(slotFor(hooks, event), shimText(layout, event));
  }
  const outdated = [...wanted].filter(([file, text]) => textOf(file) !== text).map(([file]) => file);
  if (route === 'hooks-folder' && isPresent(dispatch)) outdated.push(dispatch);
  // A copied repository's linked worktrees run the hooks of the original.
  const leadsAstray = worktrees
    .flatMap((worktree) => hooksPaths(worktree).slice(-1))
    .some(({ ours, folder }) => ours && folder !== dispatch);
  if (leadsAstray) outdated.push(join(repository.commonDir, 'config'));
  return outdated;
}

/**
 * Returns the folder, if the project's own hooks do not run in this linked worktree. A relative `core.hooksPath` leads
 * to another folder in each worktree. husky's, `.husky/_`, is ignored and written by the install, and git says nothing
 * where it is missing.
 */
export function silentHooksFolder({ mainRoot }: Repository, worktree: GitPlace): string | undefined {
  if (worktree.root === mainRoot || !gitDirAt(mainRoot)) return undefined;
  const [here, inMain] = [worktree, { ...worktree, root: mainRoot }].map((place) => foreignHooksPath(place)?.folder);
  const hasHooks = (folder: string): boolean => namesIn(folder).some((name) => canRun(join(folder, name)));
  return here && inMain && hasHooks(inMain) && !hasHooks(here) ? relative(worktree.root, here) : undefined;
}
