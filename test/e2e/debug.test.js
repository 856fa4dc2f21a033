import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok } from '../support/sandbox.js';

const debugging = (who) => who.with({ COMUNICATE_DEBUG: '1' });

test('the debug log has each program with its time, and leaves stdout as it is', () => {
  const repo = guarded();
  const quiet = ok(repo.cli('conflicts', '--json'));
  const { stdout, stderr } = ok(debugging(repo).cli('conflicts', '--json'));
  assert.match(stderr, /^comunicate debug: \d+ ms: git /m);
  assert.equal([stdout, quiet.stderr], [quiet.stdout, '']);
});

test('the debug log has an error that a commit passes over', () => {
  const repo = guarded();
  ok(repo.run('sh', ['-c', 'rm -rf .git/comunicate/cache && touch .git/comunicate/cache']));
  const { stderr } = ok(debugging(repo.as('backend')).commit({ 'src/api/a.js': 'a\n' }));
  assert.match(stderr, /^comunicate debug: ignored: Error: E[A-Z]+: .*cache/m);
});

test('the debug log masks the secrets of the environment', () => {
  const repo = debugging(guarded()).with({ DEPLOY_TOKEN: 'very-secret-name' });
  const { stderr } = repo.cli('approve', 'very-secret-name');
  const logged = stderr.split('\n').filter((line) => line.startsWith('comunicate debug: '));
  assert.match(logged.join('\n'), 'refs/heads/***');
  assert.not.match(logged.join('\n'), 'very-secret-name');
});

test.run();
