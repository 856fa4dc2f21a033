// What `setup` would do. Working it out changes nothing, and asks no remote.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { counted } from '../../core/answers/duration.js';
import { badValue, withArgumentName } from '../../core/answers/failure.js';
import { CLIENTS, clientNamed } from '../../core/clients/index.js';
import type { Check, Regeneration } from '../../core/land/settings.js';
import { setupCommands } from '../../core/land/settings.js';
import { isGlob } from '../../core/paths/patterns.js';
import { type Config, compilePolicy } from '../../core/policy/compile.js';
import { definedRoles } from '../../core/policy/definitions.js';
import { CONFIG_FILES } from '../../core/rules/protected.js';
import { clientFiles } from '../../core/setup/own-files.js';
import { type Addition, type Choices, propose } from '../../core/setup/proposal.js';
import { proposeClients } from '../../core/setup/tools.js';
import { type Agent, checkAgentId, team } from '../../core/team/agents.js';
import { parseConfig } from '../../formats/config.js';
import { editConfig } from '../../formats/config-edit.js';
import { baseCandidates, findBase } from '../../system/git/base.js';
import { type Repository, requireGit } from '../../system/git/repository.js';
import { currentBranch, isIgnored } from '../../system/git/run.js';
import { uncommittedPaths } from '../../system/git/working-files.js';
import { configWithoutStep } from '../../system/hooks/lefthook.js';
import { readConfigFile } from '../../system/policy-sources.js';
import { isConnected } from '../clients/connect.js';
import { checkedDomains } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { type CallContext, within } from '../workspace.js';
import { readDefinitions } from './definitions.js';
import { readProject } from './project.js';
import { starterWithoutTeam } from './starter-config.js';

/** The project as it will be, with what the config says already. */
export interface SetupPlan {
  agents: Agent[];
  /** What the team follows, such as "the workspace packages". */
  teamFrom: string;
  clients: string[];
  base: string | null;
  reviewers: string[];
  checks: Check[];
  install: string[] | string[][] | null;
  copy: string[];
  regenerate: Regeneration[];
  /** The config file, and the keys that `setup` adds to it. */
  config: { file: string; adds: string[] };
  notices: string[];
}

export interface Planned {
  plan: SetupPlan;
  /** Gives the config's new text. Empty text stands for no file. */
  editConfig(text: string): string;
}

/** A plain name suits every clone, whatever it calls its remotes. It is used if it means the same branch here. */
function proposeBase(repository: Repository): { base?: string; notices: string[] } {
  const [candidates, branch] = [baseCandidates(repository), currentBranch(repository)];
  const chosen = candidates.find((one) => one.branch === branch) ?? candidates[0];
  if (!chosen?.branch) return { base: branch, notices: [] };
  const isPlain = findBase(repository, { configured: chosen.branch })?.ref === chosen.ref;
  const others = candidates.filter((one) => one !== chosen).map(({ name }) => `\`${name}\``);
  return {
    base: isPlain ? chosen.branch : chosen.name,
    notices: others.length > 0 ? [`the base could also be ${others.join(' or ')}: check \`base\` in the config`] : [],
  };
}

function checkedChoices({ agents, clients, without }: Choices): Choices {
  const members = Object.entries(agents ?? {}).map(([id, domains]) => {
    try {
      checkAgentId(id);
      return [id, checkedDomains(domains)];
    } catch (error) {
      throw withArgumentName(error, () => 'agents');
    }
  });
  if (agents && members.length === 0) throw badValue('agents', 'a team needs an agent');
  return {
    agents: agents && Object.fromEntries(members),
    clients: clients && [...new Set(clients.map((name) => clientNamed(name).id))],
    without,
  };
}

/** Once a client is connected, the project's files say which are in use, and not what one machine has installed. */
function clientsInUse(root: string, project: Parameters<typeof proposeClients>[0]): string[] {
  const connected = CLIENTS.filter((client) => isConnected(root, client)).map(({ id }) => id);
  return connected.length > 0 ? connected : proposeClients(project, (file) => existsSync(path.join(root, file)));
}

