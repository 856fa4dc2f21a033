import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { mergeMessage, squashMessage } from '../../src/delivery/message-rules.js';
import { holdsUpRequest } from '../../src/delivery/queue-rules.js';
import { fateOf, nextStep, nextWait, toldReviews } from '../../src/delivery/request-rules.js';
import {
  checksFault,
  closingFault,
  defused,
  requestBody,
  reviewFault,
  withOurPart,
} from '../../src/delivery/request-text-rules.js';
import { hostedRepository, isSameRepository, requestAddress } from '../../src/github/address-rules.js';
import { branchRules, jobOutput, requestState, troubleOf } from '../../src/github/answer-rules.js';
import { pullRequestNeeds } from '../../src/person/pull-request-rules.js';
import { isFollowed, isOnItsWay } from '../../src/records/handoffs.js';
import { pairs, table } from './table.js';

const NOW = Date.parse('2030-01-01T00:00:00Z');
const at = (minutes) => new Date(NOW + minutes * 60_000).toISOString();
const SHELL = { program: 'comunicate' };
const URL = 'https://github.com/shop/web/pull/7';

pairs('a remote names a repository', (address) => Object.values(hostedRepository(address) ?? {}).join('/'), [
  ['https://github.com/shop/web.git', 'github.com/shop/web'],
  ['https://ann:secret@GitHub.com/shop/web/', 'github.com/shop/web'],
  ['git@github.com:shop/web.js.git', 'github.com/shop/web.js'],
  ['ssh://git@ssh.github.com:443/shop/web', 'github.com/shop/web'],
  ['git@github.com-work:shop/web', 'github.com/shop/web'],
  ['work:shop/web', 'github.com/shop/web'],
  ['git@git.example:shop/web.git', 'git.example/shop/web'],
  ['../shop/web.git', ''],
  ['C:/shop/web', ''],
  ['file:///shop/web', ''],
]);

test("a request's address names its repository and number", () => {
  assert.equal([requestAddress(URL).number, requestAddress('created')], [7, undefined]);
  assert.ok(isSameRepository(requestAddress(URL), hostedRepository('work:Shop/Web')));
});

const http = (code, ...headers) => `HTTP/2.0 ${code} X\n${[...headers, ''].join('\r\n')}\r\n{}`;
table(
  'a failure of gh',
  (status, stdout, stderr) => {
    const { kind, retryAt } = troubleOf({ status, stdout, stderr }, NOW);
    return retryAt ? `${kind} for ${(retryAt - NOW) / 1000}` : kind;
  },
  [
    ['no login', 4, '', 'run gh auth login', 'no-access'],
    ['a bad token', 1, http(401), 'gh: Bad credentials', 'no-access'],
    ['no right', 1, http(403), 'gh: Resource not accessible', 'no-access'],
    ['a 502', 1, http(502), 'gh: HTTP 502', 'busy'],
    ['no network', 1, '', 'error connecting to api.github.com', 'busy'],
    ['told to wait', 1, http(403, 'Retry-After: 90'), 'gh: secondary rate limit', 'busy for 90'],
    [
      'a limit that resets',
      1,
      http(200, 'X-Ratelimit-Remaining: 0', `X-Ratelimit-Reset: ${NOW / 1000 + 600}`),
      'gh: API rate limit exceeded',
      'busy for 600',
    ],
    ['a limit with no time', 1, http(429), '', 'busy for 60'],
    ['a refusal', 1, http(200), 'gh: Pull Request is not mergeable', 'refused'],
  ],
);

const stateOf = ({ runs = [], reviews = [], required = ['ci'], onBase = [], ...more } = {}) =>
  requestState({
    state: 'OPEN',
    baseRefName: 'main',
    headRefOid: 'c1',
    baseRef: {
      refUpdateRule: { requiredStatusCheckContexts: required },
      target: { statusCheckRollup: { contexts: { nodes: onBase } } },
    },
    mergeStateStatus: 'CLEAN',
    autoMergeRequest: null,
    latestOpinionatedReviews: { nodes: reviews },
    statusCheckRollup: { contexts: { nodes: runs } },
    timelineItems: { nodes: [] },
    ...more,
  });
const ci = (conclusion, more) => ({
  name: 'ci',
  isRequired: true,
  status: conclusion ? 'COMPLETED' : 'QUEUED',
  conclusion,
  ...more,
});
const GREEN = { runs: [ci('SUCCESS')] };
const RED = { runs: [ci('FAILURE', { link: 'job/1' })] };
const EXCUSED = { request: { excused: ['c1 ci job/1'] } };
const objection = (authorAssociation) => ({
  ...GREEN,
  reviews: [{ id: 'V1', state: 'CHANGES_REQUESTED', authorAssociation, author: null }],
});
const removed = (reason, ...runs) => ({
  ...GREEN,
  timelineItems: { nodes: [{ id: 'Q2', reason, beforeCommit: { statusCheckRollup: { contexts: { nodes: runs } } } }] },
});

