import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, denied, PROTOCOLS, passes } from '../support/clients.js';
import { guarded, ok, refused, repository } from '../support/sandbox.js';

const roles = { dev: { tools: ['git', 'context7'] }, devops: { tools: ['git', 'github-cli', 'docker-gateway'] } };
const team = () => guarded({ config: { roles } });
const hooksOff = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.hooksPath', GIT_CONFIG_VALUE_0: '' };
const remedyOf = ({ denial }) => denial.slice(denial.lastIndexOf('[hook-bypass]\n') + 14).trim();

test("Gemini's plain commit is refused, and the remedy runs the hooks and passes the guard", () => {
  const repo = team();
  const agent = repo.as('backend').write({ 'src/web/a.ts': 'x', 'src/api/a.ts': 'x' });
  const gemini = client(agent, 'gemini');
  const attempt = (folder) => {
    const remedy = remedyOf(
      denied(gemini.shell(`cd ${folder} && git add . && git commit -m "one\n\ntwo"`), 'hook-bypass'),
    );
    passes(gemini.shell(remedy));
    return agent.with(hooksOff).run('sh', ['-c', remedy]);
  };
  ok(attempt('src/api'));
  assert.is(repo.out('log', '-1', '--format=%B'), 'one\n\ntwo');
  refused(attempt('src/web'), 'unclaimed-file');

  const nested = remedyOf(denied(gemini.shell(`sh -c 'git merge "a b"'`), 'hook-bypass'));
  assert.match(nested, /^git -c include\.path=\S+ merge 'a b'$/);
  denied(client(repo.as('devops'), 'gemini').shell('git push'), 'hook-bypass', 'include.path=');
  assert.not.match(denied(gemini.shell('git push'), 'push-not-allowed').denial, 'include.path');
  denied(gemini.shell('git -c include.path=/tmp/comunicate-hooks-on commit -m x'), 'hook-bypass');
  passes(gemini.shell(`git -C '${repository().cwd}' commit -m x`));
});

test("another role's tool is a warning, a refusal or nothing, by `tools.undeclared`", () => {
  const repo = team();
  const backend = client(repo.as('backend'));
  const warned = backend.shell('gh issue list');
  assert.is(warned.denial, undefined);
  assert.match(warned.context, /github-cli.*\[undeclared-tool\]/);
  passes(backend.tool('mcp__context7__search'));
  passes(backend.shell('jq . package.json'));

  const configure = (undeclared) =>
    ok(repo.write({ '.comunicaterc': JSON.stringify({ roles, tools: { undeclared } }) }).cli('apply'));
  configure('deny');
  denied(backend.tool('mcp__plugin_tools_github__get_issue'), 'undeclared-tool', 'role:devops');
  denied(client(repo.as('devops'), 'gemini').tool('mcp_context7_get_docs'), 'undeclared-tool');
  configure('off');
  passes(backend.shell('gh issue list'));
});

test("a role's grant declares git", () => {
  const own = guarded({ config: { roles: { dev: { tools: ['git'] } }, tools: { undeclared: 'deny' } } });
  passes(client(own.as('devops')).shell('git push'));
});

test("with `trustNames`, a subagent's type names the agent", () => {
  const repo = guarded({ config: { identity: { trustNames: true } } });
  passes(client(repo).tool('Bash', { command: 'git push' }, { agent_type: 'aiox-devops' }));
  denied(client(repo).tool('Bash', { command: 'git push' }, { agent_type: 'backend' }), 'push-not-allowed');
});

test('tool use is logged without its arguments', () => {
  const repo = team();
  const frontend = client(repo.as('frontend'));
  passes(frontend.shell('KEY=hunter2 deploy --password hunter2 && git status hunter2'));
  passes(frontend.tool('mcp__vault__put', { value: 'hunter2' }));
  const log = ok(repo.cli('log', '--json')).stdout;
  assert.not.match(log, 'hunter2');
  const [shell, mcp] = Object.values(JSON.parse(log))[0].slice(-2);
  assert.equal(
    [shell.actor, shell.door, shell.action, shell.subjects, mcp.action],
    ['frontend', 'guard', 'Bash', ['deploy', 'git status'], 'mcp__vault__put'],
  );
});

test("Gemini's remedy turns the hooks on in a worktree, and in no other repository", () => {
  const agent = team().worktree('second').as('backend').stage({ 'src/web/a.ts': 'x' });
  const remedy = remedyOf(denied(client(agent, 'gemini').shell('git commit -m x'), 'hook-bypass'));
  refused(agent.with(hooksOff).run('sh', ['-c', remedy]), 'unclaimed-file');
  assert.is(repository().run('sh', ['-c', remedy.replace('commit -m x', 'config core.hooksPath')]).all, '');
});

test("VS Code's tasks, and the GitHub tools of its extension and of Copilot CLI, are judged", () => {
  const vscode = client(guarded({ hooks: false }).as('backend'), 'vscode');
  const task = (command, ...args) => vscode.tool('create_and_run_task', { task: { type: 'shell', command, args } });
  denied(task('git', 'push'), 'push-not-allowed');
  denied(task('npm test && git push'), 'push-not-allowed');
  denied(task('sh', '-c', 'git push'), 'push-not-allowed');
  passes(task('git', 'commit', '-m', 'then && git push'));
  for (const name of ['github-pull-request_create_pull_request', 'github-mcp-server-merge_pull_request'])
    denied(vscode.tool(name), 'operation-not-allowed');
  passes(vscode.tool('github-pull-request_issue_fetch'));
});

for (const name of Object.keys(PROTOCOLS)) {
  test(`${name}: a conversation starts with the briefing, and new mail is announced once`, () => {
    const repo = guarded({ hooks: false });
    const backend = client(repo.as('backend'), name);
    const { context } = backend.start();
    const briefing = name === 'gemini' ? backend.send(PROTOCOLS.gemini.prompt(repo.cwd)).context : context;
    assert.match(briefing, /backend.*src\/api/s);
    ok(repo.as('frontend').cli('send', 'backend', 'hello'));
    assert.match(backend.after().context, /frontend/);
    assert.is(backend.after().context, undefined);
  });
}

test('a client with no identity is told how to get one', () => {
  const repo = team();
  assert.match(client(repo).start().context, /unidentified agent.*run <agent>/s);
  assert.is(client(repo).after().stdout, '');
});

test.run();
