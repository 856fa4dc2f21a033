import type { Command } from 'commander';
import { usage } from '../../../base/failure.js';
import { counted, duration, safe } from '../../../base/text.js';
import { forceRelease, listClaims, release, renew } from '../../../claims/operations.js';
import { governingLines } from '../../../decisions/wording.js';
import { canEdit, claim } from '../../../gates/operations.js';
import { claimsTable } from '../../../person/wording.js';
import type { Claim } from '../../../records/claims.js';
import { refusalText } from '../../../team/wording.js';
import { answer, defineCommand, EXIT } from '../command.js';

function heldText(claims: Claim[], now: number): string {
  return claims
    .map(({ path, expiresAt }) => `${safe(path)} is yours for ${duration(Date.parse(expiresAt) - now)}.`)
    .join('\n');
}

function releasedText(claims: Claim[]): string {
  return (
    claims.map(({ path, agentId }) => `Released ${safe(path)}, held by \`${agentId}\`.`).join('\n') ||
    'Nothing to release.'
  );
}

export function addClaimCommands(program: Command): void {
  defineCommand<{ staged?: boolean }>(program, {
    usage: 'claim [path...]',
    summary: 'take an exclusive hold on files or folders, all or none',
    example: 'claim src/types/api.ts --minutes 20 --reason "adding pagination"',
    options: [
      ['--minutes <minutes>', 'how long (default {claims.defaultMinutes})', Number],
      ['--reason <text>', 'why, for your teammates'],
      ['--staged', 'claim each staged file that a commit needs a claim for'],
      ['--wait <seconds>', 'while others hold a path, wait this long, in turn', Number],
    ],
    async run({ args, options: { staged }, perform, now }) {
      if (args.length === 0 && !staged)
        throw usage('`claim` needs a path, or `--staged`', 'see `comunicate claim --help`');
      const [outcome, time] = [await perform(claim), await now()];
      const action = `claim ${staged ? 'the staged files' : counted(args.length, 'path')}`;
      return answer(outcome, action, ({ claims, decisions }) =>
        [heldText(claims, time) || 'No staged file needs a claim.', ...governingLines(decisions)].join('\n'),
      );
    },
  });

  defineCommand(program, {
    usage: 'renew [path...]',
    summary: 'extend claims that are about to end; with no path, all of yours that are',
    example: 'renew src/types/api.ts --minutes 15',
    options: [['--minutes <minutes>', 'how much longer (default {claims.defaultMinutes})', Number]],
    async run({ perform, now }) {
      const [outcome, time] = [await perform(renew), await now()];
      return answer(outcome, 'renew', ({ claims }) => heldText(claims, time) || 'No claim of yours is about to end.');
    },
  });

  defineCommand<{ force?: boolean; agent?: string }>(program, {
    usage: 'release [path...]',
    summary: 'give up claims; with no path, all of yours',
    example: 'release src/types/api.ts',
    options: [
      ['--force', 'take the claims away from whoever holds them (admin)'],
      ['--agent <id>', "with --force: only this agent's; with no path, all of them"],
    ],
    async run({ args, options: { force, agent: agentId }, perform }) {
      if (agentId !== undefined && !force) throw usage('`--agent` goes only with `--force`');
      if (force) {
        if (args.length === 0 && agentId === undefined) throw usage('`release --force` needs a path, or `--agent`');
        return answer(await perform(forceRelease), 'release', ({ claims }) => releasedText(claims));
      }
      return answer(await perform(release), 'release', ({ claims, uncommitted }) => ({
        text: releasedText(claims),
        notices: uncommitted.map(
          (path) => `warning: \`${path}\` has uncommitted changes, and their commit will need the claim`,
        ),
      }));
    },
  });

  defineCommand(program, {
    usage: 'can-edit <path...>',
    summary: 'ask what a commit of these paths would be told',
    example: 'can-edit src/api/user.ts src/types/api.ts',
    options: [['--agent <id>', 'ask for this agent']],
    async run({ perform }) {
      const json = await perform(canEdit);
      const { allowed, violations, warnings: notices } = json;
      if (violations.length === 0) return { json, notices };
      const headline = allowed ? 'an agent is working there' : `cannot edit ${counted(violations.length, 'path')}`;
      return {
        json,
        notices,
        complaint: refusalText(headline, violations, { warning: allowed }),
        code: allowed ? EXIT.done : EXIT.refused,
      };
    },
  });

  defineCommand(program, {
    usage: 'list-claims',
    summary: 'list the live claims',
    example: 'list-claims --json',
    async run({ perform, now }) {
      const claims = await perform(listClaims);
      return { json: { claims }, text: claims.length > 0 ? claimsTable(claims, await now()) : 'No live claims.' };
    },
  });
}
