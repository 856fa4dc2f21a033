import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertGuards, hookState, prepared } from '../support/hooks.js';
import { ok, refused } from '../support/sandbox.js';

const FILES = { '.gitattributes': '*.bin filter=lfs diff=lfs merge=lfs -text\n' };

function assertUploads(repo, content) {
  const id = createHash('sha256').update(content).digest('hex');
  const uploaded = repo.path('../origin.git/lfs/objects', id.slice(0, 2), id.slice(2, 4), id);
  ok(repo.as('backend').commit({ 'src/large.bin': content }));
  refused(repo.as('backend').git('push', 'origin', 'main'), 'push-not-allowed');
  assert.not(existsSync(uploaded), 'a refused push uploads nothing');
  ok(repo.git('push', 'origin', 'main'));
  assert.ok(existsSync(uploaded));
}

test('after Git LFS: large files are uploaded, and its hooks come back', () => {
  const repo = prepared(FILES);
  ok(repo.git('lfs', 'install'));
  const before = hookState(repo);
  assert.equal(repo.json('install-hooks').beside, ['git-lfs']);
  assertUploads(repo, 'first');
  repo.git('lfs', 'install');
  assertUploads(repo, 'second');
  ok(repo.cli('uninstall-hooks'));
  assert.equal(hookState(repo), before);
});

for (const [route, files] of Object.entries({ 'hooks-folder': {}, dispatcher: { '.husky/pre-commit': '' } })) {
  test(`before Git LFS, on the ${route} route: files are uploaded without its hooks, and with them forced in`, () => {
    const repo = prepared({ ...FILES, ...files });
    assert.is(repo.json('install-hooks').route, route);
    ok(repo.git('lfs', 'install', '--skip-repo'));
    assertUploads(repo, 'first');
    ok(repo.git('lfs', 'update', '--force'));
    assert.is(repo.cli('doctor').code, 1);
    ok(repo.cli('doctor', '--fix'));
    assertGuards(repo);
    assertUploads(repo, 'second');
  });
}

test('files in a storage folder of its own are uploaded too', () => {
  const repo = prepared(FILES);
  ok(repo.cli('install-hooks'));
  ok(repo.git('config', 'lfs.storage', repo.path('../storage')));
  ok(repo.git('lfs', 'install', '--skip-repo'));
  assertUploads(repo, 'first');
});

test.run();