table(
  'the next step',
  (node, { stage = 'shipped', request, ...facts } = {}) => {
    const handoff = { stage, request: { byLand: true, base: 'main', ...request } };
    const step = nextStep(stateOf(node), { handoff, destination: 'main', told: [], ...facts });
    return step.wait?.kind ?? step.do;
  },
  [
    ['all is green', GREEN, 'merge'],
    ["ship's is merged by people", GREEN, { request: { byLand: false } }, 'merge-by-person'],
    ['a required check is absent, though all that is listed passed', {}, 'check-missing'],
    ['it may be waiting for another job', { runs: [ci(null, { name: 'build', isRequired: false })] }, 'check-running'],
    ['a check runs', { runs: [ci(null)] }, 'check-running'],
    ['a check failed', { runs: [ci('TIMED_OUT')] }, 'return-checks'],
    ['a status failed', { runs: [{ name: 'ci', isRequired: true, state: 'ERROR' }] }, 'return-checks'],
    [
      'it passed when run again',
      { runs: [ci('SKIPPED', { databaseId: 2 }), ci('FAILURE', { databaseId: 1 })] },
      'merge',
    ],
    ['it fails on the base too', { ...RED, onBase: [ci('FAILURE')] }, 'red-base'],
    ['another fails on the base', { ...RED, onBase: [ci('FAILURE', { name: 'deploy' })] }, 'return-checks'],
    ["the base's fix is being checked", { ...RED, onBase: [ci(null)] }, EXCUSED, 'check-running'],
    ['the base is mended', { ...RED, onBase: [ci('SUCCESS')] }, EXCUSED, 'update'],
    ['the base passed when run again', RED, { ...EXCUSED, isUpToDate: true }, 'blocked'],
    ['it fails again on a mended base', { runs: [ci('FAILURE', { link: 'job/2' })] }, EXCUSED, 'return-checks'],
    ["the failure may be its parent's", RED, { parent: { branch: 'a' } }, 'parent'],
    ['a check was cancelled', { runs: [ci('CANCELLED')] }, 'blocked'],
    ['a member objects', objection('MEMBER'), 'return-review'],
    ['the author has heard that', objection('OWNER'), { told: ['V1'] }, 'approval'],
    ['a stranger objects', objection('CONTRIBUTOR'), 'merge'],
    ['and GitHub counts that', { ...objection('NONE'), reviewDecision: 'CHANGES_REQUESTED' }, 'approval'],
    ['no approval', { ...GREEN, reviewDecision: 'REVIEW_REQUIRED' }, 'approval'],
    ['a draft', { ...GREEN, isDraft: true }, 'blocked'],
    ['unknown', { ...GREEN, mergeStateStatus: 'UNKNOWN' }, 'unknown'],
    ['another rule', { ...GREEN, mergeStateStatus: 'BLOCKED' }, 'blocked'],
    ['behind', { mergeStateStatus: 'BEHIND' }, 'update'],
    ['a conflict', { mergeable: 'CONFLICTING' }, 'update'],
    ['its parent was squashed', GREEN, { carriesSquashed: true }, 'update'],
    ['held', GREEN, { stage: 'held' }, 'held'],
    ['on a parent', GREEN, { parent: { branch: 'a' } }, 'parent'],
    ['on a parent that needs a person', GREEN, { parent: { branch: 'a', isStuck: true } }, 'parent-stuck'],
    ['its parent has landed', { baseRefName: 'a' }, { request: { base: 'a' } }, 'retarget'],
    ['GitHub has moved it, and started no check', {}, { request: { base: 'a' } }, 'retarget'],
    ['GitHub has moved it, and it has passed', GREEN, { request: { base: 'a' } }, 'merge'],
    ['somebody changed its base', { baseRefName: 'a' }, 'blocked'],
    ['queued', { isInMergeQueue: true }, 'queued'],
    ['failed in the queue', removed('failed_checks', ci('FAILURE')), { request: { isQueued: true } }, 'return-checks'],
    [
      'failed in the queue, on a red base',
      { ...removed('failed_checks', ci('FAILURE')), onBase: [ci('FAILURE')] },
      { request: { isQueued: true } },
      'dequeued',
    ],
    [
      'which is mended since',
      removed('failed_checks', ci('FAILURE')),
      { request: { wait: { kind: 'dequeued' } } },
      'dequeued',
    ],
    ['taken out by hand', removed('manual', ci('FAILURE')), { request: { isQueued: true } }, 'dequeued'],
    ['and named since', removed('manual'), { request: { wait: { kind: 'dequeued' } }, isNamed: true }, 'merge'],
    ['killed before it was queued again', removed('manual'), { request: { isQueued: true, removal: 'Q2' } }, 'merge'],
  ],
);

