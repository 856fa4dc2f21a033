import type { Command } from 'commander';
import type { LandReport } from '../../app/land/landing.js';
import type { Workspace } from '../../app/workspace.js';
import { usage } from '../../core/answers/failure.js';
import { landText } from '../../text/land.js';
import { safe } from '../../text/terminal.js';
import { stopSignal } from '../board/stop.js';
import { answer, defineCommand, EXIT, failed, print, type Reply, refused } from '../command.js';

function onProgress(step: string): void {
  if (process.stderr.isTTY) console.error(`${safe(step)} …`);
}

/** It says only what is new: a quiet queue prints nothing. */
async function watch(workspace: Workspace, asJson: boolean): Promise<Reply> {
  const { watchQueue } = await import('../../app/land/watch.js');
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
    onReport(report) {
      const { landed, returned, held, waiting, stopped, notices } = report;
      const gist = JSON.stringify([landed, returned, held, waiting, stopped?.summary]);
      if (landed.length + returned.length + held.length + waiting.length === 0) last = gist;
      say({ json: report, text: landText(report, workspace.shell), notices }, gist);
    },
    onFailure: (failure) => say(failed(failure, workspace), failure.message),
  });
  return refusal ? refused('cannot land', refusal.violations) : {};
}

function exitCode({ returned, stopped }: LandReport): number {
  if (returned.length > 0) return EXIT.refused;
  return stopped ? EXIT.undecided : EXIT.done;
}

export function addLandCommand(program: Command): void {
  defineCommand<{ watch?: boolean; dryRun?: boolean }>(program, {
    usage: 'land [branch...]',
    summary: 'merge the waiting handoffs into the base, run the checks on the result, and push it',
    example: 'land --watch',
    options: [
      ['--watch', 'land work as it arrives, until Ctrl-C; with --json, one document a line'],
      ['--dry-run', 'build and check, but push nothing and tell nobody; with an empty queue, check the base'],
    ],
    async run({ args: branches, options, workspace }) {
      if (options.watch && (options.dryRun || branches.length > 0))
        throw usage('`--watch` takes every handoff, and goes with neither a branch nor `--dry-run`');
      const opened = await workspace();
      if (options.watch) return watch(opened, options.json === true);
      const { land } = await import('../../app/land/land.js');
      return answer(await land(opened, { branches, dryRun: options.dryRun, onProgress }), 'land', (report) => ({
        text: landText(report, opened.shell),
        notices: report.notices,
        code: exitCode(report),
      }));
    },
  });
}
