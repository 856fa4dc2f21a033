import { type Command, InvalidArgumentError } from 'commander';
import { driftNotice } from '../../app/setup/drift.js';
import { hooksNotice } from '../../app/status/notices.js';
import { readOverview } from '../../app/status/overview.js';
import { CALL_SECONDS } from '../../core/answers/limits.js';
import { statusText } from '../../text/status.js';
import type { ServeOptions } from '../board/serve.js';
import { defineCommand, repeated } from '../command.js';

const DEFAULTS: ServeOptions = { host: '127.0.0.1', port: 7357, url: [], timeoutSeconds: CALL_SECONDS.usual };

function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\s*\d+\s*$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function addBoardCommands(program: Command): void {
  defineCommand<{ watch?: boolean }>(program, {
    usage: 'status',
    summary: 'show what needs a person, then agents, worktrees, claims, tasks and the latest refusals',
    example: 'status --watch',
    options: [['--watch', 'keep it up to date until Ctrl-C; with --json, one document a line']],
    // It shows halts itself.
    withoutNotices: true,
    async run({ options, workspace }) {
      const opened = await workspace();
      if (options.watch) {
        await (await import('../board/watch.js')).watchStatus(opened, options.json === true);
        return {};
      }
      const overview = await readOverview(opened);
      const notices = [driftNotice(opened) ?? [], hooksNotice(opened) ?? []].flat();
      return { json: overview, text: statusText(overview, opened), notices };
    },
  });

  defineCommand<Partial<ServeOptions>>(program, {
    usage: 'serve',
    summary: 'serve the MCP tools over HTTP, and the live board',
    example: 'serve --port 8080 --url https://agents.example.com',
    options: [
      ['--host <address>', `where to listen (default ${DEFAULTS.host}: this machine only)`],
      ['--port <port>', `the port; 0 takes a free one (default ${DEFAULTS.port})`, wholeNumber(0, 65_535)],
      ['--url <address>', 'an address that clients use, such as that of a TLS proxy; may be repeated', repeated],
      [
        '--timeout-seconds <1-300>',
        `the limit on one tool call (default ${DEFAULTS.timeoutSeconds})`,
        wholeNumber(1, CALL_SECONDS.most),
      ],
    ],
    withoutNotices: true,
    async run({ options, workspace }) {
      await (await import('../board/serve.js')).serve(await workspace(), { ...DEFAULTS, ...options });
      return {};
    },
  });
}
