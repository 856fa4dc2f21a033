import type { Command } from 'commander';
import { forecastText, startedText, syncedText } from '../../text/work.js';
import { answer, defineCommand, EXIT, onProgress } from '../command.js';

export function addWorkCommands(program: Command): void {
  defineCommand<{ on?: string }>(program, {
    usage: 'start <task...>',
    summary: 'take a task, or make one from a title, and give it a fresh branch from the base',
    example: 'start "Paginate the user list"',
    options: [['--on <branch>', "start from this branch's work instead"]],
    async run({ args, options: { on }, workspace }) {
      const { startTask } = await import('../../app/work/start.js');
      const outcome = await startTask(await workspace(), args.join(' '), { on, onProgress });
      return answer(outcome, 'start', (started) => ({ text: startedText(started), notices: started.notices }));
    },
  });

  defineCommand<{ on?: string; squash?: boolean }>(program, {
    usage: 'sync',
    summary: 'fetch the base, drop the commits that have landed or are foreign, and replay the rest on it',
    example: 'sync',
    options: [
      ['--on <branch>', "build on this branch's work instead"],
      ['--squash', "first make one commit of the branch's own"],
    ],
    async run({ options: { on, squash }, workspace }) {
      const { syncBranch } = await import('../../app/work/sync.js');
      return answer(await syncBranch(await workspace(), { on, squash, onProgress }), 'sync', (synced) => ({
        notices: synced.notices,
        ...(synced.conflicts.length > 0
          ? { complaint: syncedText(synced), code: EXIT.refused }
          : { text: syncedText(synced) }),
      }));
    },
  });

  defineCommand<{ diff?: boolean }>(program, {
    usage: 'conflicts',
    summary: 'show which unlanded work conflicts with other work, or with the base',
    example: 'conflicts --diff',
    options: [['--diff', "show each side's change"]],
    async run({ options: { diff }, workspace }) {
      const { findConflicts } = await import('../../app/work/forecast.js');
      const json = await findConflicts(await workspace(), { diff });
      return { json, text: forecastText(json) };
    },
  });
}
