import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, refused } from '../support/sandbox.js';

test('tags inside a pushed branch are not reviewed again, and a tag beyond it is', () => {
  const counter = "require('fs').appendFileSync(process.env.HOME + '/runs', 'x')";
  const reviewers = [
    { preset: 'builtin' },
    { name: 'counter', command: [process.execPath, '-e', counter], on: ['push'] },
  ];
  const devops = guarded({ remote: true, config: { review: { reviewers } } }).as('devops');
  for (const n of [1, 2, 3]) {
    ok(devops.commit({ 'deploy/a.txt': `${n}\n` }));
    ok(devops.git('tag', '-m', 'release', `v${n}`));
  }
  ok(devops.git('tag', 'a-blob', 'HEAD:deploy/a.txt'));
  ok(devops.git('push', '--tags', 'origin', 'main'));
  assert.is(devops.read('../home/runs'), 'x');

  ok(devops.commit({ 'deploy/a.txt': '4\n' }));
  ok(devops.git('switch', '-q', '--detach'));
  ok(devops.commit({ 'deploy/b.txt': `${'<'.repeat(7)} ours\n` }));
  ok(devops.git('tag', 'beyond'));
  refused(devops.git('push', '--tags', 'origin', 'main'), 'review-failed', 'deploy/b.txt');
});

test.run();
