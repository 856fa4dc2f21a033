import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { emptyFolder, MARKER, ok } from '../support/sandbox.js';

const folder = emptyFolder();

test('bad usage exits 2 and points to the help', () => {
  for (const args of [['clam'], ['claim'], ['whoami', '--loud'], ['whoami', 'extra']]) {
    const { code, stderr } = folder.cli(...args);
    assert.is(code, 2, args.join(' '));
    assert.match(stderr, '--help');
  }
  assert.is(folder.cli().code, 2);
  assert.match(ok(folder.cli('--version')).stdout, /^\d+\.\d+\.\d+\n$/);
});

test('generate-token needs no repository, and never repeats', () => {
  const tokens = [folder.json('generate-token').token, ok(folder.cli('generate-token')).stdout.trim()];
  for (const token of tokens) assert.match(token, /^[0-9a-f]{32}$/);
  assert.is.not(...tokens);
});

test("the demo plays with real refusals, whatever the caller's environment holds", () => {
  const { events } = folder.with({ ...MARKER, COMUNICATE_TOKEN: 'stray', GIT_DIR: '/nowhere' }).json('demo');
  const refusals = events.filter(({ exitCode }) => exitCode).map(({ output }) => /\[([a-z-]+)\]$/m.exec(output)?.[1]);
  for (const rule of ['unclaimed-file', 'claimed-by-other', 'push-not-allowed', 'checks-failed'])
    assert.ok(refusals.includes(rule), rule);
  assert.ok(events.some(({ who, command, exitCode }) => who === 'devops' && command === 'git push' && exitCode === 0));
  assert.match(events.find(({ command }) => command === 'comunicate conflicts').output, 'README.md');
  assert.match(events.findLast(({ command }) => command === 'comunicate land').output, /^Landed `agent\/frontend/);
  assert.match(
    events.at(-1).output,
    /Describe the checkout: landed in[\s\S]*has used 2 attempts[\s\S]*2 of 3 tasks landed/,
  );
});

test.run();
