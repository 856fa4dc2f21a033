import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import kleur from 'kleur';
import { usage } from '../../../base/failure.js';
import { isGlob, tidyPath } from '../../../base/paths.js';
import { counted, safe } from '../../../base/text.js';
import { agentsTable, agentText } from '../../../person/wording.js';
import { removeAgent } from '../../../setup/operations.js';
import { removedText } from '../../../setup/wording.js';
import { INACTIVE_MINUTES, newToken } from '../../../team/agents.js';
import { identityViolation } from '../../../team/identity-rules.js';
import * as team from '../../../team/operations.js';
import { actorText } from '../../../team/wording.js';
import { answer, defineCommand, type OptionSpec, refused, repeated } from '../command.js';

const AGENT_OPTIONS: OptionSpec[] = [
  ['--role <role>', 'dev, qa, architect, devops, or a role from the config'],
  ['--domain <path>', 'a folder, file or glob from the root that it may edit; repeat for more', repeated],
  ['--capability <name>', 'what it is good at; repeat for more', repeated],
];

function shownOnce(label: string, token: string): string {
  return `${label}, shown only now: ${kleur.bold(token)}`;
}

export function addTeamCommands(program: Command): void {
  defineCommand<{ domain?: string[] }>(program, {
    usage: 'create-agent <id>',
    summary: 'register an agent and print its token',
    example: 'create-agent backend --role dev --domain src/api --domain src/models',
    options: AGENT_OPTIONS,
    run: async ({ options: { domain }, perform, context }) =>
      answer(await perform(team.createAgent), 'create an agent', (agent) => ({
        notices: (domain ?? [])
          .filter((typed) => !isGlob(typed) && !existsSync(join(context().repository.root, tidyPath(typed))))
          .map((typed) => `the domain \`${typed}\` does not exist yet`),
        text: `Created ${agentText(agent)}.\n${shownOnce('Its COMUNICATE_TOKEN', agent.token)}`,
      })),
  });

  defineCommand<{ role?: string; domain?: string[]; capability?: string[]; clearDomains?: boolean }>(program, {
    usage: 'update-agent <id>',
    summary: "replace an agent's role, domains or capabilities",
    example: 'update-agent backend --domain src/api --domain src/jobs',
    options: [...AGENT_OPTIONS, ['--clear-domains', 'leave it only the domains that the config gives it']],
    async run({ options: { role, domain, capability, clearDomains }, perform }) {
      const domains = domain ?? (clearDomains ? [] : undefined);
      if (!role && !domains && !capability) throw usage('nothing to change', 'see `comunicate update-agent --help`');
      const outcome = await perform(team.updateAgent, { domains });
      return answer(outcome, 'update an agent', (agent) => `Updated ${agentText(agent)}.`);
    },
  });

  defineCommand(program, {
    usage: 'remove-agent <id>',
    summary: 'remove an agent, free its claims and tasks, and remove its worktree if nothing would be lost',
    example: 'remove-agent backend',
    // The notices would describe the policy as it was before this command.
    withoutNotices: true,
    run: async ({ perform }) => answer(await perform(removeAgent), 'remove an agent', removedText),
  });

  defineCommand<{ admin?: boolean }>(program, {
    usage: 'rotate-token [id]',
    summary: "replace an agent's token, or the admin token",
    example: 'rotate-token backend',
    options: [['--admin', 'replace the admin token']],
    async run({ args: [id], options: { admin }, perform }) {
      if (Boolean(id) === Boolean(admin)) throw usage('name an agent, or give `--admin`');
      if (id) {
        return answer(await perform(team.rotateToken), 'rotate a token', ({ token }) =>
          shownOnce(`The new COMUNICATE_TOKEN of \`${id}\``, token),
        );
      }
      return answer(await perform(team.rotateAdminToken), 'rotate the admin token', ({ adminToken }) =>
        shownOnce('The new admin token', adminToken),
      );
    },
  });

  defineCommand(program, {
    usage: 'bind <agent>',
    summary: 'make whatever works in this worktree act as an agent',
    example: 'bind backend',
    run: async ({ perform }) =>
      answer(await perform(team.bind), 'bind this worktree', ({ worktree, agentId }) => [
        `${safe(worktree)} is bound to \`${agentId}\`.`,
      ]),
  });

  defineCommand(program, {
    usage: 'unbind',
    summary: "end this worktree's binding",
    example: 'unbind',
    run: async ({ perform }) =>
      answer(await perform(team.unbind), 'unbind this worktree', ({ worktree }) => [
        `${safe(worktree)} is bound to no agent.`,
      ]),
  });

  defineCommand(program, {
    usage: 'whoami',
    summary: 'show who you act as, and why',
    example: 'whoami',
    async run({ perform, context }) {
      const actor = await perform(team.whoami);
      const { kind } = actor;
      if (kind === 'invalid-token') {
        const violations = [identityViolation(actor, 'act', context().shell)];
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
    async run({ perform, now, context }) {
      const agents = await perform(team.listAgents);
      const none = (): string =>
        `No agents yet. Make one: ${context().shell.program} create-agent backend --domain src/api`;
      return { json: { agents }, text: agents.length > 0 ? agentsTable(agents, await now()) : none() };
    },
  });

  defineCommand(program, {
    usage: 'check-health [minutes]',
    summary: `show which agents have been silent for so many minutes (default ${INACTIVE_MINUTES})`,
    example: 'check-health 10',
    async run({ args: [typed], perform, now }) {
      const minutes = Number(typed ?? INACTIVE_MINUTES);
      const agents = await perform(team.listAgents, { minutes });
      const inactive = agents.filter(({ active }) => !active).map(({ id }) => id);
      const summary = `${inactive.length} of ${counted(agents.length, 'agent')} silent for ${counted(minutes, 'minute')}.`;
      const rows = agents.length > 0 ? `${agentsTable(agents, await now())}\n` : '';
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
}
