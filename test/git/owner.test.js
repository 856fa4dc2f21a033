import { readdirSync, readFileSync, renameSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { pushCommit } from '../../src/git/transfer.js';
import { ok, PROJECT, refused, repository } from '../support/sandbox.js';

test('doors, rules, operations and wording build no git commands', () => {
  const source = path.join(PROJECT, 'src');
  const files = readdirSync(source, { recursive: true }).filter((file) =>
    /(^doors.*|rules|operations|wording)\.ts$/.test(file),
  );
  const runsGit = (file) => /[ (](git|tryGit|gitBytes|slowGit|simpleGit)\(/.test(readFileSync(path.join(source, file)));
  assert.ok(files.length > 0);
  assert.equal(files.filter(runsGit), []);
});

test('a working tree whose git dir lies elsewhere is set up and guarded, also from a subfolder', () => {
  const plain = repository({ remote: true, files: { 'src/a.js': '1\n' } });
  renameSync(plain.path('.git'), plain.path('../apart.git'));
  const repo = plain.in('src').with({ GIT_DIR: '../../apart.git', GIT_WORK_TREE: '..' });
  ok(repo.cli('init'));
  ok(repo.cli('install-hooks'));
  const dev = repo.with({ COMUNICATE_TOKEN: repo.json('create-agent', 'dev', '--domain', 'src/api').token });
  ok(repo.cli('doctor'));
  ok(dev.commit({ 'api/b.js': '1\n' }));
  refused(dev.commit({ 'a.js': '2\n' }), 'unclaimed-file', 'src/a.js');
});

test("a push takes the caller's git settings, reports progress, and fails with git's reason on one line", async () => {
  const repo = repository({ remote: true });
  ok(repo.commit({ 'a.txt': 'a\n' }));
  const settings = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.sshCommand', GIT_CONFIG_VALUE_0: 'ssh -v' };
  const env = { ...repo.env, ...settings, GIT_SSH_COMMAND: 'ssh', GIT_CONFIG_PARAMETERS: "'core.pager'='cat'" };
  const push = { remote: 'origin', ref: 'refs/heads/main', commit: repo.out('rev-parse', 'HEAD') };
  const place = { root: repo.cwd, env };
  const steps = [];
  assert.is(await pushCommit(place, push, { onProgress: (step) => steps.push(step) }), 'pushed');
  assert.match(steps[0], /^git push: \w+, \d+%$/);
  const older = { ...push, commit: repo.out('rev-parse', 'HEAD~') };
  assert.is(await pushCommit(place, older), 'behind');
  ok(repo.git('-C', '../origin.git', 'config', 'receive.denyNonFastForwards', 'true'));
  const failure = await pushCommit(place, { ...older, force: { from: push.commit } }).catch((error) => error);
  assert.match(failure.message, /^`git push` failed: \[remote rejected\] \(non-fast-forward\); remote: [^\n]+$/);
});

test.run();
