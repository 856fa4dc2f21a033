// What `setup` would do. Working that out changes nothing, and runs none of the project's code. It reads files, and asks
// GitHub for the rules of the base.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { textIfPresent } from '../base/disk.js';
import { badValue, withArgumentName } from '../base/failure.js';
import { isGlob } from '../base/paths.js';
import { counted } from '../base/text.js';
import { isConnected } from '../clients/connect.js';
import { baseCandidates, findBase } from '../git/base.js';
import { listFiles, uncommittedPaths } from '../git/index-files.js';
import { type Repository, requireGit } from '../git/repository.js';
import { currentBranch, EVERY_PATH, git, isIgnored, joinNul, offline, splitNul, tryGit } from '../git/run.js';
import { GitHub, hostedAt } from '../github/github.js';
import { configWithoutStep } from '../hooks/lefthook.js';
import { CLIENTS, clientNamed } from '../policy/clients/index.js';
import { parseConfig } from '../policy/config.js';
import { editConfig } from '../policy/config-edit.js';
import {
  type Check,
  type LandSettings,
  landSettings,
  type Regeneration,
  setupCommands,
} from '../policy/land-settings.js';
import { type Agent, type Config, compilePolicy, definedRoles, team } from '../policy/policy-rules.js';
import { CONFIG_FILES, clientFiles, SETUP_FILES } from '../policy/protected-rules.js';
import { readConfigFile } from '../policy/sources.js';
import { findProgram } from '../process/find-program.js';
import { checkAgentId } from '../records/team.js';
import { checkedDomains } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { readDefinitions } from '../team/definitions.js';
import { starterWithoutTeam } from '../team/init.js';
import { type CallContext, within } from '../team/workspace.js';
import { childEnvironment } from '../toolchain/environment.js';
import { parseManifest, workspacePackages } from '../toolchain/manifests.js';
import { changelogs, isCode } from './layout-rules.js';
import type { Project } from './project-rules.js';
import { type Addition, type Choices, isSetUp, propose, proposeClients } from './proposal-rules.js';
import { type Fit, fitOf, hasUnionLine } from './sharing-rules.js';
import type { History } from './team-rules.js';

const RECENT_CHANGES = 200;
const GITHUB_TIMEOUT_MS = 15_000;

/** The project as it will be, with what the config says already. */
export interface SetupPlan {
  agents: Agent[];
  /** What the team follows, such as "CODEOWNERS". */
  teamFrom: string;
  /** What every agent may edit. */
  open: string[];
  fit: Fit;
  /** The names of the changelogs that get `merge=union` in `.gitattributes`. */
  union: string[];
  clients: string[];
  base: string | null;
  via: LandSettings['via'];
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
  /** Returns the config's new text. Empty text stands for no file. */
  editConfig(text: string): string;
}

