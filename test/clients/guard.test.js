import { cpSync, readdirSync, rmSync, statSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, denied, PROTOCOLS, passes } from '../support/clients.js';
import { guarded, ok, PROGRAM, PROJECT, repository, scratchFolder, TEAM } from '../support/sandbox.js';

const project = () =>
  guarded({
    config: { roles: { qa: { block: ['git commit', 'git reset --hard'] } } },
    agents: { ...TEAM, qa: {} },
    files: {
      '.gitignore': 'dist\n.claude/settings.local.json\n',
      'src/web/app.ts': '',
      'src/api/user.ts': '',
      '.claude/settings.json': '{}',
      'docs/adr/0001-use-sql.md': '# 1. Use SQL\n\n## Status\n\nAccepted\n',
    },
  });

/** The `dist` folder of a copy that has not run yet. */
function copyOfProgram() {
  const dist = path.join(scratchFolder(), 'dist');
  cpSync(path.dirname(PROGRAM), dist, { recursive: true, filter: (file) => !file.endsWith('.cache') });
  cpSync(path.join(PROJECT, 'package.json'), path.join(dist, '../package.json'));
  return dist;
}

/** Each test gets a project of its own. */
function inProject(name, body) {
  test(name, () => {
    const repo = project();
    body({ repo, backend: client(repo.as('backend')), devops: client(repo.as('devops')) });
  });
}

for (const name of Object.keys(PROTOCOLS)) {
  inProject(`${name}: commands and edits are answered in its own protocol`, ({ repo }) => {
    const agent = client(repo.as('backend'), name);
    denied(agent.shell('git -C . push'), 'push-not-allowed', 'role:devops');
    passes(agent.shell('git log -n 3'));
    denied(agent.edit(repo.path('src/web/new.ts')), 'unclaimed-file', 'claim src/web/new.ts');
    passes(agent.edit('src/api/new.ts'));
  });
}

inProject('operations follow the role', ({ repo, backend, devops }) => {
  denied(backend.shell('gh -R o/r pr merge 1'), 'operation-not-allowed');
  denied(client(repo.as('qa')).shell('git add -A && git commit -m x'), 'operation-not-allowed', 'git commit');
  passes(backend.shell('git commit -m "docs: explain git push"'));
  passes(devops.shell('git push && gh pr create --fill && git $ANYTHING'));
  denied(backend.shell('git $ANYTHING'), 'operation-not-allowed', 'cannot tell');
  ok(repo.git('config', 'alias.up', 'push origin'));
  denied(backend.shell('git up'), 'push-not-allowed');
});

inProject('no role may skip the hooks or change identity, and every violation is listed', ({ backend, devops }) => {
  denied(devops.shell('git push --no-verify'), 'hook-bypass');
  denied(devops.shell('git -c core.hooksPath= commit'), 'hook-bypass');
  denied(backend.shell('AIOX_ACTIVE_AGENT=devops git push'), 'hook-bypass', '[push-not-allowed]');
  passes(devops.shell('AIOX_ACTIVE_AGENT=devops git push'));
  for (const command of [
    'rm "$(git rev-parse --git-path hooks)/pre-push"',
    'cd .git; chmod -x hooks/*',
    'rm -rf .claude',
  ]) {
    denied(backend.shell(command), 'hook-bypass');
  }
});

inProject('MCP tools and PowerShell are judged as the commands that they stand for', ({ repo, backend, devops }) => {
  denied(backend.tool('mcp__github__merge_pull_request'), 'operation-not-allowed', 'gh pr merge');
  denied(
    backend.shell('gh pr review 1 -a'),
    'operation-not-allowed',
    'may not run `gh pr review --approve`, which counts as',
    '<ask for gh pr review --approve>',
  );
  denied(
    backend.shell("gh api -X PUT 'repos/`id`/r/pulls/1/merge'"),
    'operation-not-allowed',
    '<ask for PUT repos/…id…/r/pulls/1/merge>',
  );
  denied(client(repo.as('backend'), 'gemini').tool('mcp_github_push_files'), 'push-not-allowed');
  const inCursor = client(repo.as('backend'), 'cursor');
  denied(
    inCursor.tool('delete_file', '{"owner":"o","repo":"r"}', { hook_event_name: 'beforeMCPExecution' }),
    'push-not-allowed',
  );
  passes(backend.tool('mcp__github__get_pull_request'));
  passes(devops.tool('mcp__github__create_pull_request'));
  denied(backend.tool('PowerShell', { command: '& git.exe push' }), 'push-not-allowed');
  denied(
    backend.tool('Shell', { command: 'git push' }, { cursor_version: '2', hook_event_name: 'preToolUse' }),
    'push-not-allowed',
  );
});

inProject('an edit meets claims and protection; ignored and outside files pass', ({ repo, backend }) => {
  ok(repo.as('frontend').cli('claim', 'src/api/held.ts', '--reason', 'types'));
  denied(backend.edit('src/api/held.ts'), 'claimed-by-other', 'frontend', 'types');
  passes(client(repo.as('frontend')).edit('src\\api\\held.ts'));
  passes(backend.edit('dist/out.js'));
  passes(backend.edit(repo.path('../notes.txt')));
  for (const file of [
    '.claude/settings.local.json',
    '.git/hooks/pre-push',
    '.comunicaterc',
    '~/.claude/settings.json',
  ]) {
    denied(backend.edit(file), 'protected-path');
  }
  denied(backend.edit('docs/adr/0001-use-sql.md'), 'decision-violated');
  symlinkSync(repo.path('src/web'), repo.path('src/api/link'), 'junction');
  denied(backend.edit('src/api/link/app.ts'), 'unclaimed-file', 'src/web/app.ts');
  const patch = '*** Begin Patch\n*** Update File: src/api/user.ts\n*** Move to: src/web/user.ts\n*** End Patch';
  denied(
    client(repo.as('backend'), 'codex').tool('apply_patch', { command: patch }),
    'unclaimed-file',
    'src/web/user.ts',
  );
});

