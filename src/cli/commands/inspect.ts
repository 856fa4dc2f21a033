import type { Command } from 'commander';
import { readAudit } from '../../app/audit.js';
import { listClaims } from '../../app/claims/claims.js';
import { newToken } from '../../app/team/agents.js';
import { whoIsActing } from '../../app/team/caller.js';
import { INACTIVE_MINUTES, listAgents } from '../../app/team/roster.js';
import { counted } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import { identityViolation } from '../../core/team/identity.js';
import { actorText } from '../../text/refusal.js';
import { agentsTable, agentText, auditTable, claimsTable } from '../../text/tables.js';
import { safe } from '../../text/terminal.js';
import { defineCommand, positiveNumber, refused } from '../command.js';

export function addInspectCommands(program: Command): void {
  defineCommand(program, {
    usage: 'whoami',
    summary: 'show who you act as, and why',
    example: 'whoami',
    async run({ workspace, visit }) {
      const actor = await whoIsActing(await workspace());
      const { kind } = actor;
      if (kind === 'invalid-token') {
        const violations = [identityViolation(actor, 'act', visit().shell)];
        return { ...refused('COMUNICATE_TOKEN is wrong', violations), json: { kind, violations } };
      }
      const source = 'source' in actor ? actor.source : undefined;
      const agent = kind === 'agent' ? actor.agent : undefined;
      const text = `${agent ? agentText(agent) : actorText(actor)}${source ? `, known by ${safe(source)}` : ''}`;
      return { json: { kind, source, ...agent }, text };
    },
  });

  defineCommand(program, {
    usage: 'list-agents',
    summary: 'list the agents, with their roles and domains',
    example: 'list-agents',
    async run({ workspace, visit }) {
      const opened = await workspace();
      const agents = await listAgents(opened);
      const none = (): string =>
        `No agents yet. Make one: ${visit().shell.program} create-agent backend --domain src/api`;
      return { json: { agents }, text: agents.length > 0 ? agentsTable(agents, await opened.store.now()) : none() };
    },
  });

  defineCommand(program, {
    usage: 'list-claims',
    summary: 'list the live claims',
    example: 'list-claims --json',
    async run({ workspace }) {
      const opened = await workspace();
      const claims = await listClaims(opened);
      return {
        json: { claims },
        text: claims.length > 0 ? claimsTable(claims, await opened.store.now()) : 'No live claims.',
      };
    },
  });

  defineCommand(program, {
    usage: 'check-health [minutes]',
    summary: `show which agents have been silent for so many minutes (default ${INACTIVE_MINUTES})`,
    example: 'check-health 10',
    async run({ args: [typed], workspace }) {
      const minutes = typed === undefined ? INACTIVE_MINUTES : Number(typed);
      if (!Number.isFinite(minutes)) throw usage(`\`${typed}\` is no number of minutes`);
      const opened = await workspace();
      const agents = await listAgents(opened, minutes);
      const inactive = agents.filter(({ active }) => !active).map(({ id }) => id);
      const summary = `${inactive.length} of ${counted(agents.length, 'agent')} silent for ${counted(minutes, 'minute')}.`;
      const rows = agents.length > 0 ? `${agentsTable(agents, await opened.store.now())}\n` : '';
      return { json: { timeoutMinutes: minutes, inactive, agents }, text: rows + summary };
    },
  });

  defineCommand(program, {
    usage: 'generate-token',
    summary: "print a random token, such as for a server's COMUNICATE_ADMIN_TOKEN; nothing is stored",
    example: 'generate-token',
    async run() {
      const token = newToken();
      return { json: { token }, text: token };
    },
  });

  defineCommand<{ limit?: number; agent?: string; refused?: boolean }>(program, {
    usage: 'log',
    summary: 'show the latest decisions and tool calls, oldest first',
    example: 'log --agent frontend --refused',
    options: [
      ['-n, --limit <count>', 'how many (default 50)', positiveNumber],
      ['--agent <id>', "only this agent's"],
      ['--refused', 'only refusals'],
    ],
    async run({ options: { limit = 50, agent, refused: refusedOnly }, workspace }) {
      const entries = await readAudit(await workspace(), { limit: Math.ceil(limit), agentId: agent, refusedOnly });
      return { json: { entries }, text: entries.length > 0 ? auditTable(entries) : 'Nothing in the log.' };
    },
  });
}
