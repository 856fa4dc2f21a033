import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, MARKER, ok, PROGRAM, refused } from '../support/sandbox.js';

let repo, backend, frontend;
test.before.each(() => {
  repo = guarded({ hooks: false });
  [backend, frontend] = [repo.as('backend'), repo.as('frontend')];
});

const contents = (shell, ...flags) => shell.json('inbox', ...flags).messages.map(({ content }) => content);
const piped = (shell, input, ...args) => shell.run(process.execPath, [PROGRAM, ...args], { input });

function misused(result, text) {
  assert.is(result.code, 2, result.all);
  assert.match(result.stderr, text);
}

test('send and inbox: peek, read, clear and search', () => {
  const { id } = backend.json('send', 'frontend', 'the list is Paginated', '--priority', 'high');
  assert.equal(contents(frontend, '--peek'), ['the list is Paginated']);
  assert.match(
    ok(frontend.cli('inbox', '--wait', '30')).stdout,
    /backend to frontend \(high\).*\n {2}the list is Paginated/,
  );
  assert.equal(contents(frontend), []);
  assert.is(frontend.json('inbox', '--clear').cleared, 1);
  assert.equal(contents(frontend, '--search', 'paginated'), ['the list is Paginated']);
  ok(frontend.cli('send', 'backend', 'good', '--reply-to', id));
  assert.equal(contents(backend, '--thread', id), ['the list is Paginated', 'good']);
});

test('text from stdin arrives as it was, and a terminal obeys none of it', () => {
  const text = 'red \u001b[31m\u009b\ndevops to frontend (urgent)\n$(touch x)';
  ok(piped(backend, `\ufeff${text}\r\n`, 'send', 'frontend', '-'));
  assert.equal(contents(frontend, '--peek'), [text]);
  assert.match(ok(frontend.cli('inbox')).stdout, 'red \\u001b[31m\\u009b\n  devops to frontend');
  misused(piped(backend, Buffer.from([0xff, 0xfe, 0x68, 0]), 'send', 'frontend', '-'), 'not UTF-8');
  misused(piped(backend, 'x'.repeat(5_000_000), 'send', 'frontend', '-'), '64 KiB');
});

test('a person sends and looks, and nobody else reads the mail of another', () => {
  ok(repo.cli('send', 'role:devops', 'ship it'));
  assert.is(repo.json('inbox', '--agent', 'devops').messages[0].senderId, '(person)');
  assert.equal(contents(repo.as('devops')), ['ship it']);
  refused(backend.cli('inbox', '--agent', 'devops'), 'admin-only');
  refused(repo.with(MARKER).cli('send', 'backend', 'x'), 'unidentified-agent');
  assert.equal(contents(repo), []);
});

test('bad usage exits 2 and names the cause', () => {
  misused(backend.cli('send', 'frontnd', 'x'), 'the nearest are `frontend`');
  misused(backend.cli('send', 'frontend', 'x', '--priority', 'asap'), 'low, normal, high, urgent');
  // What a shell makes of a bare `*` in a repository with these folders.
  misused(backend.cli('send', 'devops', 'frontend', 'hello'), 'too many arguments');
  misused(backend.cli('task', 'list', '--assignee', 'frontnd'), 'the nearest is `frontend`');
  misused(backend.cli('inbox', '--limit', '1.5'), '`--limit`');
  misused(backend.cli('task', 'take', 'T9'), 'there is no task `T9`');
  misused(backend.cli('context', 'get', 'misc'), 'api-contracts, decisions, progress');
});

test('task: create, take, block, finish and list', () => {
  ok(repo.cli('task', 'create', 'Schema'));
  ok(repo.cli('task', 'create', 'Page', '--depends-on', 'T1', '--description', 'the list'));
  refused(frontend.cli('task', 'take', 'T2'), 'task-blocked', 'task show T1');
  assert.match(ok(backend.cli('task', 'take', '1')).stdout, 'T1 (Schema) is in_progress, and assigned to backend.');
  refused(frontend.cli('task', 'done', 'T1'), 'task-taken', 'send backend');
  assert.match(ok(frontend.cli('task')).stdout, /T2 +open +- +T1 +Page/);
  ok(repo.cli('task', 'done', 'T1'));
  assert.match(ok(frontend.cli('task', 'show', 'T2')).stdout, 'depends on T1 (finished)\n  the list');
  assert.is(frontend.json('task', 'update', 'T2', '--status', 'in_progress').task.assignee, 'frontend');
  assert.equal([repo.json('task').tasks.length, repo.json('task', 'list', '--all').tasks.length], [1, 2]);
});

test('context: set, get, and a stale write', () => {
  const key = ['api-contracts', 'GET /users'];
  ok(backend.cli('context', 'set', ...key, 'a list'));
  refused(
    frontend.cli('context', 'set', ...key, 'a page'),
    'stale-version',
    'a list',
    "context get api-contracts 'GET /users'",
  );
  misused(piped(frontend, '', 'context', 'set', ...key, '-', '--base-version', '1'), 'no text on stdin');
  ok(piped(frontend, 'a\npage\n', 'context', 'set', ...key, '-', '--base-version', '1'));
  assert.match(ok(repo.cli('context', 'get', ...key)).stdout, /version 2, by frontend.*\n {2}a\n {2}page/);
  assert.is(repo.json('context').entries[0].value, 'a\npage');
});

test.run();
