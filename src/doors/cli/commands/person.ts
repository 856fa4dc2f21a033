// The commands that show the team, and those that only a person may run.
import { type Command, InvalidArgumentError } from 'commander';
import { usage } from '../../../base/failure.js';
import { CALL_SECONDS } from '../../../base/limits.js';
import { counted, duration, safe } from '../../../base/text.js';
import { hooksNotice } from '../../../gates/notices.js';
import * as person from '../../../person/operations.js';
import { auditTable, statusText } from '../../../person/wording.js';
import { driftNotice } from '../../../team/drift.js';
import type { ServeOptions } from '../board/serve.js';
import { answer, defineCommand, repeated } from '../command.js';

const DEFAULTS: ServeOptions = { host: '127.0.0.1', port: 7357, url: [], timeoutSeconds: CALL_SECONDS.usual };

function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\s*\d+\s*$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

export function addPersonCommands(program: Command): void {
  defineCommand<{ watch?: boolean }>(program, {
    usage: 'status',
    summary: 'show what needs a person, then agents, worktrees, claims, tasks and the latest refusals',
    example: 'status --watch',
    options: [['--watch', 'keep it up to date until Ctrl-C; with --json, one document a line']],
    // The status shows halts itself.
    withoutNotices: true,
    async run({ options, perform, workspace }) {
      if (options.watch) {
        await (await import('../board/watch.js')).watchStatus(await workspace(), options.json === true);
        return {};
      }
      const [overview, opened] = [await perform(person.status), await workspace()];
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

  defineCommand<{ minutes?: number; revoke?: boolean }>(program, {
    usage: 'allow <agent> [path...]',
    summary: 'let one agent change protected files or folders for a while',
    example: 'allow backend .github/workflows/ci.yml --minutes 20',
    options: [
      ['--minutes <minutes>', 'how long (default {claims.defaultMinutes})', Number],
      ['--revoke', 'end it now; with no path, all that the agent is allowed'],
    ],
    async run({ args: [agentId = '', ...paths], options: { minutes, revoke }, perform }) {
      if (revoke && minutes) throw usage('`--revoke` takes no `--minutes`');
      if (!revoke && paths.length === 0) throw usage('`allow` needs a path', 'see `comunicate allow --help`');
      const outcome = await (revoke ? perform(person.revokeAllowances) : perform(person.allow));
      return answer(outcome, 'allow it', ({ allowances }) => {
        const lines = allowances.map(({ path, allowedAt, expiresAt }) =>
          revoke
            ? `\`${agentId}\` may no longer change ${safe(path)}.`
            : `\`${agentId}\` may change ${safe(path)} for ${duration(Date.parse(expiresAt) - Date.parse(allowedAt))}.`,
        );
        return lines.join('\n') || 'Nothing to revoke.';
      });
    },
  });

  defineCommand(program, {
    usage: 'approve <range>',
    summary: 'let a task, a branch or a range land: end its hold, and vouch for its foreign or unguarded commits',
    example: 'approve origin/main..feature',
    run: async ({ args: [range], perform }) =>
      answer(await perform(person.approve), 'approve commits', ({ approved, released, waits }) => [
        ...released.map(({ taskId, branch, summary }) =>
          safe(`Approved ${taskId} on \`${branch}\`, which ${summary}.`),
        ),
        ...(approved.length > 0 ? [`Approved ${counted(approved.length, 'commit')}.`] : []),
        ...approved.map((id) => `  ${id}`),
        ...(approved.length + released.length === 0 ? [safe(`Nothing in \`${range}\` needs approval.`)] : []),
        ...(waits ? [safe(`It cannot land yet: ${waits}.`)] : []),
      ]),
  });

  defineCommand(program, {
    usage: 'log',
    summary: 'show the latest decisions and tool calls, oldest first',
    example: 'log --agent frontend --refused',
    options: [
      ['-n, --limit <count>', 'how many (default 50)', Number],
      ['--agent <id>', "only this agent's"],
      ['--refused', 'only refusals'],
    ],
    async run({ perform }) {
      const entries = await perform(person.log);
      return { json: { entries }, text: entries.length > 0 ? auditTable(entries) : 'Nothing in the log.' };
    },
  });
}
