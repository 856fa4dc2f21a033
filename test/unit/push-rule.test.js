// docs/rules.md: "Rule ids". docs/configuration.md: `grant`, `block` and `protectedBranches`.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { judgePush } from '../../src/gates/push-rules.js';
import { judgeOperation, judgePusher } from '../../src/team/role-rules.js';
import {
  agent,
  BAD_TOKEN,
  commitId,
  DEVOPS,
  FRONTEND,
  numbered,
  PERSON,
  policyOf,
  REVIEWER,
  rulesOf,
  SHELL,
  UNIDENTIFIED,
} from './facts.js';
import { having, table } from './table.js';

const roles = {
  forker: { grant: ['git push fork'] },
  careful: { grant: ['git push'], block: ['git push --force', 'git push --delete', 'git push --tags'] },
  gentle: { block: ['git reset --hard', 'git clean -fd'] },
  muted: { grant: ['git push fork'], block: ['git push'] },
};
const POLICY = policyOf({ roles });
const [FORKER, CAREFUL, GENTLE, MUTED] = Object.keys(roles).map((role) => agent(role, role));

const branch = (name, kind = 'fast-forward') => ({ ref: `refs/heads/${name}`, kind });
const tag = (name, kind = 'create') => ({ ref: `refs/tags/${name}`, kind });
const untrusted = (...paths) => ({ untrusted: () => [{ id: commitId('a'), paths: () => paths }] });
const judge = (actor, updates, { policy = POLICY, ...push } = {}) =>
  judgePush(
    actor,
    { remote: 'origin', updates, mainBranches: () => ['trunk'], untrusted: () => [], ...push },
    policy,
    SHELL,
  );
const rulesFor = (...args) => rulesOf(judge(...args));

table('who may push', rulesFor, [
  ['devops', DEVOPS, [branch('main')], []],
  ['a person', PERSON, [branch('main')], []],
  ['a role without the grant', FRONTEND, [branch('topic', 'create')], ['push-not-allowed']],
  ['the same, with nothing to send', FRONTEND, [], ['push-not-allowed']],
  ['devops, with nothing to send', DEVOPS, [], []],
  ['a role that the config has dropped', agent('old', 'gone'), [branch('topic')], ['push-not-allowed']],
  ['an unidentified agent', UNIDENTIFIED, [branch('topic')], ['unidentified-agent']],
  ['the same, with no team', { ...UNIDENTIFIED, teamExists: false }, [branch('topic')], ['unidentified-agent']],
  ['an unknown token', BAD_TOKEN, [branch('topic')], ['invalid-token']],
  ['a reviewer or fixer', REVIEWER, [branch('topic')], ['push-not-allowed']],
  ['a grant of one remote, to it', FORKER, [branch('topic')], { remote: 'fork' }, []],
  ['a grant of one remote, to another', FORKER, [branch('topic')], ['push-not-allowed']],
  ['a role that blocks some pushes, plainly', CAREFUL, [branch('topic')], []],
  ['the same, forcing', CAREFUL, [branch('topic', 'force')], ['push-not-allowed']],
  ['the same, deleting', CAREFUL, [branch('topic', 'delete')], ['push-not-allowed']],
  ['the same, a tag', CAREFUL, [tag('v1')], ['push-not-allowed']],
]);

const releases = { policy: policyOf({ protectedBranches: ['release/*'] }) };
table('protected branches', rulesFor, [
  ['forcing main', DEVOPS, [branch('main', 'force')], ['protected-branch']],
  ['deleting master', DEVOPS, [branch('master', 'delete')], ['protected-branch']],
  ['creating main', DEVOPS, [branch('main', 'create')], []],
  ['forcing the base', DEVOPS, [branch('trunk', 'force')], ['protected-branch']],
  ['forcing a topic', DEVOPS, [branch('topic', 'force')], []],
  ['deleting a topic', DEVOPS, [branch('topic', 'delete')], []],
  ['forcing a tag called main', DEVOPS, [tag('main', 'force')], []],
  ['forcing a listed glob', DEVOPS, [branch('release/1', 'force')], releases, ['protected-branch']],
  ['forcing the base, though it is not listed', DEVOPS, [branch('trunk', 'force')], releases, ['protected-branch']],
  ['forcing main, where the list replaces it', DEVOPS, [branch('main', 'force')], releases, []],
  ['one bad ref among good ones', DEVOPS, [branch('topic'), branch('main', 'force')], ['protected-branch']],
  ['a person, who gets it as a warning', PERSON, [branch('main', 'force')], ['protected-branch']],
]);

table('an untrusted commit', (actor, update) => rulesFor(actor, [update], untrusted('a.ts')), [
  ['from an agent', DEVOPS, branch('topic'), ['unguarded-commit']],
  ['from a person', PERSON, branch('topic'), []],
  ['from an agent that may not push anyway', FRONTEND, branch('topic'), ['push-not-allowed']],
  ['forced onto main', DEVOPS, branch('main', 'force'), ['protected-branch', 'unguarded-commit']],
]);

