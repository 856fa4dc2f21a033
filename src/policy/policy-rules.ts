// The policy: what the config and the agent definitions come to.
import { entry } from '../base/collections.js';
import { usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import type { AgentRecord, Registry } from '../records/team.js';
import type { LandSettings, WorktreeSettings } from './land-settings.js';
import type { ReviewSettings } from './review-settings.js';

interface Role {
  domains: string[];
  /** Reserved operations that the role may run, such as `git push`. */
  grant: string[];
  /** Further operations that it may not run, such as `git reset --hard`. */
  block: string[];
  tools: string[];
  review?: ReviewSettings;
}

interface DeclaredAgent {
  role?: string;
  domains: string[];
  capabilities: string[];
}

/** The config and agent definitions, compiled to plain JSON. Only this is in force. */
export interface Policy {
  roles: Record<string, Role>;
  agents: Record<string, DeclaredAgent>;
  open: string[];
  protected: string[];
  protectedBranches: string[];
  base?: string;
  /** Without it, `warn`. */
  conflicts?: 'off' | 'warn' | 'deny';
  /** What is started for each new item that needs a person. */
  notify?: { command: string[] };
  land?: Partial<LandSettings>;
  worktrees?: WorktreeSettings;
  identity: { trustNames: boolean; unidentified?: string };
  claims: { defaultMinutes: number; maxMinutes: number; renewWindowMinutes: number };
  tools: { undeclared: 'off' | 'warn' | 'deny' };
  review: ReviewSettings;
  /** The folder of agent definitions that was read, relative to the root. */
  agentDefinitions?: string;
  decisions: { directory?: string };
  store: { dir?: string; postgres?: boolean; project?: string };
  /** The remotes known at compile time. Commits that they hold are trusted. */
  remotes: string[];
}

/** An agent as the rules see it: its record and the config's entry together, with its role's domains. */
export interface Agent {
  id: string;
  role: string;
  domains: string[];
  capabilities: string[];
  /** `work` made it. */
  isWorker?: boolean;
}

/** A validated config file. Every key may be absent. */
export interface Config {
  roles?: Record<string, Partial<Role> | undefined>;
  agents?: Record<string, Partial<DeclaredAgent> | undefined>;
  open?: string[];
  protected?: string[];
  protectedBranches?: string[];
  base?: string;
  conflicts?: Policy['conflicts'];
  notify?: Policy['notify'];
  land?: Policy['land'];
  worktrees?: Policy['worktrees'];
  agentDefinitions?: string;
  identity?: Partial<Policy['identity']>;
  claims?: Partial<Policy['claims']>;
  tools?: Partial<Policy['tools']>;
  review?: ReviewSettings;
  decisions?: Policy['decisions'];
  store?: Policy['store'];
}

/** What is known besides the config. */
export interface Surroundings {
  /** Roles read from agent definitions, and their folder. */
  definitions?: { folder: string; roles: Record<string, Partial<Role>> };
  remotes: string[];
}

export interface AgentDefinition {
  id: string;
  /** Relative to the root. */
  file: string;
  tools: string[];
  tasks: string[];
  checklists: string[];
  permitted: string[];
  /** Operations that no other agent may run. */
  exclusive: string[];
  blocked: string[];
  /** Set when CodeRabbit is enabled. `path` is where the definition expects its program. */
  coderabbit?: { path?: string };
  review?: ReviewSettings;
}

/** Refused to every role that does not `grant` them. */
export const RESERVED_OPERATIONS = ['git push', 'gh pr create', 'gh pr merge', 'gh release create'];

const BUILT_IN_ROLES: Record<string, Partial<Role>> = {
  dev: {},
  qa: {},
  architect: {},
  devops: { grant: RESERVED_OPERATIONS },
};

/** A role that the config has since dropped gives no rights. */
export function roleOf(policy: Policy, role: string): Role {
  return entry(policy.roles, role) ?? { domains: [], grant: [], block: [], tools: [] };
}

export function composeAgent(policy: Policy, id: string, record?: AgentRecord): Agent {
  const declared = entry(policy.agents, id);
  const role = record?.role ?? declared?.role ?? (entry(policy.roles, id) ? id : 'dev');
  return {
    id,
    role,
    domains: [...new Set([...roleOf(policy, role).domains, ...(declared?.domains ?? []), ...(record?.domains ?? [])])],
    capabilities: [...new Set([...(declared?.capabilities ?? []), ...(record?.capabilities ?? [])])],
    ...(record?.isWorker && { isWorker: true }),
  };
}

/** Every agent, by id. */
export function team(policy: Policy, registry: Registry): Agent[] {
  const records = new Map(registry.agents.map((record) => [record.id, record]));
  const created = registry.agents.filter((record) => !record.declared).map((record) => record.id);
  return [...new Set([...Object.keys(policy.agents), ...created])]
    .sort()
    .map((id) => composeAgent(policy, id, records.get(id)));
}

/** `-fd` is `-f` and `-d`. */
export function splitFlags(word: string): string[] {
  return /^-[a-z]{2,}$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];
}

