import type { Command } from 'commander';
import { forceRelease, releasePaths, renewPaths } from '../../app/claims/claims.js';
import { canEdit, claimPaths } from '../../app/gates/edit.js';
import { findAgent } from '../../app/team/agents.js';
import { listTeam } from '../../app/team/caller.js';
import type { Workspace } from '../../app/workspace.js';
import { counted, duration } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import type { Claim } from '../../core/claims/claim-index.js';
import { governingLines } from '../../text/decisions.js';
import { refusalText } from '../../text/refusal.js';
import { safe } from '../../text/terminal.js';
import { answer, defineCommand, EXIT, positiveNumber } from '../command.js';

async function heldText({ store }: Workspace): Promise<(claims: Claim[]) => string> {
  const now = await store.now();
  return (claims) =>
    claims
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
  defineCommand<{ minutes?: number; reason?: string; staged?: boolean; wait?: number }>(program, {
    usage: 'claim [path...]',
    summary: 'take an exclusive hold on files or folders, all or none',
    example: 'claim src/types/api.ts --minutes 20 --reason "adding pagination"',
    options: [
      ['--minutes <minutes>', 'how long (default {claims.defaultMinutes})', positiveNumber],
      ['--reason <text>', 'why, for your teammates'],
      ['--staged', 'claim each staged file that a commit needs a claim for'],
      ['--wait <seconds>', 'while others hold a path, wait this long, in turn', positiveNumber],
    ],
    async run({ args, options, workspace }) {
      const { minutes, reason, staged, wait: waitSeconds } = options;
      if (args.length === 0 && !staged)
        throw usage('`claim` needs a path, or `--staged`', 'see `comunicate claim --help`');
      const outcome = await claimPaths(await workspace(), args, { minutes, reason, staged, waitSeconds });
      const held = await heldText(await workspace());
      return answer(
        outcome,
        `claim ${staged ? 'the staged files' : counted(args.length, 'path')}`,
        ({ claims, decisions, warnings }) => ({
          text: [held(claims) || 'No staged file needs a claim.', ...governingLines(decisions)].join('\n'),
          notices: warnings,
        }),
      );
    },
  });

  defineCommand<{ minutes?: number }>(program, {
    usage: 'renew [path...]',
    summary: 'extend claims that are about to end; with no path, all of yours that are',
    example: 'renew src/types/api.ts --minutes 15',
    options: [['--minutes <minutes>', 'how much longer (default {claims.defaultMinutes})', positiveNumber]],
    async run({ args, options, workspace }) {
      const outcome = await renewPaths(await workspace(), args, options.minutes);
      const held = await heldText(await workspace());
      return answer(outcome, 'renew', ({ claims }) => ({ text: held(claims) || 'No claim of yours is about to end.' }));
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
    async run({ args, options, workspace }) {
      const { force, agent: agentId } = options;
      if (agentId !== undefined && !force) throw usage('`--agent` goes only with `--force`');
      if (force) {
        if (args.length === 0 && agentId === undefined) throw usage('`release --force` needs a path, or `--agent`');
        return answer(await forceRelease(await workspace(), args, { agentId }), 'release', ({ claims, warnings }) => ({
          text: releasedText(claims),
          notices: warnings,
        }));
      }
      return answer(await releasePaths(await workspace(), args), 'release', ({ claims, uncommitted }) => ({
        text: releasedText(claims),
        notices: uncommitted.map(
          (path) => `warning: \`${path}\` has uncommitted changes, and their commit will need the claim`,
        ),
      }));
    },
  });

  defineCommand<{ agent?: string }>(program, {
    usage: 'can-edit <path...>',
    summary: 'ask what a commit of these paths would be told',
    example: 'can-edit src/api/user.ts src/types/api.ts',
    options: [['--agent <id>', 'ask for this agent']],
    async run({ args, options, workspace }) {
      const opened = await workspace();
      const agent =
        options.agent === undefined ? undefined : findAgent(await listTeam(opened), options.agent, 'agentId');
      const json = await canEdit(opened, args, agent && { kind: 'agent', agent, source: '--agent' });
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
}
