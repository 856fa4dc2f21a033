// docs/rules.md: "Unsaved work".
import { test } from 'uvu';
import {
  entriesRemoved,
  foreignStashViolation,
  judgeDiscard,
  otherCheckoutViolation,
  ownersIn,
  sharedOwners,
} from '../../src/gates/work-rules.js';
import {
  agent,
  BACKEND,
  claim,
  commandOf,
  editFacts,
  FRONTEND,
  numbered,
  rulesOf,
  SHELL,
  UNIDENTIFIED,
} from './facts.js';
import { having, table } from './table.js';

const TEAM = [agent('lead', 'dev', ['.']), FRONTEND, BACKEND].map((actor) => actor.agent);
const FACTS = editFacts({
  config: { open: ['docs'], protected: ['.env'] },
  claims: [claim('backend', 'web/held'), claim('frontend', 'api/mine.ts')],
});

const MAIN = { root: '/repo', isLinked: false, isCurrent: true };
const OWN = { root: '/frontend', isLinked: true, isCurrent: false, boundTo: 'frontend' };
const OTHERS = { root: '/backend', isLinked: true, isCurrent: true, boundTo: 'backend' };
const UNBOUND = { root: '/spare', isLinked: true, isCurrent: false };

const discard = (checkout, hit, actor = FRONTEND) =>
  judgeDiscard('would wipe', hit, ownersIn(actor, checkout, sharedOwners(actor, TEAM, FACTS)), SHELL);
/** Each refusal's rule, and whose work it says that it is. */
const verdict = (checkout) => (path, state, actor) =>
  discard(checkout, [{ path, state }], actor).map(({ rule, reason }) => `${rule} ${/\((.*)\)$/.exec(reason)[1]}`);
const refused = (whose) => [`destroys-work ${whose}`];

table('in a shared checkout, `frontend` discards', verdict(MAIN), [
  ['an edit in its domain', 'web/a.ts', 'edited', []],
  ['an edit under its claim', 'api/mine.ts', 'staged', []],
  ['an edit of an open file', 'docs/a.md', 'edited', []],
  ["an edit under another's claim", 'web/held/a.ts', 'edited', refused('claimed by `backend`')],
  ["a staged edit in another's domain", 'api/a.ts', 'staged', refused('in the domain of `backend`')],
  ['an edit that no agent holds', 'README.md', 'edited', refused('outside its domains and not claimed')],
  ['an edit of a protected file', '.comunicaterc', 'edited', refused('protected')],
  ['a new file that no agent holds', 'out.log', 'untracked', []],
  ["a new file in another's domain", 'api/new.ts', 'untracked', refused('in the domain of `backend`')],
  ["a new file under another's claim", 'web/held/new.ts', 'untracked', refused('claimed by `backend`')],
  ["an ignored file in another's domain", 'api/dist/a.js', 'ignored', []],
  ['an ignored file that is protected', '.env', 'ignored', refused('protected')],
  ['the link to the store, which is made again', '.comunicate', 'ignored', []],
  ["husky's generated hooks", '.husky/_/pre-commit', 'ignored', []],
]);

table('in its own worktree, `frontend` discards', verdict(OWN), [
  ["an edit in another's domain", 'api/a.ts', 'edited', []],
  ["a new file under another's claim", 'web/held/new.ts', 'untracked', []],
  ['an edit of a protected file', '.comunicaterc', 'edited', []],
  ['a new protected file', '.claude/settings.json', 'untracked', refused('protected')],
]);

table("in another agent's worktree, `frontend` discards", verdict(OTHERS), [
  ['an edit in its own domain', 'web/a.ts', 'edited', refused('in the worktree of `backend`')],
  ['a new file', 'out.log', 'untracked', refused('in the worktree of `backend`')],
  ['an ignored file', 'dist/a.js', 'ignored', []],
]);

table('a caller with no identity discards', (checkout, path) => verdict(checkout)(path, 'edited', UNIDENTIFIED), [
  ['what is neither protected nor claimed', MAIN, 'api/a.ts', []],
  ['a claimed file', MAIN, 'api/mine.ts', refused('claimed by `frontend`')],
  ['the same in the unbound worktree where it works', { ...UNBOUND, isCurrent: true }, 'api/mine.ts', []],
  ['anything in a bound one', OWN, 'api/a.ts', refused('in the worktree of `frontend`')],
]);

