import { appendFileSync, readdirSync, rmSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { assertGuards, log, logged, prepared, script } from '../support/hooks.js';
import { emptyFolder, ok, repository } from '../support/sandbox.js';

function installed() {
  const repo = prepared();
  ok(repo.cli('install-hooks'));
  return repo;
}

/** The only finding. The exit code has to agree with its level. */
function finding(repo, ...flags) {
  const { code, stdout } = repo.cli('doctor', '--json', ...flags);
  const { findings } = JSON.parse(stdout);
  assert.is(findings.length, 1, stdout);
  assert.is(code, findings[0].level === 'error' ? 1 : 0);
  return findings[0];
}

test("a sound repository passes, and nobody else's hook is run to show it", () => {
  const repo = prepared();
  for (const event of ['pre-commit', 'pre-push']) script(repo, `.git/hooks/${event}`, log(event));
  const linked = repo.worktree('linked');
  assert.is(finding(repo).problem, 'the hooks are not installed');
  ok(repo.cli('install-hooks'));
  const worktrees = [repo, linked].map(({ cwd }) => ({ root: cwd, guarded: true }));
  assert.equal(repo.json('doctor'), { healthy: true, worktrees, findings: [], fixed: [] });
  assert.match(ok(repo.cli('doctor')).stdout, 'No problem found');
  assert.equal(logged(repo), []);
});

test('only the worktree that git would not guard is named', () => {
  const repo = installed();
  const linked = repo.worktree('linked');
  ok(repo.git('config', 'extensions.worktreeConfig', 'true'));
  ok(linked.git('config', '--worktree', 'core.hooksPath', 'nowhere'));
  assert.equal(JSON.parse(repo.cli('doctor', '--json').stdout).worktrees, [
    { root: repo.cwd, guarded: true },
    { root: linked.cwd, guarded: false },
  ]);
  ok(repo.cli('doctor', '--fix'));
  assertGuards(linked);
});

test('each way of breaking the hooks is named and mended', () => {
  const repo = installed();
  const home = '.git/comunicate-hooks';
  for (const [damage, expected] of [
    [() => rmSync(repo.path('.git/hooks/pre-push')), /in pre-push: our hook is missing/],
    [() => script(repo, '.git/hooks/pre-commit', 'true'), /in pre-commit: .* somebody else's/],
    [() => repo.write({ [`${home}/guard.sh`]: '' }), /fails: it prints nothing/],
    [() => rmSync(repo.path(home), { recursive: true }), /not installed/],
    [() => appendFileSync(repo.path(home, 'settings.sh'), 'comunicate_program=gone\n'), /program is no longer/],
    [() => appendFileSync(repo.path(home, 'guard.sh'), '# older\n'), /guard\.sh/],
  ]) {
    damage();
    const found = finding(repo);
    assert.match(found.problem, expected);
    assert.ok(found.fixable);
    assert.equal(repo.json('doctor', '--fix').findings, []);
  }
  assertGuards(repo);
});

test('an agent can restore a damaged policy and a damaged store in one run', () => {
  const repo = installed();
  const agent = repo.as('backend');
  ok(agent.cli('claim', 'notes.txt'));
  repo.write({ '.git/comunicate/policy.json': '{"ver', '.git/comunicate/registry/claims.json': '' });
  assert.is(finding(agent).area, 'policy');
  assert.is(agent.json('doctor', '--fix').fixed.length, 2);
  assert.is(readdirSync(repo.path('.git/comunicate/damaged')).length, 2);
  assert.is(repo.json('list-claims').claims[0].path, 'notes.txt');
});

test('what cannot be mended is left alone, with what to do', () => {
  const repo = installed();
  repo.write({ '.git/comunicate/registry/claims.json': '{"version":999}' });
  assert.is(finding(repo, '--fix').fixable, false);
  assert.is(repo.read('.git/comunicate/registry/claims.json'), '{"version":999}');
  repo.write({ '.git/comunicate/policy.json': '', '.git/comunicate/spare/policy.json': '' });
  assert.match(finding(repo, '--fix').help, 'apply');
});

test('the config is checked, and never applied', () => {
  const repo = installed();
  repo.write({ '.comunicaterc': 'rolez: {}\n' });
  assert.match(finding(repo).problem, 'rolez');
  repo.write({ '.comunicaterc': 'open: ["**"]\n' });
  assert.match(finding(repo, '--fix').problem, 'differs from the policy in force');
  assertGuards(repo);
});

test('a new remote, a binding to nobody and a missing admin token are reported', () => {
  const repo = installed();
  ok(repo.git('remote', 'add', 'fork', repo.path('../origin.git')));
  assert.match(finding(repo).problem, 'the remote `fork`');
  ok(repo.cli('apply'));
  repo.write({ '.git/comunicate-agent': 'ghost\u001b[2J\n' });
  assert.match(finding(repo).problem, 'is bound to `ghost');
  assert.not.match(repo.cli('doctor').stdout, '\u001b');
  assert.match(finding(repository(), '--fix').problem, 'no admin token');
});

test('a reviewer that is not installed is reported', () => {
  const repo = installed();
  const reviewers = [{ name: 'absent', command: ['no-such-reviewer'], format: 'exit-code' }];
  repo.write({ '.comunicaterc': JSON.stringify({ review: { reviewers } }) });
  ok(repo.cli('apply'));
  assert.match(finding(repo).problem, 'no-such-reviewer');
});

test('a folder that is no repository has only its store checked', () => {
  const folder = emptyFolder();
  ok(folder.cli('init'));
  assert.match(finding(folder).problem, 'no git repository');
});

test.run();