const EARLIER = { kind: 'ready', since: at(-5), dueAt: at(1) };
table('a wait is due', (last, kind) => nextWait(last, { kind, text: '' }, NOW).dueAt, [
  ['at once, if it is for a person', undefined, 'approval', at(0)],
  ['later, if it may pass', EARLIER, 'check-missing', at(30)],
  ['as before, while its cause stays', EARLIER, 'refused', at(1)],
  ['as before, if each merge meets a 502', EARLIER, 'busy', at(1)],
  ['soon, once GitHub refuses the merge', { ...EARLIER, dueAt: at(99) }, 'refused', at(5)],
]);

table('the request of work that is not shipped', (task, current) => fateOf({ branch: 'a' }, task, current), [
  ['returned', { stage: 'returned', branch: 'a' }, {}, 'keep'],
  ['withdrawn', { stage: 'working', branch: 'a' }, 'draft'],
  ['on another branch now', { stage: 'working', branch: 'b' }, 'close'],
  ['cancelled', { status: 'cancelled' }, 'close'],
  ['landed', { stage: 'landed' }, 'leave'],
]);

test('a review is told only once its return is recorded', () => {
  const stored = ['h1', 'h2'].map((id) => ({ id, request: { reviews: [`of ${id}`] } }));
  assert.equal(
    toldReviews(stored, { history: [{ reason: 'changes-requested', handoffId: 'h1' }, { handoffId: 'h2' }] }),
    ['of h1'],
  );
});

table('a request is followed', isFollowed, [
  ['from before requests were', { pullRequest: URL }, true],
  ['not if that handoff has ended', { pullRequest: URL, endedAt: at(0) }, false],
  ['after its handoff, until it is closed', { pullRequest: URL, endedAt: at(0), request: {} }, true],
  ['not if the release stored what gh printed, and no address', { pullRequest: 'created' }, false],
]);

table(
  'shipped work is expected after 15 days',
  (pullRequest) => isOnItsWay({ stage: 'shipped', pullRequest, since: at(-15 * 1440) }, NOW),
  [
    ['if GitHub can be asked', URL, true],
    ['not otherwise', 'created', false],
  ],
);

table('a parent keeps a request from being opened', holdsUpRequest, [
  ['not once it is shipped', { handoff: { stage: 'shipped' } }, false],
  ['while it is held', { handoff: { stage: 'held' } }, true],
  ['if the child has only a copy of it', { asCopy: true, handoff: { stage: 'shipped' } }, true],
]);

table('the base takes only pull requests', (ref) => branchRules(ref).needsRequest, [
  ['no rules', null, false],
  ['only against force', { refUpdateRule: { requiredApprovingReviewCount: null } }, false],
  ['with no approval', { refUpdateRule: { requiredApprovingReviewCount: 0 } }, true],
  ['a ruleset', { rules: { nodes: [{ type: 'PULL_REQUEST' }] } }, true],
]);

pairs("an agent's text", (text) => defused(text).replaceAll('\u200B', '|'), [
  ['ask @maria and (@shop/team)', 'ask @|maria and (@|shop/team)'],
  ['ann@example.com fixes 3 bugs, see #4', 'ann@example.com fixes 3 bugs, see #4'],
  ['Closes #1, FIXED: shop/api#2, resolve GH-3', 'C|loses #1, F|IXED: shop/api#2, r|esolve GH-3'],
  ['fix https://github.com/shop/web/issues/5', 'f|ix https://github.com/shop/web/issues/5'],
  ['fixes ann#3, _closes_ _#4_', 'f|ixes ann#3, _c|loses_ _#4_'],
  ['<!-- /comunicate -->', '<|!-- /comunicate -->'],
]);

test("a merge's message is defused as it ends up, and keeps its trailers", () => {
  const handoff = { branch: 'a', commit: 'c1', title: 'Fixes [skip ci] #3 for @[ci skip]maria' };
  const bot = 'Co-authored-by: bot <bot[bot]@example.com>';
  const squash = squashMessage(handoff, [{ author: 'Ann', message: `${handoff.title}\n\n${bot}` }], defused);
  for (const message of [squash, mergeMessage(handoff, defused)])
    assert.match(message.replaceAll('\u200B', '|'), 'F|ixes #3 for @|maria');
  assert.match(squash, bot);
});

