import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { allowedCommit, assertGuards, hookState, log, logged, prepared, TOOLS } from '../support/hooks.js';
import { ok } from '../support/sandbox.js';

const husky = (repo) => ok(repo.run(process.execPath, [path.join(TOOLS, 'husky', 'bin.js')]));
const simpleGitHooks = (repo) => ok(repo.run(process.execPath, [path.join(TOOLS, 'simple-git-hooks', 'cli.js')]));

const HUSKY = {
  'package.json': JSON.stringify({ devDependencies: { husky: '9' } }),
  '.husky/pre-commit': log('pre-commit'),
  '.husky/commit-msg': log('"$(head -n 1 "$1")"'),
  '.husky/pre-push': `read -r ref rest; ${log('"$1" "$ref"')}`,
};
const SIMPLE = {
  'package.json': JSON.stringify({
    'simple-git-hooks': {
      'pre-commit': HUSKY['.husky/pre-commit'],
      'commit-msg': HUSKY['.husky/commit-msg'],
      'pre-push': HUSKY['.husky/pre-push'],
    },
  }),
};

function assertTheirsRun(repo) {
  logged(repo);
  ok(allowedCommit(repo));
  ok(repo.git('push', 'origin', 'main'));
  assert.equal(logged(repo), ['pre-commit', 'change', 'origin refs/heads/main']);
}

for (const [name, files, install] of [
  ['husky', HUSKY, husky],
  ['simple-git-hooks', SIMPLE, simpleGitHooks],
]) {
  test(`after ${name}: both run, through its next install, and it is left as it was`, () => {
    const repo = prepared(files);
    install(repo);
    const before = hookState(repo);
    assert.equal(repo.json('install-hooks').beside, [name]);
    install(repo);
    assertGuards(repo);
    assertTheirsRun(repo);
    assertGuards(repo.worktree('linked'));
    // Husky keeps its hooks in an ignored folder, which a new worktree lacks.
    const problems = repo.json('doctor').findings.map(({ problem }) => problem.replace(/ in `.*linked`.*/, ''));
    assert.equal(problems, name === 'husky' ? ["the project's own hooks do not run"] : []);
    assert.is(repo.out('status', '--porcelain'), '');
    ok(repo.cli('uninstall-hooks'));
    assert.equal(hookState(repo), before);
  });

  test(`before ${name}, in a fresh clone: both run`, () => {
    const repo = prepared(files);
    ok(repo.cli('install-hooks'));
    install(repo);
    assertGuards(repo.with({ HUSKY: '0', SKIP_SIMPLE_GIT_HOOKS: '1' }));
    assertTheirsRun(repo);
  });

  test(`${name} added later is found by doctor`, () => {
    const repo = prepared();
    ok(repo.cli('install-hooks'));
    install(repo.write(files));
    assert.is(repo.cli('doctor').code, 1);
    ok(repo.as('backend').cli('doctor', '--fix'));
    install(repo);
    assertGuards(repo);
    assertTheirsRun(repo);
  });
}

test.run();
