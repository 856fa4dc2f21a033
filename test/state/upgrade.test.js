// The private files of the first release, written here under its names and in its formats, count after an upgrade.
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { reviewed } from '../support/reviewers.js';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';
import { FILE, lines, team } from '../support/work.js';

const edit = (agent, text, file = FILE) => agent.commit({ [file]: lines({ 2: text }) });
const receiptOf = (repo, commit) => repo.read(`.git/comunicate/receipts/${commit.slice(0, 2)}`);

function withOldGuard(repo) {
  copyFileSync(new URL('version-1-guard.sh', import.meta.url), repo.path('.git/comunicate-hooks/guard.sh'));
  return repo;
}

/** Writes the files as if no later program had used its state yet. */
function withOldFiles(repo, files) {
  ok(repo.run('rm', ['-rf', '.git/comunicate/state']));
  return repo.write(files);
}

test("the first release's guard.sh refuses and records as before, until `doctor --fix` replaces it", () => {
  const { repo, a } = team();
  withOldGuard(repo);
  for (const flags of [[], ['--no-verify']]) {
    assert.is(ok(a.commit({ 'src/api/a.txt': `${flags}` }, ...flags)).all, '');
    const commit = a.out('rev-parse', 'HEAD');
    assert.match(receiptOf(repo, commit), `${commit} backend `);
    refused(a.commit({ 'src/web/a.txt': 'x' }, ...flags), 'unclaimed-file');
    ok(a.git('reset', '-q', '--hard'));
  }
  assert.match(repo.cli('doctor').stdout, 'guard.sh');
  ok(repo.cli('doctor', '--fix'));
  ok(a.commit({ 'src/api/b.txt': 'x' }));
  ok(a.cli('handoff'));
  assert.not(existsSync(repo.path('.git/worktrees/backend/comunicate-pending')));
});

test('a commit gets its receipt though guard.sh is replaced while its editor is open', () => {
  const repo = withOldGuard(guarded());
  const install = `env -u COMUNICATE_TOKEN -u GIT_INDEX_FILE "${process.execPath}" "${PROGRAM}" install-hooks; :`;
  const backend = repo.as('backend').with({ GIT_EDITOR: install });
  ok(backend.commit({ 'src/api/a.txt': 'x' }, '--edit'));
  assert.not.match(repo.read('.git/comunicate-hooks/guard.sh'), 'comunicate-pending');
  const commit = repo.out('rev-parse', 'HEAD');
  assert.match(receiptOf(repo, commit), `${commit} backend `);
});

test('the mark of an edit from before a claim, and the order of two conflicting branches, still decide commits', () => {
  const { repo, a, b } = team({ config: { conflicts: 'deny' } });
  const path = 'src/api/user.txt';
  ok(edit(b, 'b'));
  ok(b.cli('claim', path));
  const [{ sequence, claimedAt }] = JSON.parse(repo.read('.git/comunicate/registry/claims.json')).claims;
  refused(edit(a, 'before', path), 'claimed-by-other');
  const fact = JSON.stringify(['prior edit', sequence, claimedAt, path, a.out('hash-object', path)]);
  const wait = { branch: 'agent/frontend', behind: 'agent/backend', at: Date.now() };
  withOldFiles(repo, {
    [`.git/comunicate/work/mark-${createHash('sha256').update(fact).digest('hex')}`]: '',
    '.git/comunicate/work/waits.json': JSON.stringify([wait]),
    '.git/comunicate/work/reverts.json': '{"refs/heads/old":"1"}',
    '.git/comunicate-conversations/missed-mail/-backend': '',
  });
  ok(edit(a, 'before', path));
  assert.match(ok(edit(a, 'a')).stderr, /warning.*conflicts-with-unlanded/);
  assert.match(repo.read('.git/comunicate/state/work/reverts.json'), 'refs/heads/old');
  assert.ok(existsSync(repo.path('.git/comunicate/state/conversations/missed-mail/-backend')));
  for (const old of ['comunicate/work', 'comunicate-conversations'])
    assert.not(existsSync(repo.path('.git', old)), old);
});

test('a live run keeps its shims, and ports stay', () => {
  const repo = guarded({ hooks: false });
  const shim = `.git/comunicate-runs/${process.pid}/gh`;
  withOldFiles(repo, { [shim]: 'shim\n', '.git/comunicate/ports': '#7\nbackend\ndevops\n' });
  assert.is(ok(repo.cli('run', 'devops', '--', 'sh', '-c', 'echo $COMUNICATE_PORT')).stdout, '20080\n');
  assert.is(repo.read(shim), 'shim\n');
});

test("an unbound worktree's work is still its last agent's", () => {
  const { repo, a } = team();
  ok(edit(a, 'a'));
  repo.worktree('unbound').write({ [FILE]: lines({ 2: 'b' }) });
  repo.write({ '.git/worktrees/unbound/comunicate-last-agent': 'devops' });
  assert.match(ok(repo.cli('conflicts')).stdout, '(devops)');
});

test('a finding from the old review cache can be waived', () => {
  const { repo, backend } = reviewed();
  const findings = backend.stage({ 'src/api/a.txt': 'MEH\n' }).json('review', '--staged').review.documented;
  withOldFiles(repo, { '.git/comunicate/review-cache/1a2b.json': JSON.stringify({ findings }) });
  ok(repo.cli('review', '--accept', findings[0].id, '--reason', 'a test word'));
});

test.run();
