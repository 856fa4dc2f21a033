// docs/work.md: "A task's work" and "Whose commits". docs/land.md: "The queue", "Returns" and "The checkout".
import { test } from 'uvu';
import { carriedViolations, fateOf, judgeBorrowed, parentText, revertedFor } from '../../src/branches/carried-rules.js';
import { isCancelledWork } from '../../src/branches/ownership-rules.js';
import {
  breakageFault,
  carriedFault,
  conflictFault,
  isSettledByApproval,
  returnMessage,
  unguardedFault,
  unreadableFault,
} from '../../src/delivery/message-rules.js';
import { flakeText, recentFlakes } from '../../src/delivery/search-rules.js';
import { generatedBy, landSettings } from '../../src/policy/land-settings.js';
import { handoffNamed, isOnItsWay, latestHandoffs, withoutOldest } from '../../src/records/handoffs.js';
import { buildsSources, copiedPackages } from '../../src/toolchain/setup-rules.js';
import { at, commandOf, commitId, DAY, NOW, numbered, SHELL, task } from './facts.js';
import { having, pairs, table, usageError } from './table.js';

const event = (name, minutes, more) => ({ event: name, at: at(minutes), handoffId: 'h1', ...more });
const HANDED_OFF = event('handed-off', -30, { branch: 'paging', commit: 'c' });
const STORED = { id: 'h1', taskId: 'T1', branch: 'paging', agentId: 'ann', commit: 'c' };

table(
  "a handoff's stage is its task's",
  (stage, history) => latestHandoffs([STORED], [task('T1', { stage, history })])[0],
  [
    ['in the queue', 'handed-off', [HANDED_OFF], having({ stage: 'handed-off', since: at(-30), returns: 0 })],
    ['held', 'held', [HANDED_OFF, event('held', -5, { summary: 'why' })], having({ held: 'why', since: at(-5) })],
    [
      'returned twice',
      'returned',
      [HANDED_OFF, event('returned', -9), event('returned', -5)],
      having({ returns: 2, returned: event('returned', -5) }),
    ],
    [
      'with returns from before an earlier landing',
      'handed-off',
      [event('returned', -50), event('landed', -40, { handoffId: 'h0' }), HANDED_OFF],
      having({ returns: 0 }),
    ],
    ['withdrawn', 'working', [HANDED_OFF, event('withdrawn', -5)], undefined],
    ['replaced', 'handed-off', [HANDED_OFF, { ...HANDED_OFF, handoffId: 'h2' }], undefined],
  ],
);

table(
  'a handoff is expected in the base',
  (stage, days, pullRequest) => isOnItsWay({ stage, since: at(-days * DAY), pullRequest }, NOW),
  [
    ['in a pull request, however long ago', 'shipped', 99, 'https://github.com/team/shop/pull/1', true],
    ['returned, however long ago', 'returned', 99, true],
    ['shipped 14 days ago', 'shipped', 14, true],
    ['shipped 15 days ago', 'shipped', 15, false],
    ['landed', 'landed', 0, false],
  ],
);

const HANDOFFS = [
  { id: 'h1', branch: 'paging', agentId: 'ann', stage: 'held' },
  { id: 'h2', branch: 'paging', agentId: 'ann', stage: 'landed' },
  { id: 'h3', branch: 'fix', agentId: 'ann', stage: 'handed-off' },
  { id: 'h4', branch: 'fix', stage: 'returned' },
  { id: 'h5', branch: 'old', agentId: 'ann', stage: 'shipped' },
];
pairs('the handoff that is named', (name) => handoffNamed(HANDOFFS, name).id, [
  ['paging', 'h1'],
  ['old', 'h5'],
  ['ann:fix', 'h3'],
  ['person:fix', 'h4'],
  ['fix', usageError(/several handoffs/)],
  ['other', usageError(/was not handed off/)],
]);