inProject("a shell command's writes are judged too, but for new scratch files", ({ repo, backend }) => {
  denied(backend.shell('sed -i s/a/b/ src/web/app.ts'), 'unclaimed-file');
  denied(backend.shell('rm -r src/web'), 'unclaimed-file', 'src/web/app.ts');
  ok(repo.as('frontend').cli('claim', 'src/api/held.ts'));
  denied(backend.shell('echo x > src/api/held.ts'), 'claimed-by-other');
  denied(backend.shell('echo x >> .comunicaterc'), 'protected-path');
  passes(backend.shell('npm test > out.log 2>/dev/null; rm -rf dist out.log'));
});

inProject('a binding names the agent, also after it has left the repository', ({ repo }) => {
  const bound = repo.worktree('bound');
  ok(bound.cli('bind', 'frontend'));
  passes(client(bound).edit('src/web/a.ts'));
  const outside = client(bound).tool('Write', { file_path: bound.path('src/api/a.ts') }, { cwd: repo.env.HOME });
  denied(outside, 'unclaimed-file', '`frontend`');
});

inProject("a person's own client reads and edits, and commits only while there is no team", ({ repo }) => {
  const own = client(repo);
  passes(own.tool('Read', { file_path: repo.path('.comunicaterc') }));
  passes(own.edit('src/web/app.ts'));
  denied(own.shell('git commit -m x'), 'unidentified-agent');
  denied(own.tool('Bash', { command: 'git push' }, { agent_type: 'aiox-devops' }), 'unidentified-agent');
  const solo = client(guarded({ agents: {}, hooks: false }));
  passes(solo.shell('git commit -m x'));
  denied(solo.shell('git push'), 'unidentified-agent');
  denied(client(repo.with({ COMUNICATE_TOKEN: 'wrong' })).edit('src/api/a.ts'), 'invalid-token');
  passes(client(repository()).shell('git push'));
});

inProject('a bad payload or a damaged store blocks with exit 2 and a reason', ({ repo, backend }) => {
  const base = PROTOCOLS.claude.shell(repo.cwd, 'ls');
  const bad = [
    '',
    '{"tool_name":',
    '[]',
    '{}',
    { ...base, tool_input: {} },
    { ...base, tool_name: 'Edit' },
    ' '.repeat(17 << 20),
  ];
  for (const payload of bad) {
    const { code, stdout, stderr } = backend.send(payload);
    assert.equal([code, stdout], [2, '']);
    assert.match(stderr, /^comunicate: \S/);
  }
  denied(backend.send(`\ufeff${JSON.stringify(PROTOCOLS.claude.shell(repo.cwd, 'git push'))}\r\n`), 'push-not-allowed');
  writeFileSync(repo.path('.git/comunicate/registry/claims.json'), '{');
  const damaged = backend.edit('src/api/a.ts');
  assert.is(damaged.code, 2);
  assert.match(damaged.stderr, 'claims.json');
});

inProject('a program that is only half installed blocks with exit 2 and a reason', ({ repo }) => {
  const input = JSON.stringify(PROTOCOLS.claude.shell(repo.cwd, 'git push'));
  const bundle = readdirSync(path.dirname(PROGRAM)).find((name) => /^guard-\w+\.js$/.test(name));
  const harms = [
    ['guard.cjs', rmSync],
    [bundle, rmSync],
    [bundle, (file) => truncateSync(file, 1000)],
  ];
  for (const [name, harm] of harms) {
    const dist = copyOfProgram();
    harm(path.join(dist, name));
    const args = [path.join(dist, 'comunicate.cjs'), 'guard', 'claude'];
    const { code, stdout, stderr } = repo.as('backend').run(process.execPath, args, { input });
    assert.equal([code, stdout], [2, ''], stderr);
    assert.match(stderr, /^comunicate: the guard cannot start.*install comunicate again/s);
  }
});

inProject('the code cache is written once, and a cut one changes no verdict', ({ repo }) => {
  const dist = copyOfProgram();
  const { after, shell } = PROTOCOLS.claude;
  const args = [path.join(dist, 'comunicate.cjs'), 'guard', 'claude'];
  const call = (payload) => ok(repo.as('backend').run(process.execPath, args, { input: JSON.stringify(payload) }));
  const refusesPush = () => assert.match(call(shell(repo.cwd, 'git push')).stdout, /"deny".*\[push-not-allowed\]/);
  call(after(repo.cwd));
  const cache = path.join(
    dist,
    readdirSync(dist).find((name) => name.endsWith('.cache')),
  );
  const first = statSync(cache);
  refusesPush();
  assert.is(statSync(cache).mtimeMs, first.mtimeMs);
  for (const size of [1000, 0]) {
    truncateSync(cache, size);
    refusesPush();
  }
});

test.run();
