// Reviews beside the real Git LFS.
import { createHash } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reviewed, tool } from '../support/reviewers.js';
import { ok, refused } from '../support/sandbox.js';

// In pieces, so that no scanner takes this file for a leak.
const SECRET = ['ghp', 'wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx'].join('_');

function withLfs(reviewers) {
  const files = { '.gitattributes': '*.dat filter=lfs diff=lfs merge=lfs -text\n' };
  const { repo, backend } = reviewed({ review: { reviewers }, remote: true, files });
  ok(repo.git('lfs', 'install', '--skip-repo'));
  ok(repo.git('switch', '-qc', 'feature'));
  return { repo, backend };
}

test('a secret in a text file under LFS is found', () => {
  const { backend } = withLfs([{ preset: 'builtin' }]);
  ok(backend.commit({ 'src/api/a.dat': `1\n2\n3\n4\n${SECRET}\n` }));
  refused(backend.cli('handoff'), 'review-failed', 'src/api/a.dat', 'line 5', 'secret/github');
});

test('reviewers get the objects that the clone has; one that it lacks is named, and not downloaded', () => {
  const reviewer = tool(`fs.writeFileSync(process.env.HOME + '/seen', args.map(read).join(' '));`);
  const { repo, backend } = withLfs([
    { preset: 'builtin' },
    { name: 'mine', command: reviewer.command, on: ['handoff'] },
  ]);
  ok(backend.commit({ 'src/api/far.dat': 'far', 'src/api/near.dat': 'near' }));
  ok(repo.git('push', '-q', 'origin', 'feature'));
  const id = createHash('sha256').update('far').digest('hex');
  const object = repo.path('.git/lfs/objects', id.slice(0, 2), id.slice(2, 4), id);
  renameSync(object, repo.path('../object'));

  const review = (...flags) => [
    ok(backend.cli('review', '--committed', ...flags)).stdout,
    repo.read(`${repo.env.HOME}/seen`),
  ];
  assert.equal(review('--fresh'), [
    '1 file passed review by builtin, mine.\nNot searched by any reviewer: src/api/far.dat\n',
    'near',
  ]);
  assert.not.ok(existsSync(object));
  renameSync(repo.path('../object'), object);
  assert.equal(review(), ['2 files passed review by builtin, mine.\n', 'far near']);
});

test.run();