/** `git reset --hard` matches `git reset -q --hard main`: the command's name leads, and the rest comes in any order. */
export function matchesOperation(pattern: string, words: readonly string[]): boolean {
  const wanted = pattern.split(' ').flatMap(splitFlags);
  const leading = wanted.slice(0, wanted[0] === 'gh' ? 3 : 2).filter((word) => !word.startsWith('-')).length;
  return wanted.every((word, at) => (at < leading ? words[at] === word : words.includes(word, leading)));
}

/** A later layer replaces each key that it sets. A `grant` also lifts an earlier layer's `block` of the same words. */
function overlay(role: Role, layer: Partial<Role> = {}): Role {
  const review = role.review && layer.review && { ...role.review, ...layer.review };
  if (review) review.behavior = { ...role.review?.behavior, ...layer.review?.behavior };
  const block = layer.block ?? role.block.filter((operation) => !layer.grant?.includes(operation));
  return { ...role, ...layer, block, ...(review && { review }) };
}

function mapValues<From, To>(table: Record<string, From>, map: (value: From, key: string) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(table).map(([key, value]) => [key, map(value, key)]));
}

/** Throws a usage failure that names the key, for what a schema cannot see. */
export function compilePolicy(config: Config, { definitions, remotes }: Surroundings): Policy {
  const layers = [BUILT_IN_ROLES, definitions?.roles ?? {}, config.roles ?? {}];
  const roles = mapValues(Object.assign({}, ...layers), (_, name) =>
    layers.map((layer) => entry(layer, name)).reduce<Role>(overlay, { domains: [], grant: [], block: [], tools: [] }),
  );
  const agents = mapValues(config.agents ?? {}, (agent, id) => {
    if (agent?.role && !entry(roles, agent.role)) {
      throw usage(
        `\`agents.${id}.role\`: there is no role \`${agent.role}\`; there are ${Object.keys(roles).join(', ')}`,
      );
    }
    return { domains: [], capabilities: [], ...agent };
  });
  checkLimit('agents', Object.keys(agents).length, '`agents`');

  const maxMinutes = config.claims?.maxMinutes ?? 480;
  const claims = { defaultMinutes: Math.min(30, maxMinutes), maxMinutes, renewWindowMinutes: 5, ...config.claims };
  if (claims.defaultMinutes > maxMinutes) throw usage('`claims.defaultMinutes`: it is more than `claims.maxMinutes`');

  return {
    roles,
    agents,
    open: config.open ?? [],
    protected: config.protected ?? [],
    protectedBranches: config.protectedBranches ?? ['main', 'master'],
    base: config.base,
    conflicts: config.conflicts,
    notify: config.notify,
    land: config.land,
    worktrees: config.worktrees,
    identity: { trustNames: false, ...config.identity },
    claims,
    tools: { undeclared: 'warn', ...config.tools },
    review: config.review ?? {},
    agentDefinitions: definitions?.folder,
    decisions: config.decisions ?? {},
    store: config.store ?? {},
    remotes,
  };
}

export const DEFAULT_POLICY = compilePolicy({}, { remotes: [] });

function isReserved(operation: string): boolean {
  return RESERVED_OPERATIONS.some((reserved) => matchesOperation(reserved, operation.split(' ')));
}

/** Turns definitions into roles. Each has only the keys that its definition sets, so a built-in role keeps the rest. */
export function definedRoles(definitions: AgentDefinition[]): Record<string, Partial<Role>> {
  // Other roles are refused a reserved operation anyway.
  const toBlock = definitions.flatMap(({ exclusive }) => exclusive).filter((operation) => !isReserved(operation));
  return Object.fromEntries(
    definitions.map(({ id, tools, permitted, exclusive, blocked, review }) => {
      const grant = [...new Set([...exclusive, ...permitted])].filter(isReserved);
      const block = [...new Set([...blocked, ...toBlock.filter((operation) => !exclusive.includes(operation))])];
      return [
        id,
        { tools, ...(grant.length > 0 && { grant }), ...(block.length > 0 && { block }), ...(review && { review }) },
      ];
    }),
  );
}
