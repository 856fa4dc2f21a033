import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok, refused } from '../support/sandbox.js';
import { claude } from './drivers.js';
import { PULL_REQUEST, startGithub } from './github.js';
import { project, scenario, started } from './rig.js';

scenario('a dev cannot open a pull request; devops ships one, and comments on it the second time', async () => {
  const repo = await project(claude, { connect: [] });
  const operations = await startGithub(repo);
  const create = ['gh', 'pr', 'create', '--head', 'main', '--title', 'x', '--body', 'x'];
  refused(await started(repo, ['comunicate', 'run', 'backend', '--', ...create]), 'operation-not-allowed');
  assert.equal(operations, []);

  const backend = repo.worktree('paging').as('backend');
  for (const [file, operation] of [
    ['src/api/a', 'PullRequestCreate'],
    ['src/api/b', 'CommentCreate'],
  ]) {
    ok(backend.commit({ [file]: 'x\n' }));
    ok(backend.cli('handoff'));
    const { all } = ok(await started(repo, ['comunicate', 'run', 'devops', '--', 'comunicate', 'ship', 'paging']));
    assert.match(all, PULL_REQUEST);
    assert.is(operations.at(-1).name, operation);
  }
  assert.match(operations.at(-1).variables.input.body, 'Handed off by `backend`');
});

test.run();
