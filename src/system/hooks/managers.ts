// Which hook managers a repository uses, whether or not they have installed their hooks yet.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { lefthookConfigs, SIMPLE_GIT_HOOKS_CONFIGS } from '../../core/rules/protected.js';
import { authorOf, type HookManager, namesIn, textOf } from './hook-files.js';

function configuredIn(root: string): HookManager[] {
  const has = (...names: string[]): boolean => names.some((name) => existsSync(path.join(root, name)));
  const manifest = textOf(path.join(root, 'package.json'));
  const signs: [HookManager, boolean][] = [
    ['husky', /"husky"\s*:/.test(manifest) || namesIn(path.join(root, '.husky')).some((name) => /^[a-z]+-/.test(name))],
    ['lefthook', has(...lefthookConfigs(), ...lefthookConfigs('-local'))],
    ['pre-commit', has('.pre-commit-config.yaml')],
    ['simple-git-hooks', /"simple-git-hooks"\s*:/.test(manifest) || has(...SIMPLE_GIT_HOOKS_CONFIGS)],
  ];
  return signs.filter(([, found]) => found).map(([manager]) => manager);
}

export interface Managers {
  /** Named by the project's files. */
  configured: HookManager[];
  /** Those whose hooks are in the folders. */
  installed: HookManager[];
}

export function findManagers(roots: string[], hookFolders: string[]): Managers {
  const authors = [...new Set(hookFolders)].flatMap((folder) =>
    namesIn(folder)
      .filter((name) => !name.includes('.'))
      .map((name) => authorOf(path.join(folder, name))),
  );
  const installed = authors.filter((author) => author !== undefined && author !== 'comunicate' && author !== 'unknown');
  return { configured: [...new Set(roots.flatMap(configuredIn))], installed: [...new Set(installed)] };
}
