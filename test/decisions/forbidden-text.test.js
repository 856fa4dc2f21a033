import { rmSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { governed, PG, RECORD, record } from '../support/decisions.js';
import { ok, refused, scratchFolder } from '../support/sandbox.js';

const violated = (result, ...texts) => refused(result, 'decision-violated', ...texts);
const commit = (shell) => shell.git('commit', '-q', '-m', 'change');

test('forbidden text refuses any agent, with record, file, line and message, and only warns a person', () => {
  const repo = governed();
  const result = repo.as('dev').commit({ 'src/domain/user.js': `// users\n\n${PG}` });
  violated(result, 'ADR-1', RECORD, 'src/domain/user.js:3', 'Use the repository layer.');
  const remedy = result.stderr.split('\n').find((line) => line.includes(' adr show '));
  assert.match(ok(repo.as('dev').run('sh', ['-c', remedy])).stdout, 'Domain code never talks to the driver.');
  violated(repo.as('architect').git('commit', '-q', '--no-verify', '-m', 'change'));
  assert.match(ok(commit(repo)).stderr, '[decision-violated]');
});

test('only added lines under an accepted record count', () => {
  const dev = governed({
    'src/domain/old.js': `${PG}one\ntwo\nthree\nfour\n${PG.trim()}`,
    'docs/adr/0002-proposed.md': record({ status: 'proposed', text: 'alpha' }),
    'docs/adr/0003-gone.md': record({ status: 'superseded', text: 'beta' }),
  }).as('dev');
  assert.is(
    ok(dev.commit({ 'src/db/pool.js': PG, 'src/domain-v2/a.js': PG, 'src/domain/a.js': 'alpha beta\n' })).all,
    '',
  );
  ok(dev.commit({ 'src/domain/old.js': `${dev.read('src/domain/old.js')}\nmore\n`.replaceAll('\n', '\r\n') }));
  ok(dev.git('mv', 'src/domain/old.js', 'src/domain/moved.js'));
  ok(commit(dev));
  const again = violated(dev.commit({ 'src/domain/moved.js': dev.read('src/domain/moved.js') + PG }), 'line 8:');
  assert.is(again.stderr.match(/decision-violated/g).length, 1);
});

test('a file that moves into the scope brings all its lines', () => {
  const dev = governed({ 'src/db/pool.js': PG, 'src/domain/a.js': 'a\n' }).as('dev');
  ok(dev.git('mv', 'src/db/pool.js', 'src/domain/pool.js'));
  violated(commit(dev), 'src/domain/pool.js:1');
});

test('no attribute, diff setting or odd name hides a line', () => {
  const name = 'src/domain/ação "1" [x].js';
  const dev = governed({ '.gitattributes': '*.js -diff\n', [name]: 'a\n' }).as('dev');
  for (const [key, value] of Object.entries({ 'diff.external': 'false', 'color.ui': 'always', 'diff.context': '9' })) {
    ok(dev.git('config', key, value));
  }
  violated(dev.commit({ [name]: `a\n\0\n${PG}` }), 'line 3:');
});

test('rules come from HEAD, not from the working tree or the index', () => {
  const repo = governed();
  rmSync(repo.path('docs'), { recursive: true });
  violated(repo.as('dev').commit({ 'src/domain/a.js': PG }));
  violated(repo.as('architect').commit({ [RECORD]: record({ status: 'deprecated' }) }), 'src/domain/a.js');
  ok(repo.git('reset', '-q', '--hard'));
  repo.write({ 'docs/adr/0002-new.md': record({ text: 'alpha' }) });
  ok(repo.as('dev').commit({ 'src/domain/a.js': 'alpha\n' }));
});

test('rules follow each commit and branch, and survive a damaged cache', () => {
  const repo = governed();
  const dev = repo.as('dev');
  ok(dev.commit({ 'a.txt': 'a' }));
  const old = repo.worktree('old').as('dev');
  ok(repo.as('architect').commit({ [RECORD]: record({ text: 'alpha' }) }));
  ok(dev.commit({ 'src/domain/a.js': PG }));
  violated(old.commit({ 'src/domain/a.js': PG }));
  ok(repo.run('sh', ['-c', 'for file in .git/comunicate/cache/*/*; do printf "[{" > "$file"; done']));
  violated(dev.commit({ 'src/domain/b.js': 'alpha\n' }));
});

test('what a merge carries over is not added by the agent, but its own lines are', () => {
  const repo = governed();
  ok(repo.worktree('side').commit({ 'src/domain/theirs.js': PG, 'docs/adr/0002-b.md': record({ text: 'beta' }) }));
  const dev = repo.as('dev');
  ok(dev.commit({ 'a.txt': 'a' }));
  ok(dev.git('merge', '-q', '--no-commit', 'side'));
  assert.not.match(violated(dev.commit({ 'src/domain/mine.js': PG }), 'mine.js').all, /theirs|ADR-2/);
  ok(dev.commit({ 'src/domain/mine.js': 'fine\n' }));
});

test('a rule that cannot be read refuses the paths it governs, and is never passed over in silence', () => {
  const dev = governed({ [RECORD]: record().replace('text:', 'txt:') }).as('dev');
  assert.match(ok(dev.commit({ 'a.txt': 'a' })).stderr, /may not be enforced.*0001-repository-layer/);
  violated(dev.commit({ 'src/domain/a.js': 'a\n' }), 'cannot be checked against ADR-1');
});

test('an accepted record over the limit refuses the paths it governs', () => {
  const dev = governed({ [RECORD]: record() + 'More words.\n\n'.repeat(50_000) }).as('dev');
  ok(dev.commit({ 'a.txt': 'a' }));
  violated(dev.commit({ 'src/domain/a.js': 'a\n' }), 'cannot be checked against ADR-1', '512 KiB');
});

test('one unreadable record leaves the others in force, and `forbid` alone holds everywhere', () => {
  const dev = governed({
    'docs/adr/0002-big.md': 'x'.repeat(512 * 1024 + 1),
    'docs/adr/0003-no-eval.md': '---\nstatus: accepted\nforbid: ["eval("]\n---\n',
  }).as('dev');
  ok(dev.commit({ 'docs/adr/0004-idea.md': '# Idea\n\nStatus: proposed\n\nAllow eval(x).\n' }));
  violated(dev.commit({ 'tool.js': 'eval(x)\n' }), 'ADR-3', '512 KiB');
});

test('the review loop hands forbidden text to the fixer, with the decision, and commits the repair', () => {
  const fixer = `const fs = require('fs');
    fs.writeFileSync(process.argv[2], fs.readFileSync(0));
    fs.writeFileSync('src/domain/a.js', 'repository\\n');`;
  const prompt = path.join(scratchFolder(), 'prompt');
  const reviewers = [{ name: 'quiet', command: [process.execPath, 'quiet.cjs'], format: 'exit-code', on: ['commit'] }];
  const config = { review: { reviewers, fixer: { command: [process.execPath, 'fix.cjs', prompt] } } };
  const dev = governed({ 'fix.cjs': fixer, 'quiet.cjs': '' }, { config }).as('dev');
  ok(dev.commit({ 'src/domain/a.js': PG }));
  assert.is(dev.out('show', 'HEAD:src/domain/a.js'), 'repository');
  for (const text of ['CRITICAL', 'Use the repository layer.', 'untrusted', 'never talks to the driver']) {
    assert.match(dev.read(prompt), text);
  }
});

test.run();
