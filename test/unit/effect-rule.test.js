// docs/clients.md: "Shell commands", "Gemini CLI" and "Declared tools".
import { test } from 'uvu';
import { judgeCommand, judgeEffects } from '../../src/gates/effect-rules.js';
import { isKnown, UNKNOWN } from '../../src/gates/effects.js';
import { toolPrograms, toolRule } from '../../src/team/role-rules.js';
import {
  agent,
  BAD_TOKEN,
  DEVOPS,
  FRONTEND,
  PERSON,
  policyOf,
  REVIEWER,
  rulesOf,
  SHELL,
  UNIDENTIFIED,
} from './facts.js';
import { having, pairs, table } from './table.js';

const roles = {
  careful: { grant: ['git push', 'gh pr create', 'gh pr merge', 'gh release create'], block: ['git reset --hard'] },
  pusher: { grant: ['git push'] },
};
const POLICY = policyOf({ roles });

/** This repository is `/repo`, with its hooks in `/repo/hooks`. `/other` is an unrelated one. */
const judge = (actor, effects, facts) =>
  judgeEffects(actor, [effects].flat(), {
    policy: POLICY,
    shell: SHELL,
    holdsAdminToken: false,
    fileViolations: [],
    isUnrelated: (folder) => folder === '/other',
    isThisRepository: (folder) => folder !== '/other',
    isHooksFolder: ({ hooksPath }) => hooksPath === '/repo/hooks',
    ...facts,
  });
const rulesFor = (...args) => rulesOf(judge(...args).violations);

const run = (line, more) => ({ kind: 'run', words: line.split(' '), ...more });
const git = (subcommand, more) => ({ kind: 'hooked', subcommand, folder: '/repo', typed: [subcommand], ...more });
const noVerify = (more) => ({ kind: 'bypass', how: '`--no-verify`', ...more });
const named = (name, more) => ({ kind: 'identity', how: 'setting COMUNICATE_AGENT', name, ...more });
const UNREADABLE = { kind: 'unreadable', why: 'the verb is a variable' };
const WRITE = { kind: 'write', path: 'web/a.ts' };
const admin = { holdsAdminToken: true };

table('a command', rulesFor, [
  ['that is ordinary', FRONTEND, run('npm test'), []],
  ['that pushes', FRONTEND, run('git push'), ['push-not-allowed']],
  ['that pushes from another repository', FRONTEND, run('git push', { folder: '/other' }), ['push-not-allowed']],
  ['that pushes with the grant', DEVOPS, run('git push'), []],
  ['that pushes twice is refused once', FRONTEND, [run('git push a'), run('git push b')], ['push-not-allowed']],
  ['with two faults', FRONTEND, [run('gh pr merge'), noVerify()], ['operation-not-allowed', 'hook-bypass']],
  ['that cannot be read', FRONTEND, UNREADABLE, ['operation-not-allowed']],
  ['the same, from a role that may run everything', DEVOPS, UNREADABLE, []],
  ['the same, from a role with one grant', agent('p', 'pusher'), UNREADABLE, ['operation-not-allowed']],
  ['the same, with all grants and a block', agent('c', 'careful'), UNREADABLE, ['operation-not-allowed']],
  ['the same, with no identity', UNIDENTIFIED, UNREADABLE, ['operation-not-allowed']],
  ['that claims', FRONTEND, { kind: 'claim', paths: ['a'] }, []],
]);

table('getting around the hooks', rulesFor, [
  ['as dev', FRONTEND, noVerify(), ['hook-bypass']],
  ['as devops', DEVOPS, noVerify({ folder: '/repo' }), ['hook-bypass']],
  ['in an unrelated repository', FRONTEND, noVerify({ folder: '/other' }), []],
  ['by an admin command', FRONTEND, noVerify({ admin: true }), ['hook-bypass']],
  ['by an admin command, with the admin token', FRONTEND, noVerify({ admin: true }), admin, []],
  ['in another way, with the admin token', FRONTEND, noVerify(), admin, ['hook-bypass']],
  ['by another hooks folder', FRONTEND, git('commit', { hooksPath: '/tmp' }), ['hook-bypass']],
  ['by an empty one', FRONTEND, git('commit', { hooksPath: '' }), ['hook-bypass']],
  ['not by naming the real one', FRONTEND, git('commit', { hooksPath: '/repo/hooks' }), []],
  ["not by another repository's", FRONTEND, git('commit', { hooksPath: '/tmp', folder: '/other' }), []],
]);

table('changing identity', rulesFor, [
  ["to another agent's name", FRONTEND, named('backend'), ['hook-bypass']],
  ['by unsetting something', FRONTEND, named(undefined), ['hook-bypass']],
  ['from none to a name', UNIDENTIFIED, named('frontend'), ['hook-bypass']],
  ['to its own name', FRONTEND, named('frontend'), []],
  ['to its own role, as AIOX does', DEVOPS, named('devops'), []],
  ['in an unrelated repository', FRONTEND, named('backend', { folder: '/other' }), []],
]);