table(
  'the first handoffs that are kept',
  (ended) =>
    withoutOldest([{ id: 'open' }, ...numbered(ended, (id) => ({ id, endedAt: at(0) }))])
      .slice(0, 2)
      .map(({ id }) => id),
  [
    ['with 100 ended', 100, ['open', 1]],
    ['with 102 ended', 102, ['open', 3]],
  ],
);

// A branch builds on the commit `c` of T1. The tip `same` has that commit, `rebased` a copy, and `amended` neither.
const BORROWED = { commit: 'c', branch: 'paging', taskId: 'T1' };
const factsOf = ({ tip, parent, ...more }) => ({
  tasks: [task('T1', { stage: 'working', ...parent })],
  open: [],
  hasLanded: () => false,
  isReverted: () => false,
  reaches: (from) => from === 'same',
  hasCopy: (from) => from === 'rebased',
  tipOf: () => tip,
  isShared: false,
  ...more,
});
const queued = (commit) => ({ ...STORED, commit });
const withdrawn = (minutes) => ({ tip: 'same', parent: { history: [event('withdrawn', minutes)] } });
const landed = { hasLanded: () => true };

table('a commit that was borrowed ten minutes ago', (facts) => fateOf(BORROWED, at(-10), factsOf(facts)), [
  ['has landed', landed, 'landed'],
  ['has landed and was reverted', { ...landed, isReverted: () => true }, 'reverted'],
  ["is a cancelled task's", { tip: 'same', parent: { status: 'cancelled' } }, 'cancelled'],
  ['is in the queue', { open: [queued('same')] }, { handoff: queued('same') }],
  ['is in the queue, rebased', { open: [queued('rebased')] }, { handoff: queued('rebased'), asCopy: true }],
  ['is in the queue, amended', { open: [queued('amended')], isShared: true }, 'rewritten'],
  ['is still on its branch', { tip: 'same' }, {}],
  ['was rebased there', { tip: 'rebased' }, { asCopy: true }],
  ['was amended there', { tip: 'amended' }, 'rewritten'],
  ['was withdrawn since', withdrawn(-5), 'withdrawn'],
  ['was withdrawn before', withdrawn(-15), {}],
  ['has lost its branch', {}, 'rewritten'],
  ["may be on another clone's branch", { isShared: true }, {}],
]);

const PARENT = { branch: 'paging', taskId: 'T1' };
table(
  'two commits of one piece of work',
  (facts) => judgeBorrowed([BORROWED, { ...BORROWED, commit: 'd' }], at(-10), factsOf(facts)),
  [
    ['are waited for as one', { tip: 'same' }, { stale: [], parents: [PARENT] }],
    ['are out of date as one', { tip: 'amended' }, { stale: [{ ...PARENT, cause: 'rewritten' }], parents: [] }],
    ['no longer count once they have landed', landed, { stale: [], parents: [] }],
  ],
);

table('a handoff waits for work that', (handoff) => parentText({ ...PARENT, handoff }), [
  ['is not handed off', undefined, /has to be handed off and land first$/],
  ['is in the queue', { stage: 'handed-off' }, /which has to land first$/],
  ['is shipped', { stage: 'shipped' }, /not merged yet$/],
]);

const REVERTED = task('T1', { history: [HANDED_OFF, event('landed', -20), event('reverted', -10)] });
table('the revert of T1 bears on', (work, borrowed) => revertedFor(work, borrowed, [REVERTED]).length === 1, [
  ['its own task', { branch: 'again', taskId: 'T1' }, [], true],
  ['its branch', { branch: 'paging', taskId: 'T2' }, [], true],
  ['work that was stacked on it', { branch: 'other', taskId: 'T2' }, [BORROWED], true],
  ['no other work', { branch: 'other', taskId: 'T2' }, [], false],
]);

