import { deepStrictEqual as same } from 'node:assert';
import { existsSync, rmSync, statSync, truncateSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { openFileStore } from '../../src/store/files/index.js';
import { guarded, ok, refused } from '../support/sandbox.js';
import { fill } from '../support/store-samples.js';
import { movesWhole, overwritesOnlyWhenTold, workIn } from '../support/transfer.js';

function place(agents = {}) {
  const repo = guarded({ agents, hooks: false });
  return { repo, store: openFileStore(repo.path('.git/comunicate'), true) };
}

async function sample() {
  const { repo, store } = place();
  await fill(store);
  ok(repo.cli('store', 'export', '../all.jsonl'));
  return { store, text: repo.read('../all.jsonl') };
}

test('everything moves, and importing again doubles nothing', () => movesWhole(place(), place()));

test('an import replaces data only when told to, and saves it first', () => overwritesOnlyWhenTold(place()));

test('an export is private, and takes the place of a file only when told to', () => {
  const { repo } = place();
  repo.write({ 'notes.txt': 'mine' });
  const refusal = repo.cli('store', 'export', 'notes.txt');
  same([refusal.code, repo.read('notes.txt')], [2, 'mine']);
  assert.match(refusal.stderr, '--force');
  assert.match(repo.cli('store', 'export', '.git', '--force').stderr, 'is no file');
  ok(repo.cli('store', 'export', 'notes.txt', '--force'));
  assert.match(repo.read('notes.txt'), /^\{"format":"comunicate-store","version":2,/);
  if (process.platform !== 'win32') assert.is(statSync(repo.path('notes.txt')).mode & 0o777, 0o600);
});

test('an agent can do neither without the admin token', () => {
  const { repo } = place({ backend: {} });
  const agent = repo.as('backend');
  refused(agent.cli('store', 'export', 'all.jsonl'), 'admin-only');
  assert.not.ok(existsSync(repo.path('all.jsonl')));
  ok(agent.with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken }).cli('store', 'export', 'all.jsonl'));
  assert.not.match(repo.read('all.jsonl'), repo.tokens.backend);
  refused(agent.cli('store', 'import', 'all.jsonl'), 'admin-only');
});

test('a store that has lost its files is not exported as an empty one', () => {
  const { repo } = place();
  for (const folder of ['registry', 'spare/registry'])
    rmSync(repo.path('.git/comunicate', folder), { recursive: true });
  assert.is(repo.cli('store', 'export', 'all.jsonl').code, 3);
  assert.not.ok(existsSync(repo.path('all.jsonl')));
});

test('600 MB with no line break is refused with the limit', () => {
  const { repo } = place();
  repo.write({ 'huge.jsonl': '{"format":' });
  truncateSync(repo.path('huge.jsonl'), 600 * 2 ** 20);
  const { code, stderr } = repo.cli('store', 'import', 'huge.jsonl');
  assert.is(code, 2, stderr);
  assert.match(stderr, 'a line of an export may hold 32 MiB');
});

test('a file saved with a byte order mark, CRLF and blank lines is the same file', async () => {
  const [from, { repo, store }] = [await sample(), place()];
  repo.write({ 'saved.jsonl': `\ufeff${from.text.replaceAll('\n', ' \r\n\r\n')}` });
  ok(repo.cli('store', 'import', 'saved.jsonl'));
  same({ ...(await workIn(store)), adminTokenHash: '' }, { ...(await workIn(from.store)), adminTokenHash: '' });
});

test('a file that is wrong anywhere is refused with the cause, and nothing is imported', async () => {
  const [{ text }, { repo, store }] = [await sample(), place()];
  const lines = text.trimEnd().split('\n');
  const before = await workIn(store);
  const cases = [
    ['', 'is empty'],
    [Buffer.from(`\ufeff${text}`, 'utf16le'), 'in UTF-8'],
    [text.replace('"version":2', '"version":3'), 'has format version 3'],
    [text.slice(0, -200), 'cut short'],
    [lines.slice(0, -1).join('\n'), 'its last line is missing'],
    [lines.toSpliced(3, 1).join('\n'), 'is not whole: its last line counts'],
    [text + text, 'more after the end'],
    [lines.toSpliced(3, 1, lines[2]).join('\n'), 'line 4: an earlier line has the same'],
    [text.replace('"recipientId":"ann"', '"recipientId":"../ann"'), '`messages.recipientId`'],
    [text.replace('"status":"open"', '"status":"open","colour":1'), 'colour'],
    [text.replace('{"waivers":', '{"constructor":'), 'no kind of record `constructor`'],
  ];
  for (const [content, cause] of cases) {
    const { code, stderr } = repo.write({ 'bad.jsonl': content }).cli('store', 'import', 'bad.jsonl', '--replace');
    assert.is(code, 2, stderr);
    assert.match(stderr, cause);
  }
  assert.match(repo.cli('store', 'import', 'absent.jsonl').stderr, 'there is no file');
  same(await workIn(store), before);
});

function editedByHand(edit) {
  const { repo, store } = place({ backend: {} });
  ok(repo.as('backend').cli('claim', 'a.ts', 'b.ts'));
  const state = JSON.parse(repo.read('.git/comunicate/registry/claims.json'));
  edit(state.claims);
  repo.write({ '.git/comunicate/registry/claims.json': JSON.stringify(state) });
  return { repo, store, exported: repo.json('store', 'export', '../all.jsonl') };
}

test('a claim with no `claimedAt` is the same claim to a reader, `doctor`, an export and an import', async () => {
  const { repo, store, exported } = editedByHand(([claim]) => delete claim.claimedAt);
  assert.is(repo.json('list-claims').claims[0].claimedAt, '1970-01-01T00:00:00.000Z');
  assert.is(exported.warning, undefined);
  assert.not.match(repo.cli('doctor').all, 'claimedAt');
  // Version 1 exported it as it stood.
  const asItStood = repo.read('../all.jsonl').replace(/,"claimedAt":"1970[^"]*"/, '');
  assert.is.not(asItStood, repo.read('../all.jsonl'));
  const to = place();
  ok(to.repo.write({ 'old.jsonl': asItStood }).cli('store', 'import', 'old.jsonl'));
  same(await to.store.claims.read(), await store.claims.read());
});

test('a record that opens but cannot be imported is named alike by `doctor`, an export and an import', () => {
  const { repo, exported } = editedByHand(([, claim]) => Object.assign(claim, { claimedAt: 'noon' }));
  assert.is(repo.json('list-claims').claims.length, 2);
  const cause = '`claims.claimedAt`: it must be a time';
  assert.match(exported.warning, `record 2 of the store's \`claims\`: ${cause}`);
  assert.match(repo.cli('doctor').all, exported.warning);
  assert.match(repo.cli('store', 'import', '../all.jsonl').stderr, cause);
});

test.run();
