// Who is acting, and who may administer.
import { timingSafeEqual } from 'node:crypto';
import { sha256 } from '../base/hash.js';
import { askPerson, askPersonRemedy, type CallerShell, remedy, type Violation } from '../base/refusal.js';
import { settingValue } from '../base/text.js';
import { CLIENTS } from '../policy/clients/index.js';
import { type Agent, type Policy, team } from '../policy/policy-rules.js';
import type { Registry } from '../records/team.js';

const RUN_RANDOM_DIGITS = 24;

export const REVIEW_CHILD_VARIABLE = 'COMUNICATE_REVIEW_CHILD';
export const NAME_VARIABLES = ['COMUNICATE_AGENT', 'AIOX_ACTIVE_AGENT'];

/** What clients set in an agent's shell, also those that we cannot connect. */
export const MARKERS = [
  ...CLIENTS.flatMap(({ markers }) => markers),
  'AI_AGENT',
  'AGENT=amp',
  'OPENCODE',
  'OPENCODE_CLIENT',
  'AUGMENT_AGENT',
  'ANTIGRAVITY_AGENT',
];

/** IDE extensions set this in people's terminals too, so it counts only when stderr is no terminal. */
export const WEAK_MARKER = 'CLAUDECODE';

/** Everything that a caller shows about who it is. */
export interface Evidence {
  reviewChild?: boolean;
  token?: string;
  adminToken?: string;
  binding?: string;
  name?: { value: string; source: string };
  marker?: string;
  /** Stdin and stderr are both a terminal. */
  atTerminal?: boolean;
  /** `binding` is that of the worktree where a conversation lives, and not of one that a command has entered. */
  inConversation?: boolean;
}

export type Actor =
  | { kind: 'agent'; agent: Agent; source: string }
  | { kind: 'unidentified'; source: string; teamExists: boolean }
  /** `mismatch`: the token is that of a run of one agent, and the conversation's worktree is another's. */
  | { kind: 'invalid-token'; mismatch?: { runOf: string; boundTo: string } }
  | { kind: 'review-child' }
  | { kind: 'person' };

/** A token has 96 random bits or more, so a fast hash with no salt is enough. */
export function hashToken(token: string): string {
  return sha256(token);
}

/** Compares a token with stored hashes, in constant time. */
export function tokenMatcher(token: string): (hash: string | undefined) => boolean {
  const given = Buffer.from(hashToken(token));
  return (hash) => {
    const stored = Buffer.from(hash ?? '');
    return stored.length === given.length && timingSafeEqual(stored, given);
  };
}

/**
 * A run's token: random digits, then a check of whose run it is and of the binding where it started. The check grants
 * nothing, and only lets us recognise the token after the run has ended.
 */
export function runToken(random: string, agentId: string, binding = ''): string {
  const digits = random.slice(0, RUN_RANDOM_DIGITS);
  return digits + hashToken([digits, agentId, binding].join(' ')).slice(0, 8);
}

function isRunToken(token: string, agentId: string, binding: string): boolean {
  return token === runToken(token, agentId, binding);
}

export function evidenceIn(env: Record<string, string | undefined>, stderrIsTerminal: boolean): Evidence {
  const nameSource = NAME_VARIABLES.find((variable) => settingValue(env[variable]));
  const marker = [...MARKERS, ...(stderrIsTerminal ? [] : [WEAK_MARKER])].find((candidate) => {
    const [variable = '', exactly] = candidate.split('=');
    return exactly ? env[variable] === exactly : env[variable];
  });
  return {
    reviewChild: Boolean(env[REVIEW_CHILD_VARIABLE]),
    token: settingValue(env.COMUNICATE_TOKEN),
    adminToken: settingValue(env.COMUNICATE_ADMIN_TOKEN),
    name: nameSource ? { value: settingValue(env[nameSource]) ?? '', source: nameSource } : undefined,
    marker,
  };
}

/** Needs no policy and no store, so a person is known for one even when those are damaged. */
export function isPerson({ reviewChild, token, binding, name, marker }: Evidence): boolean {
  return !(reviewChild || token || binding || name || marker);
}

/** AIOX writes `@dev`, `aiox-dev`, `github-devops` and `aiox-ux` for its agents. */
function agentNamed(agents: Agent[], name: string): Agent | undefined {
  const plain = name.toLowerCase().replace(/^@/, '');
  const short = plain.replace(/^(aio[xs]|github)-/, '');
  return [plain, short, short === 'ux' ? 'ux-design-expert' : short]
    .map((id) => agents.find((agent) => agent.id === id))
    .find(Boolean);
}

function tokenOwner(registry: Registry, token: string, now: number): string | undefined {
  const matches = tokenMatcher(token);
  return registry.agents.find(
    ({ tokenHash, runTokens = [] }) =>
      matches(tokenHash) || runTokens.some(({ hash, expiresAt }) => matches(hash) && Date.parse(expiresAt) > now),
  )?.id;
}

