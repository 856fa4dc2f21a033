// The facts that the pure rules take, with defaults so that a row gives only what it is about.

import { compilePolicy } from '../../src/policy/policy-rules.js';
import { ClaimIndex } from '../../src/records/claims.js';

export const NOW = Date.UTC(2030, 0);
export const DAY = 24 * 60;
/** The time this many minutes from `NOW`. */
export const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();
export const SHELL = { program: 'comunicate', folder: '' };

/** A commit's full id, and the short form that messages give. */
export const commitId = (digit) => digit.repeat(40);
export const shortId = (digit) => digit.repeat(12);
export const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

export const policyOf = (config = {}) => compilePolicy(config, { remotes: [] });

export const agent = (id, role = 'dev', domains = []) => ({ kind: 'agent', agent: { id, role, domains } });
export const FRONTEND = agent('frontend', 'dev', ['web']);
export const BACKEND = agent('backend', 'dev', ['api']);
export const DEVOPS = agent('ops', 'devops');
export const PERSON = { kind: 'person' };
export const UNIDENTIFIED = { kind: 'unidentified', source: 'CODEX_THREAD_ID', teamExists: true };
export const BAD_TOKEN = { kind: 'invalid-token' };
export const REVIEWER = { kind: 'review-child' };

export const claim = (agentId, path, minutesLeft = 12) => ({ agentId, path, reason: '', expiresAt: at(minutesLeft) });

export const editFacts = ({ config, claims = [], ignoreCase = false, ...more } = {}) => ({
  policy: policyOf(config),
  claims: new ClaimIndex(claims, ignoreCase),
  lastSeen: () => undefined,
  ignoreCase,
  now: NOW,
  shell: SHELL,
  ...more,
});

export const task = (id, fields) => ({
  id,
  title: 'Page the list',
  description: '',
  status: 'open',
  dependencies: [],
  history: [],
  createdBy: '(person)',
  createdAt: at(-60),
  updatedAt: at(-60),
  ...fields,
});

export const rulesOf = (violations) => violations.map(({ rule }) => rule);
/** A remedy without its `#` comment. */
export const commandOf = (line) => line.split('  # ')[0];
