// docs/rules.md: "Who is acting". docs/clients.md: "Whose conversation it is". docs/configuration.md: `agents`.
import { test } from 'uvu';
import { team } from '../../src/policy/policy-rules.js';
import { checkAgentId } from '../../src/records/team.js';
import {
  actorName,
  agentIdOf,
  evidenceIn,
  hashToken,
  identify,
  identityViolation,
  judgeAdmin,
  runToken,
} from '../../src/team/identity-rules.js';
import { at, BAD_TOKEN, FRONTEND, NOW, PERSON, policyOf, REVIEWER, SHELL, UNIDENTIFIED } from './facts.js';
import { having, pairs, table, usageError } from './table.js';

const RUN = runToken('1'.repeat(24), 'dev', 'dev');
const ENDED_RUN = runToken('2'.repeat(24), 'dev', 'dev');
const RUN_IN_QAS_WORKTREE = runToken('3'.repeat(24), 'dev', 'qa');
const lease = (token, minutes) => ({ hash: hashToken(token), expiresAt: at(minutes) });
const REGISTRY = {
  agents: [
    {
      id: 'dev',
      tokenHash: hashToken('lasting'),
      runTokens: [lease(RUN, 1), lease(ENDED_RUN, 0), lease(RUN_IN_QAS_WORKTREE, 1)],
    },
    { id: 'qa' },
    { id: 'dropped', declared: true, tokenHash: hashToken('dropped') },
  ],
};

function who(env, { identity, atTerminal = false, ...place } = {}) {
  const evidence = { ...evidenceIn(env, atTerminal), ...place };
  const actor = identify(evidence, policyOf({ identity }), REGISTRY, NOW);
  return actorName(actor) + (actor.mismatch ? ` of ${actor.mismatch.runOf} at ${actor.mismatch.boundTo}` : '');
}
const token = (value) => ({ COMUNICATE_TOKEN: value });
const trusting = { identity: { trustNames: true } };

table('the first sign that applies', who, [
  ['none', {}, '(person)'],
  ['a reviewer, even with a token', { COMUNICATE_REVIEW_CHILD: '1', ...token('lasting') }, '(review-child)'],
  ['a token', token('lasting'), 'dev'],
  ['a token, before a binding', token('lasting'), { binding: 'qa' }, 'dev'],
  ['an unknown token, even with a binding', token('wrong'), { binding: 'qa' }, '(invalid-token)'],
  ['the token of an agent that the config has dropped', token('dropped'), '(invalid-token)'],
  ['an empty token', token(' '), '(person)'],
  ['an unexpanded token', token('${COMUNICATE_TOKEN}'), { binding: 'qa' }, 'qa'],
  ['a binding, before a trusted name', { COMUNICATE_AGENT: 'dev' }, { ...trusting, binding: 'qa' }, 'qa'],
  ['a binding to nobody', {}, { binding: 'gone' }, '(unidentified)'],
  ['a name', { COMUNICATE_AGENT: 'dev' }, '(unidentified)'],
  ['a trusted name', { COMUNICATE_AGENT: 'dev' }, trusting, 'dev'],
  ["AIOX's form of it", { AIOX_ACTIVE_AGENT: '@aiox-QA' }, trusting, 'qa'],
  ['a trusted name of nobody', { COMUNICATE_AGENT: 'gone' }, trusting, '(unidentified)'],
  ['a marker', { CODEX_THREAD_ID: 'x' }, '(unidentified)'],
  ['a marker, with `identity.unidentified`', { CODEX_THREAD_ID: 'x' }, { identity: { unidentified: 'qa' } }, 'qa'],
  ['no sign, with that setting', {}, { identity: { unidentified: 'qa' } }, '(person)'],
  ['a marker that needs its value', { AGENT: 'amp' }, '(unidentified)'],
  ['that variable with another', { AGENT: 'ssh' }, '(person)'],
  ['CLAUDECODE', { CLAUDECODE: '1' }, '(unidentified)'],
  ['CLAUDECODE at a terminal', { CLAUDECODE: '1' }, { atTerminal: true }, '(person)'],
]);

