import { relative, sep } from 'node:path';
import type { Command } from 'commander';
import { safe } from '../../../base/text.js';
import { countsText } from '../../../records/contents.js';
import { doctor, installHooks, uninstallHooks } from '../../../setup/operations.js';
import { diagnosisText } from '../../../setup/wording.js';
import type { CallContext } from '../../../team/workspace.js';
import { perform } from '../../perform.js';
import { answer, defineCommand, defineGroup, EXIT, failed, type Reply } from '../command.js';

/** Not `npx` or `npm run`, which are a person's or an agent's own command. */
function isInstallScript({ npm_lifecycle_event: event = '' }: NodeJS.ProcessEnv): boolean {
  return /^((pre|post)?(install|prepare|pack)|prepublish|dependencies)$/.test(event);
}

async function install(context: CallContext): Promise<Reply> {
  const installed = await perform(installHooks, context);
  const { worktrees, beside, kept, notices } = installed;
  const where = worktrees.length === 1 ? 'this repository' : `all ${worktrees.length} worktrees`;
  const text = [
    `The hooks guard ${where}${beside.length > 0 ? `, beside ${beside.join(', ')}` : ''}.`,
    ...(kept.length > 0 ? [`Your own still run: ${kept.join(', ')}.`] : []),
  ];
  return { json: installed, text: text.join('\n'), notices };
}

/** Says what went wrong, and never fails the package manager. */
async function installFromScript(getContext: () => CallContext): Promise<Reply> {
  let context: CallContext | undefined;
  try {
    context = getContext();
    // The script is a dependency's, and the repository around it is its user's.
    if (relative(context.repository.root, context.cwd).split(sep).includes('node_modules')) return { json: {} };
    return await install(context);
  } catch (error) {
    const notices = ['the git hooks were not installed, so commits and pushes may be unguarded'];
    return { ...failed(error, context), notices, code: EXIT.done };
  }
}

export function addInstallCommands(program: Command): void {
  defineCommand(program, {
    usage: 'install-hooks',
    summary: 'put the git hooks in place for every worktree, beside those you have',
    example: 'install-hooks',
    run: async ({ context }) => (isInstallScript(process.env) ? installFromScript(context) : install(context())),
  });

  defineCommand(program, {
    usage: 'uninstall-hooks',
    summary: 'take the git hooks out, and put back those you had (a person or the admin token)',
    example: 'uninstall-hooks',
    async run({ context }) {
      return answer(await perform(uninstallHooks, context()), 'uninstall the hooks', ({ removed, restored }) => [
        removed ? 'The hooks are removed. The store and the policy stay.' : 'The hooks were not installed.',
        restored.length > 0 && `Put back: ${restored.join(', ')}.`,
      ]);
    },
  });

  defineCommand<{ fix?: boolean }>(program, {
    usage: 'doctor',
    summary: 'prove that git runs the guard in each worktree, and check the policy and the store',
    example: 'doctor --fix',
    options: [['--fix', 'install the hooks again and restore damaged files, where that is needed']],
    async run({ context, options }) {
      const diagnosis = await perform(doctor, context(), options);
      const code = diagnosis.healthy ? EXIT.done : EXIT.refused;
      return { json: diagnosis, text: diagnosisText(diagnosis, context().shell), code };
    },
  });

  const summary = 'back up the store, or move it between files and PostgreSQL';
  const store = defineGroup(program, { name: 'store', summary, example: 'store export ../team.jsonl' });

  defineCommand<{ force?: boolean }>(store, {
    usage: 'export <file>',
    summary: 'write all that the store holds to a file; for a person or the admin token',
    example: 'store export ../team.jsonl',
    options: [['--force', 'write over the file if it exists']],
    async run({ args: [typed = ''], options, workspace }) {
      const { exportStore } = await import('../../../setup/transfer.js');
      const exported = await exportStore(await workspace(), typed, options.force);
      return answer(exported, 'export the store', ({ file, counts, warning }) => [
        `Exported ${countsText(counts)} to ${safe(file)}.`,
        "It holds everyone's mail: do not commit it.",
        warning && `Warning: ${safe(warning)}.`,
      ]);
    },
  });

  defineCommand<{ replace?: boolean }>(store, {
    usage: 'import <file>',
    summary: 'put an export into the store in force; for a person or the admin token',
    example: 'store import ../team.jsonl',
    options: [['--replace', 'also when the store holds other data, which is saved to a file first']],
    async run({ args: [typed = ''], options, workspace }) {
      const { importStore } = await import('../../../setup/transfer.js');
      return answer(await importStore(await workspace(), typed, options.replace), 'import a store', (imported) => [
        `Imported ${countsText(imported.counts)} into ${safe(imported.store)}.`,
        imported.backup && `What it held before is in ${safe(imported.backup)}.`,
        imported.keptAdminToken && "The store keeps its own admin token, which is not the file's.",
      ]);
    },
  });
}
