import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, passes } from '../support/clients.js';
import { allowedCommit, assertGuards, log, logged, prepared } from '../support/hooks.js';
import { LEFTHOOK } from '../support/lefthook.js';
import { ok, refused } from '../support/sandbox.js';

const job = (event) => [event, { commands: { job: { run: log(event) } } }];
const CONFIG = JSON.stringify(Object.fromEntries(['pre-commit', 'pre-push'].map(job)));

function installed() {
  const repo = prepared({ 'lefthook.json': CONFIG }).with({ LEFTHOOK_BIN: LEFTHOOK });
  ok(repo.run(LEFTHOOK, ['install']));
  // An agent's install adds no step, and `git clean -x` takes its stand-in. lefthook's next install then drops the guard.
  ok(repo.as('backend').cli('install-hooks'));
  return { repo };
}

function cleanAndInstall(repo) {
  ok(repo.git('clean', '-fdxq'));
  ok(repo.run(LEFTHOOK, ['install']));
  return repo;
}

const assertNoPush = (repo) => refused(repo.as('backend').git('push', 'origin', 'HEAD:topic'), 'push-not-allowed');

test('the next commit is judged, and puts the guard back into every hook', () => {
  const repo = cleanAndInstall(installed().repo);
  assertGuards(repo);
  assert.equal(
    repo.json('doctor').findings.map(({ problem }) => problem.includes("lacks comunicate's step")),
    [true],
  );
  logged(repo);
  ok(allowedCommit(repo));
  assert.equal(logged(repo), ['pre-commit']);
  assertGuards(cleanAndInstall(repo));
});

test('with the step that a person adds, the guard never goes', () => {
  const { repo } = installed();
  assert.match(ok(repo.cli('install-hooks')).all, 'added a step');
  ok(repo.git('commit', '-am', 'add the step'));
  assert.not.match(ok(repo.cli('install-hooks')).all, 'step');
  assertNoPush(cleanAndInstall(repo));
  ok(repo.cli('uninstall-hooks'));
  ok(repo.as('backend').commit({ 'stray.txt': '' }));
});

test('the client guard puts it back before a push that it allows', () => {
  const { repo } = installed();
  const devops = repo.with({ COMUNICATE_TOKEN: repo.json('create-agent', 'devops').token });
  cleanAndInstall(repo);
  passes(client(devops).shell('git push'));
  assertNoPush(repo);
});

test('it does so before a commit too, where lefthook has replaced every hook that judges one', () => {
  const { repo } = installed();
  const config = Object.fromEntries(['pre-commit', 'prepare-commit-msg', 'pre-push'].map(job));
  const backend = cleanAndInstall(repo.write({ 'lefthook.json': JSON.stringify(config) })).as('backend');
  passes(client(backend).shell('git commit -m x'));
  refused(backend.commit({ 'stray.txt': '' }), 'unclaimed-file');
});

test('and before a commit, where another tool has since set `core.hooksPath`', () => {
  const repo = prepared();
  ok(repo.cli('install-hooks'));
  ok(repo.git('config', 'core.hooksPath', '.husky/_'));
  const backend = repo.as('backend');
  passes(client(backend).shell('git commit -m x'));
  refused(backend.commit({ 'stray.txt': '' }), 'unclaimed-file');
});

test("`run` and a conversation's start put it back, and say so", () => {
  const { repo } = installed();
  assert.match(client(cleanAndInstall(repo).as('backend')).start().context, 'installed again');
  assertNoPush(repo);
  assert.match(ok(cleanAndInstall(repo).cli('run', 'backend', '--', 'git', 'status')).all, 'installed again');
  assertNoPush(repo);
});

test.run();
