import type { Command } from 'commander';
import { countsText } from '../../core/records/contents.js';
import { safe } from '../../text/terminal.js';
import { answer, defineCommand } from '../command.js';

export function addStoreCommands(program: Command): void {
  const store = program
    .command('store')
    .description('back up the store, or move it between files and PostgreSQL')
    .addHelpText('after', '\nExample:\n  comunicate store export ../team.jsonl');

  defineCommand<{ force?: boolean }>(store, {
    usage: 'export <file>',
    summary: 'write all that the store holds to a file; for a person or the admin token',
    example: 'store export ../team.jsonl',
    options: [['--force', 'write over the file if it exists']],
    async run({ args: [typed = ''], options, workspace }) {
      const { exportStore } = await import('../../app/setup/transfer.js');
      const exported = await exportStore(await workspace(), typed, options);
      return answer(exported, 'export the store', ({ file, counts, warning }) => ({
        text: `Exported ${countsText(counts)} to ${safe(file)}.\nIt holds everyone's mail: do not commit it.${warning ? `\nWarning: ${safe(warning)}.` : ''}`,
      }));
    },
  });

  defineCommand<{ replace?: boolean }>(store, {
    usage: 'import <file>',
    summary: 'put an export into the store in force; for a person or the admin token',
    example: 'store import ../team.jsonl',
    options: [['--replace', 'also when the store holds other data, which is saved to a file first']],
    async run({ args: [typed = ''], options, workspace }) {
      const { importStore } = await import('../../app/setup/transfer.js');
      return answer(await importStore(await workspace(), typed, options), 'import a store', (imported) => ({
        text: [
          `Imported ${countsText(imported.counts)} into ${safe(imported.store)}.`,
          imported.backup && `What it held before is in ${safe(imported.backup)}.`,
          imported.keptAdminToken && "The store keeps its own admin token, which is not the file's.",
        ]
          .filter(Boolean)
          .join('\n'),
      }));
    },
  });
}