const edited = (paths) => paths.map((path) => ({ path, state: 'edited' }));
table('a discard is refused once for each owner', (hit) => rulesOf(discard(MAIN, hit)), [
  ['only its own files', edited(['web/a', 'web/b']), []],
  ['two files of one domain', edited(['api/a', 'web/a', 'api/b']), ['destroys-work']],
  ['a domain and a claim', edited(['api/a', 'web/held/a']), ['destroys-work', 'destroys-work']],
]);

const saying = (fields) => having({ rule: 'destroys-work', ...fields });
table('the refusal of a discard', (hit) => discard(MAIN, hit)[0], [
  ['asks the owner', edited(['api/a']), saying({ remedy: /^comunicate send backend .*name only your own files/ })],
  ['offers to claim a stray change', edited(['a', 'b']), saying({ remedy: /^comunicate claim a b --reason/ })],
  ['leaves a protected file to a person', edited(['.env']), saying({ remedy: /leave them to a person/ })],
  ['names a file once', [...edited(['a']), { path: 'a', state: 'staged' }], saying({ reason: /^would wipe a \(/ })],
  ['names ten files', edited(numbered(12, String)), saying({ reason: / 9, 10 and 2 more \(/ })],
]);

table(
  'editing a file',
  (actor, target, home) => {
    const violation = otherCheckoutViolation(actor, { target, home, path: 'web/a.ts' }, SHELL);
    return violation && [violation.rule, commandOf(violation.remedy)];
  },
  [
    ['in its own worktree', FRONTEND, OWN, OWN, undefined],
    ["in another's worktree", FRONTEND, OTHERS, OWN, ['destroys-work', 'cd /frontend']],
    ['in the main checkout, if it has its own', FRONTEND, MAIN, OWN, ['destroys-work', 'cd /frontend']],
    ['in an unbound worktree, if it has its own', FRONTEND, UNBOUND, OWN, ['destroys-work', 'cd /frontend']],
    ['in the main checkout, if it has none', FRONTEND, MAIN, undefined, undefined],
    ['in an unbound worktree, if it has none', FRONTEND, UNBOUND, undefined, undefined],
    [
      "in another's worktree, if it has none",
      FRONTEND,
      OTHERS,
      undefined,
      ['destroys-work', 'comunicate send backend "<the change that you need there>"'],
    ],
  ],
);

table(
  'the refusal in another checkout names',
  (path) => otherCheckoutViolation(FRONTEND, { target: OTHERS, home: OWN, path }, SHELL),
  [
    ['the file, and its own copy', 'a.ts', saying({ path: '/backend/a.ts', remedy: /\/frontend\/a\.ts$/ })],
    ['the whole checkout', undefined, saying({ path: '/backend', reason: /^is the worktree of `backend`/ })],
  ],
);

const STASH = [
  { id: 'theirs', branch: 'paging', isFromHere: false },
  { id: 'ours', isFromHere: true },
];
table(
  'the stash entries that a command removes',
  (effect, made) => entriesRemoved({ action: 'pop', ...effect }, STASH, made).map(({ id }) => id),
  [
    ['the top one by default', {}, 0, ['theirs']],
    ['one by its name', { entry: 'stash@{1}' }, 0, ['ours']],
    ['one by its full name', { entry: 'refs/stash@{1}' }, 0, ['ours']],
    ['one by its number', { entry: '1' }, 0, ['ours']],
    ['none past the end', { entry: '2' }, 0, []],
    ['none of them, after a stash in the same call', {}, 1, []],
    ['the one under that new entry', { entry: 'stash@{1}' }, 1, ['theirs']],
    ['any, for a name that is not plain', { entry: 'stash@{yesterday}' }, 0, ['theirs', 'ours']],
    ['all, for `clear`', { action: 'clear' }, 0, ['theirs', 'ours']],
  ],
);

table("dropping another worktree's entry", (stash) => foreignStashViolation({ action: 'drop' }, STASH[0], stash), [
  ['points to its own', STASH, saying({ reason: /stash@\{0\}.*`paging`/, remedy: /'stash@\{1\}'$/ })],
  ['says that it has none', [STASH[0]], saying({ remedy: /no entry was made in this one$/ })],
]);

test.run();
