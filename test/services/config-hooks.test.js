// Git 2.54 and later run the guard twice: from the config, then from the hook file. NEW_GIT names such a git.
import { symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reviewed } from '../support/reviewers.js';
import { ok, refused, scratchFolder } from '../support/sandbox.js';

const A = 'src/api/a.txt';

/** Under another name, the hook cannot tell git's process from any other. */
function disguised(program) {
  const link = path.join(scratchFolder(), 'vcs');
  symlinkSync(program, link);
  return link;
}

function setUp() {
  assert.ok(process.env.NEW_GIT, 'set NEW_GIT to the path of git 2.54 or later');
  return { ...reviewed(), git: disguised(process.env.NEW_GIT) };
}

test("where the hook cannot find git's process, a refusal prints once and costs one attempt", () => {
  const { backend, git } = setUp();
  const commit = (text, ...flags) => backend.stage({ [A]: text }).run(git, ['commit', '-m', 'x', ...flags]);
  assert.equal(refused(commit('BAD\n'), 'review-failed').all.match(/\d attempts? left/g), ['2 attempts left']);
  assert.equal(refused(commit('BAD\n', '-n'), 'review-failed').all.match(/\d attempts? left/g), ['1 attempt left']);
  ok(commit('good\n'));
});

test('a verdict that no hook file used does not stand for a later run that has no config hook', () => {
  const { backend, git } = setUp();
  backend.stage({ [A]: 'good\n' });
  ok(backend.run(git, ['-c', 'core.hooksPath=/dev/null', 'commit', '-m', 'x']));
  const off = ['pre-commit', 'prepare-commit-msg'].flatMap((event) => ['-c', `hook.comunicate-${event}.enabled=false`]);
  refused(backend.stage({ [A]: 'BAD\n' }).run(git, [...off, 'commit', '-m', 'x']), 'review-failed');
  refused(backend.run('sh', ['.git/hooks/prepare-commit-msg']), 'review-failed');
});

test.run();