export function identify(evidence: Evidence, policy: Policy, registry: Registry, now: number): Actor {
  if (evidence.reviewChild) return { kind: 'review-child' };
  const agents = team(policy, registry);
  const as = (id: string | undefined, source: string): Actor | undefined => {
    const agent = agents.find((candidate) => candidate.id === id);
    return agent && { kind: 'agent', agent, source };
  };
  const unidentified = (source: string): Actor => ({ kind: 'unidentified', source, teamExists: agents.length > 0 });

  const { token, binding, name, marker } = evidence;
  const owner = token && tokenOwner(registry, token, now);
  if (owner) {
    const belongsToRun = (): boolean => !tokenMatcher(token)(registry.agents.find(({ id }) => id === owner)?.tokenHash);
    // A person may start a run in another agent's worktree. A client's shared server carries its token there unasked.
    if (evidence.inConversation && binding && binding !== owner && belongsToRun() && !isRunToken(token, owner, binding))
      return { kind: 'invalid-token', mismatch: { runOf: owner, boundTo: binding } };
    return as(owner, 'COMUNICATE_TOKEN') ?? { kind: 'invalid-token' };
  }
  // What a run left working in the agent's own worktree, such as a conversation sent to the background, goes on
  // under the binding.
  if (token && !(binding && isRunToken(token, binding, binding))) {
    const ended =
      binding && agents.find(({ id }) => id !== binding && [id, ''].some((at) => isRunToken(token, id, at)));
    return { kind: 'invalid-token', ...(ended && { mismatch: { runOf: ended.id, boundTo: binding } }) };
  }
  if (binding) return as(binding, 'binding') ?? unidentified(`a binding to \`${binding}\`, which is no agent`);
  if (name && policy.identity.trustNames) {
    const named = as(agentNamed(agents, name.value)?.id, name.source);
    if (named) return named;
  }
  const sign = name?.source ?? marker;
  if (!sign) return { kind: 'person' };
  return as(policy.identity.unidentified, 'identity.unidentified') ?? unidentified(sign);
}

export function agentIdOf(actor: Actor): string | undefined {
  return actor.kind === 'agent' ? actor.agent.id : undefined;
}

export function actorName(actor: Actor): string {
  return actor.kind === 'agent' ? actor.agent.id : `(${actor.kind})`;
}

/** Why a caller that is no known agent cannot do what needs one. `action` completes "cannot …". */
export function identityViolation(
  actor: Exclude<Actor, { kind: 'agent' }>,
  action: string,
  shell: CallerShell,
): Violation {
  if (actor.kind === 'invalid-token' && actor.mismatch) {
    const { runOf, boundTo } = actor.mismatch;
    return {
      rule: 'invalid-token',
      reason: `this conversation has the token of a run of \`${runOf}\`, but its worktree is bound to \`${boundTo}\`; a client's shared server keeps the token of the run that started it`,
      remedy: `# ask a person to stop that server, and to start you with: ${shell.program} run ${boundTo} --worktree -- <client>`,
    };
  }
  if (actor.kind === 'invalid-token') {
    return {
      rule: 'invalid-token',
      reason: 'the token belongs to no agent',
      remedy: remedy(shell, askPerson('My token is not valid. I am <agent>'), {
        note: `a person can make a new one: ${shell.program} rotate-token <agent>`,
      }),
    };
  }
  if (actor.kind === 'review-child') {
    return {
      rule: 'operation-not-allowed',
      reason: `a reviewer or fixer cannot ${action}`,
      remedy: 'git status  # only edit the files: the review loop does the rest',
    };
  }
  const who =
    actor.kind === 'person' ? 'a caller that is no agent' : `an unidentified agent (known by ${actor.source})`;
  return {
    rule: 'unidentified-agent',
    reason: `${who} cannot ${action}`,
    remedy: remedy(shell, actor.kind === 'person' ? 'list-agents' : askPerson('I need an identity, to <do what>'), {
      note: `an identity is a COMUNICATE_TOKEN, \`${shell.program} bind <agent>\` in this worktree, or \`${shell.program} run <agent> -- <client>\``,
    }),
  };
}

/** A binding describes the worktree, not whoever sits at a terminal in it. */
export function isPersonInCharge(evidence: Evidence): boolean {
  return isPerson(evidence.atTerminal ? { ...evidence, binding: undefined } : evidence);
}

/** `adminTokenHashes` are those that count: the one from `init`, and a server's own. */
export function judgeAdmin(
  evidence: Evidence,
  adminTokenHashes: (string | undefined)[],
  command: string,
  shell: CallerShell,
): Violation | undefined {
  if (isPersonInCharge(evidence)) return undefined;
  const { adminToken, reviewChild } = evidence;
  if (!reviewChild && adminToken && adminTokenHashes.some(tokenMatcher(adminToken))) return undefined;
  const wrongToken = adminToken && !reviewChild ? ', and the admin token given is not valid' : '';
  return {
    rule: 'admin-only',
    reason: `\`${command}\` is for a person or the holder of the admin token${wrongToken}`,
    remedy: askPersonRemedy(shell, `Please run ${command} for me: <on what, and why>`, '`whoami` shows who you act as'),
  };
}
