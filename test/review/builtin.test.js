import { spawnSync } from 'node:child_process';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, refused } from '../support/sandbox.js';

// In pieces, so that no scanner takes this file for a leak.
const SECRET = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');
const CONFLICT = `${'<'.repeat(7)} HEAD\na\n${'='.repeat(7)}\nb\n${'>'.repeat(7)} side\n`;

function feature(options) {
  const repo = guarded({ remote: true, ...options });
  ok(repo.git('switch', '-qc', 'feature'));
  return { repo, backend: repo.as('backend'), devops: repo.as('devops') };
}

test('with nothing configured, secrets and conflict markers stop a handoff and a push, and no value is shown', () => {
  const { repo, backend, devops } = feature({ config: { review: { maxIterations: 0 } } });
  const files = {
    'src/api/a.js': `\nconst token = '${SECRET}';\n`,
    'src/api/b.md': CONFLICT,
    'src/api/c.md': 'Heading\n=======\n',
  };
  assert.is(ok(backend.commit(files)).all, '');
  for (const result of [
    backend.cli('handoff'),
    backend.cli('handoff', '--json'),
    devops.git('push', 'origin', 'feature'),
  ]) {
    refused(result, 'review-failed', 'secret/github', 'line 2', 'conflict-marker');
    assert.not.match(result.all, new RegExp(`${SECRET.slice(4, 20)}|c\\.md`));
  }
  assert.is(spawnSync('grep', ['-r', SECRET, repo.path('.git/comunicate')]).status, 1);
  assert.match(ok(repo.git('push', 'origin', 'feature')).all, /warning[\s\S]*\[review-failed\]/);
});

test('a secret that a later commit removed blocks, or if it is only to be noted, stays out of the story', () => {
  const { repo, backend } = feature({ files: { 'story.md': 'Status: Draft\n' } });
  ok(backend.commit({ 'src/api/a.js': `const token = '${SECRET}';\n` }));
  const leak = backend.out('rev-parse', '--short=12', 'HEAD');
  ok(backend.commit({ 'src/api/a.js': 'const token = process.env.TOKEN;\n' }));
  refused(backend.cli('handoff'), 'review-failed', `commit ${leak} still holds a secret`);
  ok(
    repo
      .write({ '.comunicaterc': 'review: { reviewers: [{ preset: builtin, severity: { history: HIGH } }] }' })
      .cli('apply'),
  );
  assert.match(ok(backend.cli('handoff', '--story', 'story.md')).all, `commit ${leak} still holds a secret`);
  assert.is(backend.read('story.md'), 'Status: Ready for Review\n');
});

test('what the remote has already is not held against a push, even when it is merged in', () => {
  const { repo, backend, devops } = feature();
  ok(backend.commit({ 'src/api/a.js': 'a\n' }));
  ok(devops.git('push', 'origin', 'feature'));
  const main = repo.worktree('other', 'main');
  ok(main.commit({ 'old.md': CONFLICT }));
  ok(main.git('push', 'origin', 'other:main'));
  ok(backend.git('merge', '-q', '--no-edit', 'origin/main'));
  ok(backend.commit({ 'src/api/a.js': 'b\n', 'src/api/image.bin': `\0${CONFLICT}` }));
  const { changed, files, unread } = backend.json('handoff').review;
  assert.equal([changed, files, unread], [2, 1, [{ path: 'src/api/image.bin' }]]);
  ok(devops.git('tag', '-am', 'v1', 'v1'));
  ok(devops.git('push', 'origin', 'feature', 'v1'));
  ok(devops.git('push', 'origin', ':feature'));
});

test('a push of a branch that is not checked out is reviewed as that branch has it', () => {
  const { backend, devops } = feature();
  ok(backend.commit({ 'src/api/b.md': CONFLICT }));
  ok(backend.git('switch', '-q', 'main'));
  refused(devops.git('push', 'origin', 'feature'), 'review-failed', 'src/api/b.md');
});

test('a secret in a UTF-16 file is found, unless it was there before', () => {
  const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
  const old = `token = ${SECRET}\r\n`;
  const { backend } = feature({ files: { 'src/api/old.ini': utf16(old) } });
  ok(
    backend.commit({
      'src/api/old.ini': utf16(`[a]\r\n${old}`),
      'src/api/le.ini': utf16(`[a]\r\n${old}`),
      'src/api/be.ini': utf16(old).swap16(),
    }),
  );
  const { findings } = JSON.parse(refused(backend.cli('handoff', '--json'), 'review-failed').stdout).review;
  assert.equal(
    findings.map(({ path, line }) => `${path}:${line}`),
    ['src/api/be.ini:1', 'src/api/le.ini:2'],
  );
});

test('examples in a document stop nobody, and a real secret beside them does', () => {
  const { backend } = feature();
  const examples = `postgres://postgres:postgres@localhost/test\n\n\`\`\`\n${CONFLICT}\`\`\`\n`;
  ok(backend.commit({ 'src/api/README.md': examples }));
  assert.match(ok(backend.cli('handoff')).stdout, '1 file passed review by builtin.');
  ok(backend.commit({ 'src/api/README.md': `${examples}${SECRET}\n${CONFLICT}` }));
  const { findings } = JSON.parse(refused(backend.cli('handoff', '--json'), 'review-failed').stdout).review;
  assert.equal(
    findings.map(({ line }) => line),
    [10, 11, 15],
  );
});

test('`reviewers: []` turns it off', () => {
  const { backend, devops } = feature({ config: { review: { reviewers: [] } } });
  ok(backend.commit({ 'src/api/b.md': CONFLICT }));
  ok(devops.git('push', 'origin', 'feature'));
});

test.run();