const CANCELLED = task('T1', {
  branch: 'paging',
  status: 'cancelled',
  history: [event('cancelled', -5, { commit: 'c' })],
});
table("a branch holds only a cancelled task's work", (tasks, head) => isCancelledWork(tasks, 'paging', head), [
  ['at the tip that was cancelled', [CANCELLED], 'c', true],
  ['not after a further commit', [CANCELLED], 'd', false],
  ['not while another task uses it', [CANCELLED, task('T2', { branch: 'paging' })], 'c', false],
]);

const carried = (found) =>
  carriedViolations({ foreign: [], stale: [], ...found }, { base: 'origin/main', shell: SHELL, describe: (id) => id });
const foreign = (...causes) => ({ foreign: causes.map((cause) => ({ commit: 'c', cause, taskId: 'T1' })) });
const stale = (cause, redo) => ({ stale: [{ ...PARENT, cause, redo }] });

table('a handoff that carries', (found) => carried(found).map(({ rule, remedy }) => [rule, commandOf(remedy)]), [
  ['only its own commits', {}, []],
  ["a person's commit", foreign('unpublished'), [['foreign-commit', 'comunicate sync']]],
  ['one that was forced out of the base', foreign('purged'), [['foreign-commit', 'comunicate sync']]],
  ['amended work', stale('rewritten'), [['built-on-withdrawn', 'comunicate sync']]],
  ['withdrawn work', stale('withdrawn'), [['built-on-withdrawn', 'comunicate sync --on origin/main']]],
  ['its own reverted work', stale('reverted', 'redo'), [['built-on-withdrawn', 'redo']]],
]);

const PAGING = { id: commitId('a'), author: 'Ann', landed: { branch: 'paging', agentId: 'ann' } };
const DIRECT = { id: commitId('b'), author: 'Bo' };
const FAILED = { reason: 'checks-failed', summary: 'the check `tests` failed', command: ['npm', 'test'] };
const SECRET = { reason: 'review-failed', summary: 'it has a secret', hasSecret: true };

table('a return', (fault) => ({ ...fault, steps: fault.steps.map(commandOf) }), [
  [
    'for a conflict with landed work',
    conflictFault('main', ['a.ts'], [PAGING], SHELL),
    having({
      reason: 'merge-conflict',
      summary: 'conflicts with `paging` of ann in a.ts',
      with: ['paging'],
      steps: ['comunicate sync'],
    }),
  ],
  [
    'for one with a direct commit',
    conflictFault('main', ['a.ts'], [DIRECT], SHELL),
    having({ reason: 'merge-conflict', summary: /b{12} of Bo/, with: ['main'] }),
  ],
  [
    'for one with no known commit',
    conflictFault('main', ['a.ts'], [], SHELL),
    having({ reason: 'merge-conflict', summary: 'conflicts with `main` in a.ts', with: ['main'] }),
  ],
  [
    'for a failed check',
    breakageFault('main', FAILED, [], SHELL),
    having({ reason: 'checks-failed', with: undefined, steps: ['comunicate sync', 'npm test'] }),
  ],
  [
    'for a pair that fails together',
    breakageFault('main', FAILED, [PAGING, DIRECT], SHELL),
    having({ reason: 'checks-failed', summary: /passes alone, and collides with one of /, with: ['paging', 'main'] }),
  ],
  [
    'for a secret',
    breakageFault('main', SECRET, [], SHELL),
    having({ reason: 'review-failed', steps: ['comunicate sync --squash', 'comunicate review --committed'] }),
  ],
  [
    'for commits made around the hooks',
    unguardedFault([commitId('a')], SHELL),
    having({ reason: 'unguarded-commit', summary: /: a{12}$/ }),
  ],
  [
    'for foreign commits',
    carriedFault(carried(foreign('cancelled', 'purged')), []),
    having({
      reason: 'foreign-commit',
      summary: /T1, which was cancelled, and 1 more like it$/,
      steps: ['comunicate sync'],
    }),
  ],
  ['for a missing commit', unreadableFault('it is missing'), having({ reason: 'unreadable-handoff', steps: [] })],
]);

