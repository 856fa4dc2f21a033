// docs/rules.md: "May this agent change this path?", "Rule ids". docs/work.md: "Resolving a conflict".
import { test } from 'uvu';
import { judgeCommit, leaveOut, untrustedNotice } from '../../src/claims/edit-rules.js';
import { keepsMarkers, putsSubmoduleBack, undoesLanded, undoneLines } from '../../src/gates/resolution-rules.js';
import { isOpenInGitFolder, protectedPaths } from '../../src/policy/protected-rules.js';
import {
  agent,
  at,
  BAD_TOKEN,
  claim,
  commandOf,
  commitId,
  editFacts,
  FRONTEND,
  numbered,
  PERSON,
  policyOf,
  REVIEWER,
  rulesOf,
  SHELL,
  shortId,
  UNIDENTIFIED,
} from './facts.js';
import { having, pairs, table } from './table.js';

const roles = { qa: { block: ['git commit'] }, linear: { block: ['git merge'] } };
const config = { roles, open: ['docs'], protected: ['ci'] };
const judge = (actor, paths, facts, operation = 'commit') =>
  judgeCommit(actor, { operation, paths }, editFacts({ config, ...facts }));

table(
  'who may commit',
  (actor, operation) => {
    const { mayCommit, violations } = judge(actor, ['docs/a.md', 'docs/b.md'], {}, operation);
    return [mayCommit, ...rulesOf(violations)];
  },
  [
    ['an agent', FRONTEND, 'commit', [true]],
    ['a person', PERSON, 'commit', [true]],
    ['an unidentified agent, before there is a team', { ...UNIDENTIFIED, teamExists: false }, 'commit', [true]],
    ['an unidentified agent, once there is one', UNIDENTIFIED, 'commit', [false, 'unidentified-agent']],
    ['an unknown token', BAD_TOKEN, 'commit', [false, 'invalid-token']],
    ['a reviewer or fixer', REVIEWER, 'commit', [false, 'operation-not-allowed']],
    ['a role that blocks commits', agent('q', 'qa'), 'commit', [false, 'operation-not-allowed']],
    ['the same role, through a pick', agent('q', 'qa'), 'cherry-pick', [false, 'operation-not-allowed']],
    ['a role that blocks merges, merging', agent('l', 'linear'), 'merge', [false, 'operation-not-allowed']],
    ['the same role, rebasing', agent('l', 'linear'), 'rebase', [true]],
  ],
);

const holding = (...args) => ({ claims: [claim(...args)] });
const allowing = (agentId, path, minutes = 5) => ({ allowances: [{ agentId, path, expiresAt: at(minutes) }] });
const conflicted = { isConflicted: () => true };
const priorEdit = { isPriorEdit: () => true };

table(
  '`frontend`, with the domain `web`, commits',
  (path, facts) => rulesOf(judge(FRONTEND, [path], facts).violations),
  [
    ['in its domain', 'web/a.ts', {}, []],
    ['an open file', 'docs/a.md', {}, []],
    ['elsewhere', 'api/a.ts', {}, ['unclaimed-file']],
    ['in a folder that only starts like its domain', 'web-v2/a.ts', {}, ['unclaimed-file']],
    ['its domain in another case', 'WEB/a.ts', {}, ['unclaimed-file']],
    ['the same under core.ignorecase', 'WEB/a.ts', { ignoreCase: true }, []],
    ['under its claim', 'api/a.ts', holding('frontend', 'api'), []],
    ['under its claim that has just ended', 'api/a.ts', holding('frontend', 'api', 0), ['unclaimed-file']],
    ["in its domain, under another's claim", 'web/a.ts', holding('backend', 'web'), ['claimed-by-other']],
    ["an open file under another's claim", 'docs/a.md', holding('backend', 'docs'), ['claimed-by-other']],
    ['a claim in the other Unicode form', 'web/e\u0301', holding('backend', 'web/\u00e9'), ['claimed-by-other']],
    ['its edit from before that claim', 'web/a.ts', { ...holding('backend', 'web'), ...priorEdit }, []],
    [
      'such an edit outside its domain',
      'api/a.ts',
      { ...holding('backend', 'api'), ...priorEdit },
      ['claimed-by-other'],
    ],
    ['a protected file', 'ci/a.yml', {}, ['protected-path']],
    ['one that a person allowed it', 'ci/a.yml', allowing('frontend', 'ci'), []],
    ['one that was allowed to another', 'ci/a.yml', allowing('backend', 'ci'), ['protected-path']],
    ['one whose allowance has ended', 'ci/a.yml', allowing('frontend', 'ci', 0), ['protected-path']],
    ['the config, if allowed', '.comunicaterc', allowing('frontend', '.comunicaterc'), []],
    ['a hook, even if allowed', '.husky/pre-push', allowing('frontend', '.husky'), ['protected-path']],
    ['a resolved conflict elsewhere', 'api/a.ts', conflicted, []],
    ["a resolved conflict under another's claim", 'api/a.ts', { ...holding('backend', 'api'), ...conflicted }, []],
    ['a resolved conflict in a protected file', 'ci/a.yml', conflicted, ['protected-path']],
  ],
);