table('the refusal of a push', (...args) => judge(...args)[0], [
  [
    'sends a branch to handoff',
    FRONTEND,
    [branch('topic')],
    having({ rule: 'push-not-allowed', path: 'refs/heads/topic', remedy: /^comunicate handoff .*role:devops/ }),
  ],
  [
    'sends a tag to a role that may',
    FRONTEND,
    [tag('v1')],
    having({ rule: 'push-not-allowed', remedy: /^comunicate send role:devops / }),
  ],
  [
    'names a narrower grant',
    FORKER,
    [branch('topic')],
    having({ rule: 'push-not-allowed', reason: /except as `git push fork`$/ }),
  ],
  [
    'says to rebase on a protected branch',
    DEVOPS,
    [branch('main', 'force')],
    having({ rule: 'protected-branch', remedy: /^git pull --rebase origin main / }),
  ],
  [
    'leaves its deletion to the person',
    DEVOPS,
    [branch('main', 'delete')],
    having({ rule: 'protected-branch', remedy: /^comunicate send '\(person\)' / }),
  ],
  [
    'names an untrusted commit, and ten of its files',
    DEVOPS,
    [branch('topic')],
    untrusted(...numbered(12, String)),
    having({
      rule: 'unguarded-commit',
      reason: /^commit a{12} .* 9, 10 and 2 more$/,
      remedy: /comunicate approve a{12}$/,
    }),
  ],
  [
    'says that an empty one changes no file',
    DEVOPS,
    [branch('topic')],
    untrusted(),
    having({ rule: 'unguarded-commit', reason: /no file$/ }),
  ],
]);

test('a push reads the files of only the 50 untrusted commits that a refusal lists', () => {
  const read = [];
  const commits = numbered(60, (number) => ({ id: `${number}`, paths: () => [read.push(number)] }));
  assert.equal(rulesFor(DEVOPS, [branch('topic')], { untrusted: () => commits }), Array(60).fill('unguarded-commit'));
  assert.is(read.length, 50);
});

table('who could make some push', (actor) => judgePusher(actor, POLICY, SHELL)?.rule, [
  ['devops', DEVOPS, undefined],
  ['a person', PERSON, undefined],
  ['a grant of one remote', FORKER, undefined],
  ['a grant that the role also blocks', MUTED, 'push-not-allowed'],
  ['no grant', FRONTEND, 'push-not-allowed'],
  ['no identity', UNIDENTIFIED, 'unidentified-agent'],
]);

const operation = (actor, line, policy = POLICY) => judgeOperation(actor, line.split(' '), policy, SHELL);
table('an operation', (...args) => operation(...args)?.rule, [
  ['opening a pull request without a grant', FRONTEND, 'gh pr create --fill', 'operation-not-allowed'],
  ['merging one', FRONTEND, 'gh pr merge 7', 'operation-not-allowed'],
  ['making a release', FRONTEND, 'gh release create v1', 'operation-not-allowed'],
  ['reading a pull request', FRONTEND, 'gh pr view 7', undefined],
  ['merging one as devops', DEVOPS, 'gh pr merge 7', undefined],
  ['merging one with only the grant to push', CAREFUL, 'gh pr merge 7', 'operation-not-allowed'],
  ['merging one with no identity', UNIDENTIFIED, 'gh pr merge 7', 'unidentified-agent'],
  ['anything else with no identity', UNIDENTIFIED, 'git reset --hard', undefined],
  ['a blocked command', GENTLE, 'git reset --hard', 'operation-not-allowed'],
  ['the same among other words', GENTLE, 'git reset -q main --hard', 'operation-not-allowed'],
  ['the same without the flag', GENTLE, 'git reset main', undefined],
  ['blocked flags in another order', GENTLE, 'git clean -d -x -f', 'operation-not-allowed'],
  ['only one of those flags', GENTLE, 'git clean -f', undefined],
  ['`push` as an argument', FRONTEND, 'git stash push', undefined],
]);

const askPerson = /^comunicate send '\(person\)' /;
table('a refused operation', operation, [
  [
    'goes to handoff, for a pull request',
    FRONTEND,
    'gh pr create',
    having({ rule: 'operation-not-allowed', remedy: /^comunicate handoff / }),
  ],
  [
    'goes to a role that may',
    FRONTEND,
    'gh pr merge',
    having({ rule: 'operation-not-allowed', remedy: /^comunicate send role:devops / }),
  ],
  [
    'goes to the person if no role may',
    FRONTEND,
    'git push',
    policyOf({ roles: { devops: { grant: [] } } }),
    having({ rule: 'push-not-allowed', remedy: askPerson }),
  ],
  [
    'goes to the person if it is blocked',
    GENTLE,
    'git reset --hard',
    having({ rule: 'operation-not-allowed', remedy: askPerson }),
  ],
]);

test.run();