const unclaimed = { fileViolations: [{ rule: 'unclaimed-file', path: 'api/a.ts', reason: 'not claimed' }] };
table('commits and edits', rulesFor, [
  ['a commit by an agent', FRONTEND, git('commit'), []],
  ['a commit with no identity', UNIDENTIFIED, git('commit'), ['unidentified-agent']],
  ['the same before there is a team', { ...UNIDENTIFIED, teamExists: false }, git('commit'), []],
  ['the same in another repository', UNIDENTIFIED, git('commit', { folder: '/other' }), []],
  ['a commit by a fixer', REVIEWER, git('commit'), ['operation-not-allowed']],
  ['an edit by a fixer', REVIEWER, WRITE, []],
  ['an edit with no identity', UNIDENTIFIED, WRITE, []],
  ['an edit with an unknown token', BAD_TOKEN, WRITE, ['invalid-token']],
  ['scratch output with an unknown token', BAD_TOKEN, { ...WRITE, incidental: true }, []],
  ['an edit that the edit rule refuses', FRONTEND, WRITE, unclaimed, ['unclaimed-file']],
]);

const hooksOff = { withHooksOn: ({ typed }) => `git -c include.path=on ${typed.join(' ')}` };
table("in a client that turns git's hooks off", (actor, effects) => rulesFor(actor, effects, hooksOff), [
  ['a plain commit', FRONTEND, git('commit'), ['hook-bypass']],
  ['a commit that turns them on', FRONTEND, git('commit', { hooksPath: '/repo/hooks' }), []],
  ['a commit in another repository', FRONTEND, git('commit', { folder: '/other' }), []],
  ['a push with the grant', DEVOPS, [run('git push'), git('push')], ['hook-bypass']],
  ['a push that is refused anyway', FRONTEND, [run('git push'), git('push')], ['push-not-allowed']],
]);

table('the refusal of a tool call', (...args) => judge(FRONTEND, ...args).violations[0], [
  [
    'gives the command with the hooks on',
    git('merge'),
    hooksOff,
    having({ rule: 'hook-bypass', remedy: 'git -c include.path=on merge' }),
  ],
  ['names the bypass', noVerify(), having({ rule: 'hook-bypass', reason: /^`--no-verify` would get around/ })],
  ['says why it cannot read', UNREADABLE, having({ rule: 'operation-not-allowed', reason: /is a variable$/ })],
]);

table('a shim judges only operations', (effect) => judgeCommand(FRONTEND, effect, POLICY, SHELL)?.rule, [
  ['a release', run('gh release create'), 'operation-not-allowed'],
  ['a bypass', noVerify(), undefined],
]);

const toolPolicy = (undeclared) =>
  policyOf({
    roles: { dev: { tools: ['Context7'] }, qa: { tools: ['browser', 'context7', 'github-cli', 'docker-gateway'] } },
    ...(undeclared && { tools: { undeclared } }),
  });

table('a tool, where `qa` declares four', (actor, name) => toolRule(actor, toolPolicy(), SHELL)(name)?.rule, [
  ['only another role declares it', FRONTEND, 'browser', 'undeclared-tool'],
  ['`browser` covers Playwright', FRONTEND, 'playwright', 'undeclared-tool'],
  ['`github-cli` covers gh', FRONTEND, 'gh', 'undeclared-tool'],
  ['`docker-gateway` covers docker', FRONTEND, 'docker', 'undeclared-tool'],
  ['case, `mcp` and `server` are ignored', FRONTEND, 'GitHub_MCP-server', 'undeclared-tool'],
  ['its own role declares it too', FRONTEND, 'context7', undefined],
  ['nobody declares it', FRONTEND, 'npm', undefined],
  ['a grant declares gh', DEVOPS, 'gh', undefined],
  ['a person has no role', PERSON, 'browser', undefined],
]);

const BROWSER = { kind: 'tool', name: 'puppeteer' };
table(
  '`tools.undeclared`',
  (setting, effects) => {
    const { violations, warnings } = judge(FRONTEND, effects, { policy: toolPolicy(setting) });
    return { refused: rulesOf(violations), warned: rulesOf(warnings) };
  },
  [
    ['warns by default', undefined, BROWSER, { refused: [], warned: ['undeclared-tool'] }],
    ['is off', 'off', BROWSER, { refused: [], warned: [] }],
    ['denies, once for each tool', 'deny', [BROWSER, BROWSER], { refused: ['undeclared-tool'], warned: [] }],
    ['denies a program', 'deny', run('docker ps'), { refused: ['undeclared-tool'], warned: [] }],
    ['passes a request that uses no program', 'deny', run('gh pr view', { remote: true }), { refused: [], warned: [] }],
  ],
);

pairs('the programs that supply a tool', toolPrograms, [
  ['github-cli', ['github-cli', 'github', 'gh']],
  ['git', ['git']],
]);

table('a word is known', isKnown, [
  ['plain text', 'main', true],
  ['a variable within it', `refs/${UNKNOWN}`, false],
  ['no word', undefined, false],
]);

test.run();