table(
  'a refusal',
  (paths) =>
    judge(FRONTEND, paths, holding('backend', 'web/held.ts')).violations.map(({ rule, path }) => `${rule} ${path}`),
  [
    [
      'names each refused path, and the unclaimed ones last',
      ['api/a.ts', 'web/ok.ts', 'web/held.ts', 'ci/a.yml'],
      ['claimed-by-other web/held.ts', 'protected-path ci/a.yml', 'unclaimed-file api/a.ts'],
    ],
    ['is not given for an empty commit', [], []],
  ],
);

const staged = { isStaged: true, leaveOut: (...paths) => `unstage ${paths.join(' ')}` };
const unclaimed = (remedy) => having({ rule: 'unclaimed-file', remedy });
const paging = { claims: [{ ...claim('backend', 'api'), reason: 'adding pagination' }], lastSeen: () => at(-2) };

table('the last violation', (paths, facts) => judge(FRONTEND, paths, facts).violations.at(-1), [
  ['claims one file by name', ['a'], staged, unclaimed(/^comunicate claim a --reason "<why>" {2}# .*unstage a$/)],
  ['claims several by name', ['a', 'b c'], {}, unclaimed(/^comunicate claim a 'b c' --reason/)],
  ['claims several staged files at once', ['a', 'b'], staged, unclaimed(/^comunicate claim --staged .*unstage a b$/)],
  ['gives five of many to leave out', numbered(6, String), staged, unclaimed(/as in: unstage 1 2 3 4 5$/)],
  ['names at most 50 files', numbered(51, String), {}, unclaimed(/ 49 50 --reason/)],
  ["writes paths from the caller's folder", ['a'], { shell: { ...SHELL, folder: 'web' } }, unclaimed(/claim \.\.\/a /)],
  [
    'says who holds a claim, how long and why',
    ['api/a'],
    paging,
    having({
      rule: 'claimed-by-other',
      reason: '`api` is claimed by `backend` (last seen 2 minutes ago) for 12 more minutes: adding pagination',
      remedy: /^comunicate send backend .*comunicate claim api\/a --wait 100$/,
    }),
  ],
  [
    'offers to leave a claimed file out',
    ['api/a'],
    { ...paging, ...staged },
    having({ rule: 'claimed-by-other', remedy: /unstage api\/a$/ }),
  ],
  [
    'leaves a protected file out, then asks for it',
    ['ci/a'],
    staged,
    having({ rule: 'protected-path', remedy: /^unstage ci\/a && comunicate send '\(person\)' 'May I change `ci\/a`/ }),
  ],
  [
    'asks the person to change what cannot be allowed',
    ['.husky/a'],
    {},
    having({ rule: 'protected-path', remedy: /Please change `\.husky\/a`/ }),
  ],
]);

const merge = { operation: 'merge', base: commitId('b') };
table(
  'leaving a path out',
  (commit, path) => leaveOut({ operation: 'commit', paths: [path], resolved: [], ...commit }, SHELL)(path),
  [
    ['of a commit', {}, 'a.ts', 'git reset -q -- a.ts'],
    ['that looks like a glob', {}, 'app/[id].ts', "git --literal-pathspecs reset -q -- 'app/[id].ts'"],
    ['takes its lockfile along', { paths: ['go.mod', 'go.sum', 'a.go'] }, 'go.mod', 'git reset -q -- go.mod go.sum'],
    ["of a merge goes back to git's result", merge, 'a.ts', `git reset -q ${shortId('b')} -- a.ts`],
    ['that conflicted ends the merge', { ...merge, resolved: ['a.ts'] }, 'a.ts', 'git merge --abort'],
    ['whose lockfile conflicted does too', { ...merge, resolved: ['go.sum'] }, 'go.mod', 'git merge --abort'],
    ['of an untrusted commit ends the rebase', { operation: 'rebase', untrusted: ['c'] }, 'a.ts', 'git rebase --abort'],
  ],
);

table('the notice of untrusted commits', (operation, untrusted) => untrustedNotice({ operation, untrusted }), [
  ['none', 'merge', undefined, undefined],
  ['one', 'merge', [commitId('a')], /^commit a{12} did not pass through the guard.*Please approve a{12}, .*"`$/],
  ['three', 'merge', ['a', 'b', 'c'].map(commitId), /^commit a{12} and 2 more did not/],
  ['in a rebase', 'rebase', [commitId('a')], /`git rebase --abort`, and start again$/],
]);

pairs('is protected', protectedPaths(policyOf({ protected: ['ci'], store: { dir: 'team' } }), false), [
  ['.comunicaterc.yaml', true],
  ['team/registry/claims.json', true],
  ['vendor/lib/.git/config', true],
  ['lefthook.yml', true],
  ['.pre-commit-config.yaml', true],
  ['.codex/hooks.json', true],
  ['.claude/agents/dev.md', true],
  ['.aiox-core/development/agents/dev.md', true],
  ['.aiox-core/development/agents/dev/MEMORY.md', false],
  ['ci/a.yml', true],
  ['.gitignore', false],
  ['CLAUDE.md', false],
]);

table("in git's folder an agent may", isOpenInGitFolder, [
  ['write the ignore list', '.git/info/exclude', false, true],
  ['write a message', '.git/COMMIT_EDITMSG', false, true],
  ["write a worktree's message", '.git/worktrees/a/MERGE_MSG', false, true],
  ['remove a submodule', '.git/modules/lib', true, true],
  ['not write one', '.git/modules/lib', false, false],
  ['not remove its hooks', '.git/modules/lib/hooks', true, false],
  ['not write the config', '.git/config', false, false],
  ['not write a hook that is named like a message', '.git/hooks/commit-msg', false, false],
]);

// Each word is a line. The other side added `new` and removed `old`, away from the conflict between `ours` and `theirs`.
const lines = (words) => words.replaceAll(' ', '\n');
table(
  'the lines that a resolution undoes',
  (resolved, repaired, landed) =>
    undoneLines({ resolved: lines(resolved), repaired: lines(repaired), merged: lines('new top ours theirs') }, [
      lines(landed),
    ]),
  [
    ['none if it takes our side', 'new top ours', 'new top ours', 'new top theirs', []],
    ['none if it takes their side', 'new top theirs', 'new top theirs', 'new top theirs', []],
    ['an added line that it drops', 'top ours', 'new top ours', 'new top theirs', ['new']],
    ['a removed line that it brings back', 'new top old ours', 'new top ours', 'new top theirs', ['old']],
    ['both if it takes our whole file', 'top old ours', 'new top ours', 'new top theirs', ['new', 'old']],
    ['none if it moves a line', 'top ours new', 'new top ours', 'new top theirs', []],
    ['none if it indents one', '\tnew top ours', 'new top ours', 'new top theirs', []],
    ['none if the change has not landed', 'top old ours', 'new top ours', 'top old theirs', []],
  ],
);

table('a bad resolution', ({ rule, path, remedy }) => [rule, path, commandOf(remedy)], [
  [
    'of a conflicted file gets its markers back',
    undoesLanded(SHELL, 'a'),
    ['undoes-landed', 'a', 'git --literal-pathspecs checkout --merge -- a'],
  ],
  [
    "of another file gets git's result",
    undoesLanded(SHELL, 'a', commitId('b')),
    ['undoes-landed', 'a', `git --literal-pathspecs restore --source=${shortId('b')} --staged --worktree -- a`],
  ],
  [
    'of a submodule is unstaged and updated',
    putsSubmoduleBack(SHELL, 'a'),
    ['undoes-landed', 'a', 'git --literal-pathspecs reset -q -- a && git --literal-pathspecs submodule update -- a'],
  ],
  [
    'in a code block has its markers listed',
    keepsMarkers(SHELL, 'a.md', 3),
    ['merge-conflict', 'a.md', 'git --literal-pathspecs diff --cached --check -- a.md'],
  ],
]);

test.run();
