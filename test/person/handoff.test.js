import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { follow, needs, unread } from '../support/person.js';
import { guarded, NO_HOOKS, ok } from '../support/sandbox.js';

test('a handoff is one message to devops until it is shipped, and its unguarded commits wait for the person', () => {
  const repo = guarded({ remote: true });
  const [backend, devops] = [repo.worktree('paging').as('backend'), repo.as('devops')];
  ok(backend.stage({ 'src/api/a.ts': 'x' }).git(...NO_HOOKS, 'commit', '-qm', 'x'));
  ok(backend.cli('handoff'));
  assert.is(unread(devops).length, 1);
  const [need] = needs(repo);
  assert.equal([need.kind, need.agentId, need.branch], ['approval', 'backend', 'paging']);
  ok(follow(repo, need.command));
  assert.match(backend.json('inbox').messages[0].content, 'A person approved');
  ok(devops.cli('ship', '--no-pr'));
  assert.equal([needs(repo), unread(devops), unread(backend).length], [[], [], 1]);
});

test.run();