const ISSUE = { issue: { number: 4, url: 'https://github.com/shop/web/issues/4' } };
const NAMING = { title: 'Mend #3', description: '' };
table(
  "a commit closes an issue that is not its task's",
  (message, task) =>
    closingFault([{ id: 'c1', message }], task, SHELL)
      ?.summary.split(' ')
      .at(-1) ?? '',
  [
    ['a number', 'Page it\n\nFixes #3', ISSUE, '#3'],
    ['that number elsewhere', 'Closes shop/api#4', ISSUE, 'shop/api#4'],
    ['its own', `Fixes #4, fixes Shop/Web#4, fixes ${ISSUE.issue.url}`, ISSUE, ''],
    ['no closing word', 'See #3, and the prefix #5', {}, ''],
    ['one that a person named', 'Fixes #3', { ...NAMING, createdBy: '(person)' }, ''],
    ['one that the agent named', 'Fixes #3', { ...NAMING, createdBy: 'ann' }, '#3'],
  ],
);

test('the body has the task, the commits, what passed and the findings, and closes only its own issue', () => {
  const documented = [{ severity: 'HIGH', reviewer: 'lint', message: 'unused', path: 'a.js', line: 1 }];
  const handoff = { taskId: 'T1', agentId: 'ann', commit: 'c1', documented, reviewedBy: ['lint'] };
  const task = {
    description: '```\n@maria closes #9',
    issue: { number: 4, url: 'https://github.com/shop/web/issues/4' },
  };
  const facts = {
    task,
    commits: [{ id: 'c1', message: 'Fixes #8\n\nMore' }],
    checks: ['tests'],
    parents: [],
    path: '/shop/web/',
  };
  const body = requestBody(handoff, facts);
  assert.equal(body.match(/(closes|fixes) #\d|@\w/gi), ['Closes #4']);
  for (const part of [
    '````text\n```\n',
    '- c1 `F',
    'Checks: `tests`',
    'Reviewers: `lint`',
    '- HIGH `a.js:1`: `unused`',
  ])
    assert.match(body, part);
  assert.match(requestBody(handoff, { ...facts, path: '/shop/api/' }), `Closes ${task.issue.url}`);
  assert.is(withOurPart(`Above\n${body}\nBelow`, 'new'), 'Above\nnew\nBelow');
  assert.is(withOurPart('Theirs\n', 'new'), 'Theirs\n\nnew');
});

test('a return says what failed, and stays within a message', () => {
  assert.is(jobOutput('2030-01-02T03:04:05.6Z a\r\n2030-01-02T03:04:05.7Z ##[error]b\r\nc'), 'a\n##[error]b');
  assert.is(checksFault({ checks: [{ name: 'ci' }] }, URL, {}, SHELL).summary, `failed the check \`ci\` in ${URL}`);
  const comments = Array.from({ length: 20 }, () => ({ path: 'a', line: 2, author: 'maria', body: 'x'.repeat(9000) }));
  const { output, paths } = reviewFault([{ author: 'maria', body: 'No' }], comments, URL);
  assert.equal(
    [output[0], output[1].slice(0, 13), output.at(-1), paths],
    ['maria: No', 'a:2, maria: x', 'and 16 more comments', ['a']],
  );
});

table(
  "the person's list",
  (stage, kind, due, more) => {
    const request = { byLand: true, wait: { kind, text: 'why', since: at(-9), dueAt: at(due) }, ...more };
    const task = { id: 'T1', stage, history: [{ event: 'handed-off', handoffId: 'h1', at: at(-9) }] };
    const stored = { id: 'h1', taskId: 'T1', branch: 'a', pullRequest: URL, request };
    return pullRequestNeeds({ stored: [stored], tasks: [task], stops: [{ summary: 'red' }] }, NOW, SHELL)
      .map(({ taskId, command }) => `${taskId}: ${command}`)
      .join();
  },
  [
    ['before the deadline', 'shipped', 'check-missing', 1, ''],
    ['after it', 'shipped', 'check-missing', 0, /^T1: gh pr view --web .*comunicate land$/],
    ['nobody follows it', 'shipped', 'pushed', 0, { byLand: false }, 'T1: comunicate ship a'],
    ['ready, on a red base', 'shipped', 'ready', 9, 'T1: comunicate land'],
    ['closed', 'shipped', 'closed', 0, /task return T1.*--status cancelled/],
    ['signed out', 'shipped', 'no-access', 0, /gh auth login/],
    ['out of the queue', 'shipped', 'dequeued', 0, /comunicate land a/],
    ["a stranger's commit in the way", 'handed-off', 'stranger', 0, /git pull --no-rebase origin a.*ship a --force/],
    ['behind another task on its branch', 'handed-off', 'parent', 0, /comunicate land/],
    ['approved since', 'handed-off', 'held', 0, ''],
    ['returned', 'returned', 'ended', 0, ''],
    ['returned, and still queued', 'returned', 'queued', 9, { isQueued: true }, /take it out there/],
  ],
);

test.run();
