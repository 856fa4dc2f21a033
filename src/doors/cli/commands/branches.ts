import type { Command } from 'commander';
import { usage } from '../../../base/failure.js';
import { conflicts, start, sync } from '../../../branches/operations.js';
import { forecastText, startedText, syncedText } from '../../../branches/wording.js';
import type { LandReport } from '../../../delivery/landing.js';
import { land } from '../../../delivery/operations.js';
import { landText } from '../../../delivery/wording.js';
import { callPerson } from '../../../person/tick.js';
import { forCall, type Workspace } from '../../../team/workspace.js';
import { answer, defineCommand, EXIT, failed, onProgress, print, type Reply, refused, stopSignal } from '../command.js';

/** Says only what is new: a quiet queue prints nothing. */
async function watch(workspace: Workspace, asJson: boolean): Promise<Reply> {
  const { watchQueue } = await import('../../../delivery/watch.js');
  let last = '';
  const say = (reply: Reply, gist: string): void => {
    if (gist !== last && asJson) console.log(JSON.stringify(reply.json));
    else if (gist !== last) print(reply, false, workspace);
    last = gist;
  };
  onProgress('watching for handoffs, until Ctrl-C');
  const refusal = await watchQueue(workspace, {
    signal: stopSignal(),
    onProgress,
    async onReport(report) {
      const { landed, returned, held, waiting, stopped, notices } = report;
      const gist = JSON.stringify([landed, returned, held, waiting, stopped?.summary]);
      if (landed.length + returned.length + held.length + waiting.length === 0) last = gist;
      say({ json: report, text: landText(report, workspace.shell), notices }, gist);
      await callPerson(forCall(workspace));
    },
    onFailure: (failure) => say(failed(failure, workspace), failure.message),
  });
  return refusal ? refused('cannot land', refusal.violations) : {};
}

function exitCode({ returned, stopped }: LandReport): number {
  if (returned.length > 0) return EXIT.refused;
  return stopped ? EXIT.undecided : EXIT.done;
}

export function addBranchCommands(program: Command): void {
  defineCommand(program, {
    usage: 'start <task...>',
    summary: 'take a task, or make one from a title, and give it a fresh branch from the base',
    example: 'start "Paginate the user list"',
    options: [['--on <branch>', "start from this branch's work instead"]],
    run: async ({ args, perform }) => answer(await perform(start, { task: args.join(' ') }), 'start', startedText),
  });

  defineCommand(program, {
    usage: 'sync',
    summary: 'fetch the base, drop the commits that have landed or are foreign, and replay the rest on it',
    example: 'sync',
    options: [
      ['--on <branch>', "build on this branch's work instead"],
      ['--squash', "first make one commit of the branch's own"],
    ],
    run: async ({ perform }) =>
      answer(await perform(sync), 'sync', (synced) =>
        synced.conflicts.length > 0 ? { complaint: syncedText(synced), code: EXIT.refused } : syncedText(synced),
      ),
  });

  defineCommand(program, {
    usage: 'conflicts',
    summary: 'show which unlanded work conflicts with other work, or with the base',
    example: 'conflicts --diff',
    options: [['--diff', "show each side's change"]],
    async run({ perform }) {
      const json = await perform(conflicts);
      return { json, text: forecastText(json) };
    },
  });

  defineCommand<{ watch?: boolean; dryRun?: boolean }>(program, {
    usage: 'land [branch...]',
    summary: 'merge the waiting handoffs into the base, run the checks on the result, and push it',
    example: 'land --watch',
    options: [
      ['--watch', 'land work as it arrives, until Ctrl-C; with --json, one document a line'],
      ['--dry-run', 'build and check, but push nothing and tell nobody; with an empty queue, check the base'],
    ],
    async run({ args: branches, options, perform, context, workspace }) {
      if (options.watch && (options.dryRun || branches.length > 0))
        throw usage('`--watch` takes every handoff, and goes with neither a branch nor `--dry-run`');
      if (options.watch) return watch(await workspace(), options.json === true);
      return answer(await perform(land), 'land', (report) => ({
        text: landText(report, context().shell),
        code: exitCode(report),
      }));
    },
  });
}