pairs('`approve` is enough after', (reason) => isSettledByApproval({ reason }), [
  ['unguarded-commit', true],
  ['foreign-commit', true],
  ['built-on-withdrawn', false],
  ['checks-failed', false],
]);

const FAULT = { ...FAILED, output: ['1 failed'], log: '/logs/1', steps: ['npm test'] };
table("the author's message", (returns) => returnMessage(STORED, FAULT, returns, SHELL), [
  [
    'has the rule, the output and the log',
    1,
    /^Branch paging was returned \[checks-failed\].*\n\| 1 failed\n.*\/logs\/1\n/,
  ],
  ['ends with the commands to go on', 2, /\n {2}git switch paging\n {2}npm test\n {2}comunicate handoff .*$/],
  ['says at the third return that a person was called', 3, /a person has been told\.$/],
]);

const flake = (summary, days) => event('flaked', -days * DAY, { summary });
table(
  'flakes',
  (history) =>
    recentFlakes([task('T1', { history })], NOW)
      .map(({ summary, times }) => flakeText(summary, times))
      .join('\n'),
  [
    [
      'are counted, the most frequent first',
      [flake('lint', 1), flake('e2e', 2), flake('e2e', 6)],
      /^e2e.* 2 times .*\nlint.* 1 time /,
    ],
    ['count for a week', [flake('lint', 7), HANDED_OFF], ''],
  ],
);

pairs('the settings of `land`', landSettings, [
  [{}, having({ checks: [], method: 'merge', timeoutMinutes: 30 })],
  [{ land: { method: 'squash' } }, having({ method: 'squash', timeoutMinutes: 30 })],
]);

pairs('is generated', generatedBy([{ paths: ['go.sum'] }, { paths: ['gen/*.ts'] }], false), [
  ['go.sum', true],
  ['gen/api.ts', true],
  ['go.mod', false],
]);

const tree = (files) => ({ paths: new Set(Object.keys(files)), read: (path) => files[path] });
table('the local packages that a setup copies', (files, command) => copiedPackages(tree(files), [command.split(' ')]), [
  ['a `file:` dependency', { 'web/package.json': '{"dependencies":{"a":"file:../lib"}}' }, 'npm ci', ['lib']],
  ['none outside the repository', { 'package.json': '{"dependencies":{"a":"file:../lib"}}' }, 'npm ci', []],
  [
    "uv's directory, but no editable one",
    { 'uv.lock': 'source = { directory = "lib" }\nsource = { editable = "app" }' },
    'uv sync',
    ['lib'],
  ],
  ["Poetry's directory", { 'poetry.lock': 'type = "directory"\nurl = "lib"' }, 'poetry install', ['lib']],
  ['a path among the requirements', { 'requirements.txt': 'flask\n./lib[all]\n-e ./app' }, 'make', ['lib']],
  ['the project itself', {}, 'pip install .', ['.']],
  ['not if it is editable', {}, 'pip install -e .', []],
]);

table(
  'a setup builds from the sources',
  (scripts, command, made) =>
    buildsSources(tree({ 'package.json': JSON.stringify({ scripts }) }), [command.split(' ')], made),
  [
    ['not if it only installs', { build: 'tsc' }, 'npm ci', ['node_modules'], false],
    ['if it leaves build output', {}, 'make', ['dist'], true],
    ['if it runs an install script', { prepare: 'tsc' }, 'npm ci', ['node_modules'], true],
    ['not if scripts are off', { prepare: 'tsc' }, 'npm ci --ignore-scripts', ['node_modules'], false],
    ['not if the script only installs hooks', { prepare: 'husky' }, 'npm ci', ['node_modules'], false],
    ['if that script goes on to build', { prepare: 'husky && tsc' }, 'npm ci', ['node_modules'], true],
  ],
);

test.run();
