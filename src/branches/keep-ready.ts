// After `start` and `sync`: an agent's own worktree gets the submodules and dependencies that its files now call for.
import { openLock } from '../base/file-lock.js';
import { shellWord } from '../base/refusal.js';
import { MINUTE } from '../base/text.js';
import { excludeCopies } from '../git/copied-files.js';
import type { Controls } from '../git/network.js';
import { worktreeState } from '../git/places.js';
import { findRepository } from '../git/repository.js';
import { checkOutSubmodules } from '../git/submodules.js';
import { lastingEnvironment, readBinding } from '../git/worktrees.js';
import { restoreHooks } from '../hooks/restore.js';
import { landSettings, setupCommands } from '../policy/land-settings.js';
import { interruptibly } from '../process/process-tree.js';
import type { Workspace } from '../team/workspace.js';
import { isSetupUnfinished, needsSetup, prepareCheckout, setupKey } from '../toolchain/commands.js';

async function install(workspace: Workspace, controls: Controls): Promise<string[]> {
  const { repository, policy, shell } = workspace;
  // As a checkout of its own, so that the setup gets none of the variables that lead to the person's.
  const checkout = findRepository(repository.root, lastingEnvironment(repository.env));
  const retry = `\`${shell.program} sync\` tries it again`;
  const why = isSetupUnfinished(checkout) ? 'the last setup had not finished' : 'they had changed';
  const { breakage } = await interruptibly((interrupt) => {
    const signal = AbortSignal.any([interrupt, controls.signal ?? []].flat());
    const deadline = AbortSignal.timeout(landSettings(policy).timeoutMinutes * MINUTE);
    return prepareCheckout({ repository, checkout }, policy.worktrees, { ...controls, signal, deadline }).finally(
      () => {
        if (signal.aborted) controls.onProgress?.(`the branch is ready, but the setup was interrupted: ${retry}`);
      },
    );
  });
  excludeCopies(checkout);
  // An install may run a hook manager's, which replaces our hooks.
  const restored = (await restoreHooks(workspace)) ?? [];
  if (!breakage) return [`installed the dependencies, since ${why}`].concat(restored);
  const log = breakage.log ? `; its output is in ${breakage.log}` : '';
  return [`the branch is ready, but its dependencies are not installed: ${breakage.summary}${log}. ${retry}`].concat(
    restored,
  );
}

/**
 * Call this before the worktree's files move, and what it returns afterwards, which gives the notices. Any checkout but
 * a linked one that is bound to an agent may be a person's, and is only told.
 */
export function keepReady(workspace: Workspace): (controls: Controls, isAtConflict?: boolean) => Promise<string[]> {
  const { repository, policy, shell } = workspace;
  const { worktrees: settings = {} } = policy;
  const setup = setupCommands(settings);
  if (repository.gitDir === repository.commonDir || !readBinding(repository.gitDir)) {
    const before = setup.length > 0 && setupKey(repository, setup);
    const command = setup.map((words) => words.map(shellWord).join(' ')).join(' && ');
    return async () =>
      before && before !== setupKey(repository, setup)
        ? [`the dependencies have changed; to install them here: ${command}`]
        : [];
  }
  return async (controls, isAtConflict) => {
    if (isAtConflict) {
      const later = `once the conflict is resolved, \`${shell.program} sync\` installs the changed dependencies`;
      return needsSetup(repository, settings) ? [later] : [];
    }
    const faults = await checkOutSubmodules(repository, controls);
    if (!needsSetup(repository, settings)) return faults;
    const lock = openLock(worktreeState(repository.gitDir, 'install.lock'));
    try {
      const busy = `another command is still installing here: when it has ended, run \`${shell.program} sync\``;
      return [...faults, ...(lock.take() ? await install(workspace, controls) : [busy])];
    } finally {
      lock.close();
    }
  };
}
