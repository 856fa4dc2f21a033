import type { Command } from 'commander';
import { defineCommand } from '../command.js';

export function addInstallCommands(program: Command): void {
  defineCommand(program, {
    usage: 'install-hooks',
    summary: 'put the git hooks in place, for every worktree',
    example: 'install-hooks',
    async run({ visit }) {
      const { prepareForHooks } = await import('../../app/setup.js');
      const { installHooks } = await import('../../system/hooks/install.js');
      await prepareForHooks(visit());
      return { json: installHooks(visit().repository) };
    },
  });
}
