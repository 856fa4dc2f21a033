// The design's limits, just under and far over, with a cap on memory and a guard against hanging.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, denied, PROTOCOLS } from '../support/clients.js';
import { record } from '../support/decisions.js';
import { tool } from '../support/reviewers.js';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=192' };
const HANG = { timeout: 120_000 };
const MIB = 1024 * 1024;
const numbered = (count, name) => Array.from({ length: count }, (_, n) => name(n));
const cli = (shell, ...args) => shell.with(CAPPED).run(process.execPath, [PROGRAM, ...args], HANG);

function overLimit({ code, stderr }, limit, exitCode = 2) {
  assert.is(code, exitCode, stderr);
  assert.ok(stderr.includes('over the limit') && stderr.includes(limit), stderr);
}

test('a config of 1 MiB', () => {
  const repo = guarded({ agents: {} });
  const listing = (count) => `open:\n${numbered(count, (n) => `  - lib/${String(n).padStart(11, '0')}\n`).join('')}`;
  ok(cli(repo.write({ '.comunicaterc': listing(52_000) }), 'apply'));
  overLimit(cli(repo.write({ '.comunicaterc': listing(2_000_000) }), 'apply'), '1 MiB');
  const bomb = `a0: &a0 [x, x]\n${numbered(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]\n`).join('')}`;
  overLimit(cli(repo.write({ '.comunicaterc': bomb }), 'apply'), '1 MiB');
});

test('a path of 4,096 bytes', () => {
  const backend = guarded({ hooks: false }).as('backend');
  ok(cli(backend, 'claim', `${'d/'.repeat(2047)}ff`));
  overLimit(cli(backend, 'claim', 'd/'.repeat(12_000)), '4,096 bytes');
});

test('1,000 agents', () => {
  const agents = (count) => Object.fromEntries(numbered(count, (n) => [`a${n}`, { domains: [`d${n}`] }]));
  const repo = guarded({ config: { agents: agents(999) }, agents: { last: { domains: ['last'] } } });
  ok(repo.as('last').with(CAPPED).commit({ 'last/a.js': 'x' }));
  overLimit(cli(repo, 'create-agent', 'extra'), '1,000 agents');
  overLimit(cli(repo.write({ '.comunicaterc': JSON.stringify({ agents: agents(20_000) }) }), 'apply'), '1,000 agents');
});

test('20,000 live claims', () => {
  const repo = guarded();
  const backend = repo.as('backend');
  // A Windows command line holds 32,767 characters.
  const batch = process.platform === 'win32' ? 2500 : 20_000;
  for (let from = 0; from < 20_000; from += batch)
    ok(cli(backend, 'claim', ...numbered(batch, (n) => `c/${from + n}`)));
  overLimit(cli(backend, 'claim', ...numbered(batch, (n) => `e/${n}`)), '20,000 live claims');
  refused(repo.as('frontend').with(CAPPED).commit({ 'c/19999': 'x' }), 'claimed-by-other');
  ok(cli(backend, 'release'));
  assert.equal(repo.json('list-claims').claims, []);
});

test('100,000 paths in a commit', () => {
  const repo = guarded();
  const blob = repo.out('rev-parse', 'HEAD:README.md');
  const commit = (who, folder, count) => {
    const input = numbered(count, (n) => `${folder}/${n % 500}/${n}`)
      .sort()
      .map((path) => `100644 ${blob}\t${path}\n`)
      .join('');
    ok(repo.git('read-tree', 'HEAD'));
    ok(repo.run('git', ['update-index', '--index-info'], { input }));
    return who.with(CAPPED).run('git', ['commit', '-qm', 'x'], HANG);
  };
  refused(commit(repo.as('frontend'), 'src/api', 100_000), 'unclaimed-file', 'and 99950 more');
  overLimit(commit(repo.as('backend'), 'src/api', 300_000), '100,000 paths', 1);
  ok(commit(repo.as('backend'), 'src/api', 100_000));
});

test('a message or a context value of 64 KiB', () => {
  const backend = guarded({ hooks: false }).as('backend').with(CAPPED);
  for (const command of [
    ['send', 'frontend'],
    ['context', 'set', 'progress', 'notes'],
  ]) {
    const piped = (bytes) =>
      backend.run(process.execPath, [PROGRAM, ...command, '-'], { ...HANG, input: 'x'.repeat(bytes) });
    overLimit(piped(64 * MIB), '64 KiB');
    overLimit(piped(64 * 1024 + 1), '64 KiB');
    ok(piped(64 * 1024));
  }
});

test("a client hook's input of 16 MiB", () => {
  const repo = guarded({ hooks: false });
  const backend = client(repo.as('backend').with(CAPPED));
  const write = (bytes) => {
    const payload = PROTOCOLS.claude.edit(repo.cwd, repo.path('src/web/big.txt'));
    return backend.send({ ...payload, tool_input: { ...payload.tool_input, content: 'x'.repeat(bytes) } });
  };
  denied(write(16 * MIB - 4096), 'unclaimed-file');
  overLimit(write(128 * MIB), '16 MiB');
});

test("a reviewer's output of 32 MiB", () => {
  const { command } = tool(`
    const finding = { message: 'x'.repeat(1024 * 1024 - 1024), severity: 'ERROR', location: { path: args[0] } };
    const emit = (left) => left > 0 && process.stdout.write(JSON.stringify(finding) + '\\n', () => emit(left - 1));
    emit(Number(fs.readFileSync(args[0], 'utf8')));`);
  const repo = guarded({ config: { review: { reviewers: [{ name: 'wordy', command, format: 'rdjsonl' }] } } });
  const review = (mebibytes) =>
    cli(repo.as('backend').stage({ 'src/api/a.txt': `${mebibytes}` }), 'review', '--staged');
  refused(review(32), 'review-failed');
  refused(review(256), 'review-inconclusive', '32 MiB');
});

test('a decision record of 512 KiB', () => {
  const repo = guarded({ hooks: false });
  const validate = (bytes) => {
    const text = record({ governs: 'README.md' }).padEnd(bytes, '\nSome prose, with *emphasis*.\n');
    return cli(repo.write({ 'docs/adr/0001-long.md': text }), 'adr', 'validate');
  };
  ok(validate(512 * 1024));
  const { code, stdout } = validate(48 * MIB);
  assert.is(code, 1);
  assert.match(stdout, 'over the limit: a decision record may hold 512 KiB');
});

test.run();
