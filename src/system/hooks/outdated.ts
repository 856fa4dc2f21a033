// Whether an install would change anything, as it would after an upgrade or a new hook manager.
import path from 'node:path';
import type { Repository } from '../git/repository.js';
import { HOOK_EVENTS } from '../hook-scripts.js';
import { forwardedHooks } from './dispatcher.js';
import { authorOf, isPresent, renderHook, shippedScript, textOf } from './hook-files.js';
import { hooksPaths } from './hooks-path.js';
import type { HookPlan } from './install.js';
import { hookLayout } from './layout.js';
import { LEFTHOOK_SCRIPTS } from './lefthook.js';
import { shimText, slotFor } from './shims.js';

export function outdatedFiles(repository: Repository, { route, beside, folders, worktrees }: HookPlan): string[] {
  const layout = hookLayout(repository);
  const { home, hooks, dispatch } = layout;
  const scripts = ['guard.sh', 'chain.sh', ...(beside.includes('lefthook') ? LEFTHOOK_SCRIPTS : [])];
  const wanted = new Map(scripts.map((name) => [path.join(home, name), shippedScript(name)]));
  if (route === 'dispatcher') {
    for (const name of forwardedHooks(folders)) wanted.set(path.join(dispatch, name), renderHook('dispatch.sh', name));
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
  if (leadsAstray) outdated.push(path.join(repository.commonDir, 'config'));
  return outdated;
}
