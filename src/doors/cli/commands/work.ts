import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { logIgnored } from '../../../base/debug.js';
import { safe } from '../../../base/text.js';
import { runsOfClone } from '../../../claims/runs.js';
import { workersTable } from '../../../person/wording.js';
import { isPersonInCharge } from '../../../team/identity-rules.js';
import type { Workspace } from '../../../team/workspace.js';
import { report, work } from '../../../work/operations.js';
import { hasLanded, reportText } from '../../../work/wording.js';
import { answer, defineCommand, EXIT, stopSignal } from '../command.js';

const REDRAW_EVERY_MS = 1000;
/** Long lines are cut where they would wrap, so that the rows can be counted. */
const [NO_WRAP, WRAP] = ['\x1b[?7l', '\x1b[?7h'];

/** Prints each line on stderr. On a terminal the workers stay in a table below them. */
function liveView(workspace: Workspace): { say(line: string): void; end(): void } {
  const { stderr } = process;
  // The work goes on when the reader has left.
  stderr.on('error', () => {});
  const isLive = stderr.isTTY && process.env.TERM !== 'dumb';
  let [rows, drawn]: [string[], number] = [[], 0];
  const draw = (line?: string): void => {
    const erase = drawn > 0 ? `\x1b[${drawn}A\r\x1b[J` : '';
    const below = rows.length > 0 ? `${NO_WRAP}${rows.join('\n')}\n${WRAP}` : '';
    stderr.write(erase + (line ? `${line}\n` : '') + below);
    drawn = rows.length;
  };
  const refresh = async (): Promise<void> => {
    const runs = (await runsOfClone(workspace)).filter(({ taskId }) => taskId);
    rows =
      runs.length > 0 && timer
        ? workersTable(runs, Date.now())
            .split('\n')
            .slice(0, (stderr.rows || 24) - 2)
        : [];
    draw();
  };
  let timer = isLive ? setInterval(() => refresh().catch(logIgnored), REDRAW_EVERY_MS) : undefined;
  return {
    say: (line) => draw(`${new Date().toTimeString().slice(0, 8)} ${safe(line)}`),
    end() {
      clearInterval(timer);
      [timer, rows] = [undefined, []];
      draw();
    },
  };
}

/** A terminal that closes is a Ctrl-C. Node undoes what `nohup` does, so with no terminal the signal is ignored here. */
function stopOrHangUp(): AbortSignal {
  const closed = new AbortController();
  const hasTerminal = [0, 1, 2].some(isatty);
  process.on('SIGHUP', () => hasTerminal && closed.abort());
  const stop = stopSignal();
  stop.addEventListener('abort', () => closed.abort());
  return closed.signal;
}

export function addWorkCommands(program: Command): void {
  defineCommand(program, {
    usage: 'work <command...>',
    summary: 'give the tasks to agents, land their work, and report (for a person or the admin token)',
    example: 'work --agents 4 -- claude',
    options: [
      ['--agents <count>', 'how many work at once (default 4)', Number],
      ['--attempts <count>', 'for each task (default 3)', Number],
      ['--task-minutes <minutes>', 'the longest that an attempt may take (default 60)', Number],
      ['--quiet-minutes <minutes>', 'an agent with no progress for this long is stuck (default 10)', Number],
      ['--budget <dollars>', 'start nothing more once this is spent', Number],
      ['--allow-red-base', 'go ahead though the base fails its checks, for a backlog that repairs it'],
      ['--watch', 'wait for new tasks and answers, until Ctrl-C'],
    ],
    async run({ args: command, workspace, perform }) {
      const entered = await workspace();
      const view = liveView(entered);
      const controls = { signal: stopOrHangUp(), onProgress: view.say };
      const outcome = await perform(work, { command }, entered, controls).finally(view.end);
      return answer(outcome, 'work', (done) => ({
        text: reportText(done, true),
        code: done.tasks.every(hasLanded) && !done.stopped ? EXIT.done : EXIT.refused,
      }));
    },
  }).usage('[options] -- <command...>');

  defineCommand(program, {
    usage: 'report',
    summary: 'list each task as landed, or with its cause and next step',
    example: 'report --since 12h',
    options: [['--since <time>', 'such as 12h or 2030-01-02 18:00 (default: when the last `work` began)']],
    async run({ perform, context }) {
      const json = await perform(report);
      return { json, text: reportText(json, isPersonInCharge(context().evidence)) };
    },
  });
}
