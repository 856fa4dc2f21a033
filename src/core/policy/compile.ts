import { usage } from '../answers/failure.js';
import { checkLimit } from '../answers/limits.js';
import type { ReviewSettings } from '../review/settings.js';
import { RESERVED_OPERATIONS } from '../rules/operations.js';
import { entry } from '../team/agents.js';
import type { DeclaredAgent, Policy, Role } from './policy.js';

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

const BUILT_IN_ROLES: Record<string, Partial<Role>> = {
  dev: {},
  qa: {},
  architect: {},
  devops: { grant: RESERVED_OPERATIONS },
};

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
