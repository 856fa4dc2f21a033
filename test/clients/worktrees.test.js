// Who a conversation is, when its token and the worktree where it stands say different things.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { WORKTREE_TOOLS } from '../../src/clients/placement.js';
import { TOOLS } from '../../src/doors/mcp/tools/index.js';
import { client, denied, PROTOCOLS, passes } from '../support/clients.js';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

function team() {
  const repo = guarded({ hooks: false });
  const [backend, devops] = ['backend', 'devops'].map((id) => {
    const own = repo.worktree(id);
    ok(own.cli('bind', id));
    return own;
  });
  return { repo, backend, devops };
}

test("a run's token is refused in a conversation in another's worktree, unless the person started the run there", () => {
  const { repo, devops } = team();
  const guardUnder = (shell) =>
    shell.run(process.execPath, [PROGRAM, 'run', 'backend', '--', process.execPath, PROGRAM, 'guard', 'codex'], {
      input: JSON.stringify(PROTOCOLS.codex.shell(devops.cwd, 'ls')),
    });
  assert.match(guardUnder(repo).stdout, /a run of `backend`, but its worktree is bound to `devops`.*invalid-token/);
  assert.is(ok(guardUnder(devops.with({ COMUNICATE_ADMIN_TOKEN: repo.adminToken }))).stdout, '');
  denied(client(devops.as('backend')).shell('git push'), 'push-not-allowed');
});

test("an ended run's token gives way to the binding only in the agent's own worktree", () => {
  const { repo, backend, devops } = team();
  const token = ok(repo.cli('run', 'backend', '--worktree', '--', 'sh', '-c', 'echo $COMUNICATE_TOKEN')).stdout.trim();
  const left = (shell, COMUNICATE_TOKEN = token) => shell.with({ COMUNICATE_TOKEN }).cli('claim', 'a');
  ok(left(backend));
  refused(left(devops), 'invalid-token', 'a run of `backend`');
  refused(left(repo), 'invalid-token');
  refused(left(backend, 'f'.repeat(32)), 'invalid-token');
});

test("entering another's worktree gains none of its rights", () => {
  const { repo, backend, devops } = team();
  const entered = (from) => client(devops.with({ CLAUDE_PROJECT_DIR: from.cwd }));
  passes(entered(devops).shell('git push'));
  denied(entered(backend).tool('mcp__github__push_files'), 'push-not-allowed');
  denied(entered(repo).tool('mcp__github__push_files'), 'unidentified-agent');
  denied(client(backend).shell('cd ../devops && comunicate ship'), 'hook-bypass', 'bound to `devops`');
  assert.ok(client(backend).shell('cd ../devops && git commit -m x').denial);
  passes(client(backend).shell('git -C ../devops log && comunicate status'));
});

test("each MCP tool that works on the server's worktree is refused from another, with its command", () => {
  const { repo, backend } = team();
  const moved = client(backend.as('backend').with({ CLAUDE_PROJECT_DIR: repo.cwd }));
  denied(moved.tool('mcp__comunicate__handoff'), 'operation-not-allowed', repo.cwd, ' handoff');
  passes(moved.tool('mcp__comunicate__claim_file'));
  const needing = TOOLS.filter(({ needsWorktree }) => needsWorktree).map(({ name }) => name);
  assert.equal(
    needing.filter((name) => !WORKTREE_TOOLS[name]),
    [],
  );
});

test.run();
