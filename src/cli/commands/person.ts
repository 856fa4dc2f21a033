import type { Command } from 'commander';
import { allowPaths, revokeAllowances } from '../../app/person/allow.js';
import { duration } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import { safe } from '../../text/terminal.js';
import { answer, defineCommand, positiveNumber } from '../command.js';

export function addPersonCommands(program: Command): void {
  defineCommand<{ minutes?: number; revoke?: boolean }>(program, {
    usage: 'allow <agent> [path...]',
    summary: 'let one agent change protected files or folders for a while',
    example: 'allow backend .github/workflows/ci.yml --minutes 20',
    options: [
      ['--minutes <minutes>', 'how long (default {claims.defaultMinutes})', positiveNumber],
      ['--revoke', 'end it now; with no path, all that the agent is allowed'],
    ],
    async run({ args: [agentId = '', ...paths], options: { minutes, revoke }, workspace }) {
      if (revoke && minutes) throw usage('`--revoke` takes no `--minutes`');
      if (!revoke && paths.length === 0) throw usage('`allow` needs a path', 'see `comunicate allow --help`');
      const outcome = revoke
        ? await revokeAllowances(await workspace(), agentId, paths)
        : await allowPaths(await workspace(), agentId, paths, { minutes });
      return answer(outcome, 'allow it', ({ allowances, warnings }) => {
        const lines = allowances.map(({ path, allowedAt, expiresAt }) =>
          revoke
            ? `\`${agentId}\` may no longer change ${safe(path)}.`
            : `\`${agentId}\` may change ${safe(path)} for ${duration(Date.parse(expiresAt) - Date.parse(allowedAt))}.`,
        );
        return { text: lines.join('\n') || 'Nothing to revoke.', notices: warnings };
      });
    },
  });
}
