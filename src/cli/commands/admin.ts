import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import kleur from 'kleur';
import { approveCommits } from '../../app/person/approve.js';
import { bindWorktree, createAgent, rotateAdminToken, rotateToken, updateAgent } from '../../app/team/agents.js';
import { counted } from '../../core/answers/duration.js';
import { usage } from '../../core/answers/failure.js';
import { tidyPath } from '../../core/paths/paths.js';
import { isGlob } from '../../core/paths/patterns.js';
import { removedText } from '../../text/setup.js';
import { agentText } from '../../text/tables.js';
import { safe } from '../../text/terminal.js';
import { answer, type CommandSpec, defineCommand, repeated } from '../command.js';

interface AgentOptions {
  role?: string;
  domain?: string[];
  capability?: string[];
}

const AGENT_OPTIONS: NonNullable<CommandSpec<AgentOptions>['options']> = [
  ['--role <role>', 'dev, qa, architect, devops, or a role from the config'],
  ['--domain <path>', 'a folder, file or glob from the root that it may edit; repeat for more', repeated],
  ['--capability <name>', 'what it is good at; repeat for more', repeated],
];

function shownOnce(label: string, token: string): string {
  return `${label}, shown only now: ${kleur.bold(token)}`;
}

export function addAdminCommands(program: Command): void {
  defineCommand<AgentOptions>(program, {
    usage: 'create-agent <id>',
    summary: 'register an agent and print its token',
    example: 'create-agent backend --role dev --domain src/api --domain src/models',
    options: AGENT_OPTIONS,
    async run({ args: [id = ''], options: { role, domain, capability }, workspace, visit }) {
      const outcome = await createAgent(await workspace(), id, { role, domains: domain, capabilities: capability });
      return answer(outcome, 'create an agent', (agent) => ({
        notices: (domain ?? [])
          .filter((typed) => !isGlob(typed) && !existsSync(join(visit().repository.root, tidyPath(typed))))
          .map((typed) => `the domain \`${typed}\` does not exist yet`),
        text: `Created ${agentText(agent)}.\n${shownOnce('Its COMUNICATE_TOKEN', agent.token)}`,
      }));
    },
  });

  defineCommand<AgentOptions & { clearDomains?: boolean }>(program, {
    usage: 'update-agent <id>',
    summary: "replace an agent's role, domains or capabilities",
    example: 'update-agent backend --domain src/api --domain src/jobs',
    options: [...AGENT_OPTIONS, ['--clear-domains', 'leave it only the domains that the config gives it']],
    async run({ args: [id = ''], options: { role, domain, capability, clearDomains }, workspace }) {
      const domains = domain ?? (clearDomains ? [] : undefined);
      if (!role && !domains && !capability) throw usage('nothing to change', 'see `comunicate update-agent --help`');
      const outcome = await updateAgent(await workspace(), id, { role, domains, capabilities: capability });
      return answer(outcome, 'update an agent', (agent) => ({ text: `Updated ${agentText(agent)}.` }));
    },
  });

  defineCommand(program, {
    usage: 'remove-agent <id>',
    summary: 'remove an agent, free its claims and tasks, and remove its worktree if nothing would be lost',
    example: 'remove-agent backend',
    // They would describe the policy as it was before this command.
    withoutNotices: true,
    async run({ args: [id = ''], workspace }) {
      const { removeAgent } = await import('../../app/team/remove.js');
      return answer(await removeAgent(await workspace(), id), 'remove an agent', (removed) => ({
        notices: removed.notices,
        text: removedText(removed),
      }));
    },
  });

  defineCommand<{ admin?: boolean }>(program, {
    usage: 'rotate-token [id]',
    summary: "replace an agent's token, or the admin token",
    example: 'rotate-token backend',
    options: [['--admin', 'replace the admin token']],
    async run({ args: [id], options: { admin }, workspace }) {
      if (Boolean(id) === Boolean(admin)) throw usage('name an agent, or give `--admin`');
      if (id) {
        return answer(await rotateToken(await workspace(), id), 'rotate a token', ({ token }) => ({
          text: shownOnce(`The new COMUNICATE_TOKEN of \`${id}\``, token),
        }));
      }
      return answer(await rotateAdminToken(await workspace()), 'rotate the admin token', ({ adminToken }) => ({
        text: shownOnce('The new admin token', adminToken),
      }));
    },
  });

  defineCommand(program, {
    usage: 'bind <agent>',
    summary: 'make whatever works in this worktree act as an agent',
    example: 'bind backend',
    run: async ({ args: [id = ''], workspace }) =>
      answer(await bindWorktree(await workspace(), id), 'bind this worktree', ({ worktree }) => ({
        text: `${safe(worktree)} is bound to \`${id}\`.`,
      })),
  });

  defineCommand(program, {
    usage: 'unbind',
    summary: "end this worktree's binding",
    example: 'unbind',
    run: async ({ workspace }) =>
      answer(await bindWorktree(await workspace()), 'unbind this worktree', ({ worktree }) => ({
        text: `${safe(worktree)} is bound to no agent.`,
      })),
  });

  defineCommand(program, {
    usage: 'approve <range>',
    summary: 'let a task, a branch or a range land: end its hold, and vouch for its foreign or unguarded commits',
    example: 'approve origin/main..feature',
    run: async ({ args: [range = ''], workspace }) =>
      answer(await approveCommits(await workspace(), range), 'approve commits', ({ approved, released }) => ({
        text: [
          ...released.map(({ taskId, branch, summary }) =>
            safe(`Approved ${taskId} on \`${branch}\`, which ${summary}.`),
          ),
          ...(approved.length > 0 || released.length === 0 ? [`Approved ${counted(approved.length, 'commit')}.`] : []),
          ...approved.map((id) => `  ${id}`),
        ].join('\n'),
      })),
  });
}