/** Agents' worktrees have only what is committed. So new files count only in a project that has no code in git yet. */
export function readProject(repository: Repository): Project {
  const { root } = repository;
  const listed = listFiles(repository).filter((file) => !/(^|\/)(node_modules|\.?venv)\//.test(file.path));
  const hasCode = listed.some((file) => file.tracked && (isCode(file.path) || file.path === 'package.json'));
  const known = new Set(listed.filter(({ tracked }) => tracked || !hasCode).map((file) => file.path));
  const files = [...known].sort();
  const text = (file: string): string =>
    known.has(file) && statSync(join(root, file), { throwIfNoEntry: false })?.isFile()
      ? new TextDecoder().decode(readFileSync(join(root, file)))
      : '';

  const packages = workspacePackages(files, text);
  const manifests = files
    .filter((file) => posix.basename(file) === 'package.json')
    .flatMap((file) => {
      const folder = posix.dirname(file);
      try {
        return [[folder, parseManifest(file, text(file))]];
      } catch (error) {
        // Outside the workspace it may be a test's data, and broken on purpose.
        if (folder === '.' || packages.includes(folder)) throw error;
        return [];
      }
    });
  const env = childEnvironment(repository);
  return {
    files,
    packages,
    manifests: Object.fromEntries(manifests),
    text,
    canRun: (program) => findProgram(program, root, env) !== undefined,
  };
}

/**
 * A merged branch counts as one change. Left out are empty commits, `setup`'s own, and one with no parent: that adds
 * every file, as a shallow clone's oldest seems to. Git fails before the first commit, and where a partial clone lacks
 * a tree; what it has printed by then counts.
 */
function recentChanges(repository: Repository): History {
  const walk = [`--max-count=${2 * RECENT_CHANGES}`, '--first-parent', '--min-parents=1', '--diff-merges=first-parent'];
  const args = ['log', ...walk, '--format=tformat:/', '--no-show-signature', ...EVERY_PATH, 'HEAD', '--'];
  // / NUL LF src/a.ts NUL src/b.ts NUL / NUL …
  return tryGit(offline(repository), args)
    .stdout.split(/(?<=^|\0)\/\0\n?/)
    .map(splitNul)
    .filter((paths) => paths.some((path) => !SETUP_FILES.includes(path)))
    .slice(0, RECENT_CHANGES);
}

/** A changelog that has a way to merge keeps it. A line that an earlier run wrote counts, as it may await its commit. */
function unionNames(repository: Repository, project: Project, mayAdd: boolean): string[] {
  const files = changelogs(project);
  // NEWS NUL merge NUL unspecified NUL
  const answer = git(repository, ['check-attr', '-z', '--stdin', 'merge'], { input: joinNul(files) }).split('\0');
  const settled = files.filter((_, at) => answer[at * 3 + 2] !== 'unspecified').map((file) => posix.basename(file));
  const attributes = textIfPresent(join(repository.root, '.gitattributes')) ?? '';
  return [...new Set(files.map((file) => posix.basename(file)))].filter(
    (name) => hasUnionLine(attributes, name) || (mayAdd && !settled.includes(name)),
  );
}

/** A plain name suits every clone, whatever it calls its remotes, so it is used if it means the same branch here. */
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

async function rulesOfBase(repository: Repository, configured?: string) {
  const { remote, branch } = findBase(repository, { configured }) ?? {};
  if (!remote || !branch) return undefined;
  const signal = AbortSignal.timeout(GITHUB_TIMEOUT_MS);
  return new GitHub(repository, hostedAt(repository, remote), signal).rulesOf(branch);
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
function clientsInUse(root: string, project: Project): string[] {
  const connected = CLIENTS.filter((client) => isConnected(root, client)).map(({ id }) => id);
  return connected.length > 0 ? connected : proposeClients(project, (file) => existsSync(join(root, file)));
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
    .filter((domain) => !isGlob(domain) && !existsSync(join(repository.root, domain)));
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

export async function planSetup(context: CallContext, given: Choices): Promise<Planned> {
  const { repository, clone } = context;
  const { root } = repository;
  requireGit(repository);
  const choices = checkedChoices(given);
  const { file = CONFIG_FILES[0] ?? '', text = '' } = readConfigFile(root) ?? {};
  const config: Config = parseConfig(file, text);
  const project = readProject(repository);
  const history = recentChanges(repository);
  const clients = choices.clients ?? clientsInUse(root, project);
  const { folder = '', definitions = [] } = readDefinitions(root, config.agentDefinitions) ?? {};
  const surroundings = { definitions: { folder, roles: definedRoles(definitions) }, remotes: [] };
  const { base, notices } = config.base === undefined ? proposeBase(repository) : { notices: [] };
  const hasTeam = Object.keys(config.agents ?? {}).length > 0;
  const { additions, teamFrom, ...proposal } = propose(
    {
      project,
      history,
      config,
      lockfiles: parseConfig('starter.yaml', starterWithoutTeam()).open ?? [],
      base,
      baseRules: isSetUp(config) ? undefined : await rulesOfBase(repository, config.base ?? base).catch(logIgnored),
      created: hasTeam || !clone.hasPolicy() ? [] : await within(context, listTeam),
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
    open: policy.open,
    fit: fitOf(policy, history, context.shell),
    union: unionNames(repository, project, !isSetUp(config) && !choices.without?.includes('union')),
    clients,
    base: policy.base ?? null,
    via: landSettings(policy).via,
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