function planNotices(repository: Repository, plan: SetupPlan, canRun: (program: string) => boolean): string[] {
  const ours = [...CONFIG_FILES, ...plan.clients.flatMap((id) => clientFiles(clientNamed(id)))];
  const uncommitted = uncommittedPaths(repository).filter((file) => !ours.includes(file));
  const commands = [
    ...setupCommands({ setup: plan.install ?? undefined }),
    ...[...plan.checks, ...plan.regenerate].map(({ command }) => command),
  ];
  const programs = new Set(commands.flatMap(([program]) => program ?? []));
  const absent = plan.agents
    .flatMap(({ domains }) => domains)
    .filter((domain) => !isGlob(domain) && !existsSync(path.join(repository.root, domain)));
  const lefthook = configWithoutStep(repository.root);
  return [
    ...(lefthook ? [`\`${lefthook}\` gets a step (\`rc\`), so that lefthook's hooks run the guard`] : []),
    ...absent.map((domain) => `the domain \`${domain}\` does not exist yet`),
    ...[...programs].filter((program) => !canRun(program)).map((program) => `\`${program}\` is not installed here`),
    ...(plan.clients.length === 0 ? ['no client will be connected: `--client claude` names one'] : []),
    ...(uncommitted.length > 0
      ? [
          `your uncommitted work (${counted(uncommitted.length, 'file')}, such as \`${uncommitted[0]}\`) is left alone, and agents' worktrees get only what is committed`,
        ]
      : []),
  ];
}

function configEditor(file: string, additions: Addition[]): Planned['editConfig'] {
  return (text) =>
    additions.reduce(
      (edited, { key, value }) => editConfig(file, edited, key, value),
      text || (file.endsWith('.json') ? '' : starterWithoutTeam()),
    );
}

export async function planSetup(visit: CallContext, given: Choices = {}): Promise<Planned> {
  const { repository, clone } = visit;
  const { root } = repository;
  requireGit(repository);
  const choices = checkedChoices(given);
  const { file = CONFIG_FILES[0] ?? '', text = '' } = readConfigFile(root) ?? {};
  const config: Config = parseConfig(file, text);
  const project = readProject(repository);
  const clients = choices.clients ?? clientsInUse(root, project);
  const { folder = '', definitions = [] } = readDefinitions(root, config.agentDefinitions) ?? {};
  const surroundings = { definitions: { folder, roles: definedRoles(definitions) }, remotes: [] };
  const { base, notices } = config.base === undefined ? proposeBase(repository) : { notices: [] };
  const hasTeam = Object.keys(config.agents ?? {}).length > 0;
  const { additions, teamFrom, ...proposal } = propose(
    {
      project,
      config,
      base,
      created: hasTeam || !clone.hasPolicy() ? [] : await within(visit, listTeam),
      defined: definitions.map(({ id }) => id),
      roles: Object.keys(compilePolicy({ roles: config.roles }, surroundings).roles),
      ignored: [...new Set(clients.flatMap((id) => clientFiles(clientNamed(id))))].filter((one) =>
        isIgnored(repository, one),
      ),
    },
    choices,
  );

  const edit = configEditor(file, additions);
  const policy = compilePolicy(parseConfig(file, edit(text.replaceAll('\r\n', '\n'))), surroundings);
  const plan: SetupPlan = {
    agents: team(policy, { agents: [] }),
    teamFrom,
    clients,
    base: policy.base ?? null,
    reviewers: policy.review.reviewers?.map(
      ({ name, preset, command }) => name ?? preset ?? command?.join(' ') ?? '',
    ) ?? ['builtin'],
    checks: policy.land?.checks ?? [],
    install: policy.worktrees?.setup ?? null,
    copy: policy.worktrees?.copy ?? [],
    regenerate: policy.land?.regenerate ?? [],
    config: { file, adds: additions.map(({ key }) => key.join('.')) },
    notices: [...notices, ...proposal.notices],
  };
  plan.notices.push(...planNotices(repository, plan, project.canRun));
  return { plan, editConfig: edit };
}