const livingAt = (binding) => ({ binding, inConversation: true });
table("a token of `dev`'s run", (value, place) => who(token(value), place), [
  ['while the run lasts', RUN, {}, 'dev'],
  ['after it', ENDED_RUN, {}, '(invalid-token)'],
  ['after it, in its own worktree', ENDED_RUN, livingAt('dev'), 'dev'],
  ["in a command that enters another's worktree", RUN, { binding: 'qa' }, 'dev'],
  ["carried to a conversation in another's", RUN, livingAt('qa'), '(invalid-token) of dev at qa'],
  ['the same after the run', ENDED_RUN, livingAt('qa'), '(invalid-token) of dev at qa'],
  ['of a run that was started there', RUN_IN_QAS_WORKTREE, livingAt('qa'), 'dev'],
  ['unlike its lasting token', 'lasting', livingAt('qa'), 'dev'],
]);

table('a caller that is no agent is refused', (actor) => identityViolation(actor, 'claim', SHELL), [
  ['a person', PERSON, having({ rule: 'unidentified-agent', remedy: /^comunicate list-agents / })],
  ['no identity', UNIDENTIFIED, having({ rule: 'unidentified-agent', reason: /CODEX_THREAD_ID\) cannot claim$/ })],
  ['an unknown token', BAD_TOKEN, having({ rule: 'invalid-token', remedy: /rotate-token/ })],
  [
    "another's run",
    { ...BAD_TOKEN, mismatch: { runOf: 'dev', boundTo: 'qa' } },
    having({ rule: 'invalid-token', remedy: /comunicate run qa --worktree/ }),
  ],
  ['a reviewer', REVIEWER, having({ rule: 'operation-not-allowed' })],
]);

table("an actor's agent id", agentIdOf, [
  ['an agent', FRONTEND, 'frontend'],
  ['a person', PERSON, undefined],
]);

table('an admin command', (evidence) => judgeAdmin(evidence, [undefined, hashToken('admin')], 'apply', SHELL)?.rule, [
  ['from a person', {}, undefined],
  ['from an agent', { token: 'lasting' }, 'admin-only'],
  ['from an agent with the admin token', { token: 'lasting', adminToken: 'admin' }, undefined],
  ['from an agent with a wrong one', { token: 'lasting', adminToken: 'wrong' }, 'admin-only'],
  ['from a reviewer with the admin token', { reviewChild: true, adminToken: 'admin' }, 'admin-only'],
  ['in a bound worktree', { binding: 'dev' }, 'admin-only'],
  ['in a bound worktree, at a terminal', { binding: 'dev', atTerminal: true }, undefined],
  ['at a terminal with a marker', { marker: 'CODEX_CI', atTerminal: true }, 'admin-only'],
]);

const roles = { qa: { domains: ['test'] } };
table('a member of the team', (agents, records) => team(policyOf({ roles, agents }), { agents: records })[0], [
  ['is a dev by default', { ann: {} }, [], having({ id: 'ann', role: 'dev' })],
  ['has the role that is named like it', { qa: {} }, [], having({ role: 'qa', domains: ['test'] })],
  ['is a dev though its id is a property of objects', {}, [{ id: 'constructor' }], having({ role: 'dev' })],
  [
    "takes `--role` over the config's",
    { ann: { role: 'qa' } },
    [{ id: 'ann', role: 'devops' }],
    having({ role: 'devops' }),
  ],
  [
    'has the domains of its role, entry and record',
    { qa: { domains: ['a'] } },
    [{ id: 'qa', domains: ['a', 'b'] }],
    having({ domains: ['test', 'a', 'b'] }),
  ],
  ['ends with its entry', {}, [{ id: 'ann', declared: true }], undefined],
  ['cannot have an unknown role', { ann: { role: 'king' } }, [], usageError(/^`agents\.ann\.role`: there is no role/)],
]);

pairs("an agent's id", checkAgentId, [
  ['back-end2', undefined],
  ['Backend', usageError(/no valid agent id/)],
  ['-a', usageError(/no valid agent id/)],
  ['(person)', usageError(/no valid agent id/)],
]);

test.run();
