import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { follow, needs } from '../support/person.js';
import { guarded, MARKER, NO_HOOKS, ok, refused } from '../support/sandbox.js';

const CI = '.github/workflows/ci.yml';
const contents = (shell, ...flags) => shell.json('inbox', ...flags).messages.map(({ content }) => content);

test('a request waits until it is answered, and only the person sees what it says', () => {
  const repo = guarded({ hooks: false });
  const backend = repo.as('backend');
  const { id, recipients } = backend.json('send', 'person', 'Which \u001b[31mdatabase?\nNeeds you');
  assert.equal(recipients, ['(person)']);
  assert.not.match(ok(backend.cli('status', '--json')).stdout, 'database');
  assert.match(
    ok(repo.cli('status')).stdout,
    /^.*\n\nNeeds you\n`backend` asks: Which \\u001b\[31mdatabase\? Needs you/,
  );
  assert.is(repo.json('inbox').messages[0].recipientId, '(person)');
  const [need] = needs(repo);
  assert.equal([need.id, need.kind, need.messageId, need.agentId], [id, 'request', id, 'backend']);
  ok(follow(repo, need.command));
  assert.equal(needs(repo), []);
  assert.is(backend.json('inbox').messages[0].replyTo, id);
  assert.is(contents(repo, '--thread', id).length, 2);
});

test('a reply closes no question that came later in its thread', () => {
  const repo = guarded({ hooks: false });
  const backend = repo.as('backend');
  const first = backend.json('send', 'person', 'Which database?').id;
  const later = backend.json('send', 'person', 'And may I drop the table?', '--reply-to', first).id;
  ok(repo.cli('send', 'backend', 'SQLite', '--reply-to', first));
  assert.equal(
    needs(repo).map(({ id }) => id),
    [later],
  );
});

test('a word of thanks leaves when it is read, and a request can be dismissed', () => {
  const repo = guarded({ hooks: false });
  const backend = repo.as('backend');
  ok(backend.cli('send', '(person)', 'Thanks.', '--reply-to', repo.json('send', 'backend', 'Use SQLite.').id));
  const { id } = backend.json('send', 'person', 'Is it all right?');
  ok(backend.cli('send', 'person', 'Is it all right?'));
  assert.is(needs(repo).length, 2);
  assert.is(contents(repo).length, 3);
  refused(backend.cli('inbox', '--dismiss', id), 'admin-only');
  ok(repo.cli('inbox', '--dismiss', id));
  assert.equal(needs(repo), []);
  assert.match(repo.cli('inbox', '--dismiss', id).stderr, '`--dismiss`: no request');
});

test('`person` is an agent of that id if there is one, and `*` never reaches the person', () => {
  const repo = guarded({ hooks: false, agents: { backend: {}, person: {} } });
  for (const to of ['person', '*']) assert.equal(repo.as('backend').json('send', to, 'x').recipients, ['person']);
  ok(repo.as('person').cli('send', '(person)', 'for you'));
  assert.equal(contents(repo), ['for you']);
  assert.equal(contents(repo.as('person')), ['x', 'x']);
});

test('an agent with no identity can ask the person for one, and reads no mail', () => {
  const repo = guarded({ hooks: false });
  const { stderr } = refused(repo.with(MARKER).cli('inbox'), 'unidentified-agent');
  ok(follow(repo.with(MARKER), stderr.split('\n')[2]));
  const [need] = needs(repo);
  assert.ok(need.text.includes(repo.cwd));
  ok(follow(repo, need.command));
  assert.equal(needs(repo), []);
});

test('from a refused protected path to its commit, by following each command', () => {
  const repo = guarded({ config: { protected: ['.github/workflows'] } });
  const backend = repo.as('backend');
  refused(backend.commit({ [CI]: 'on: push\n' }), 'protected-path');
  const { violations } = JSON.parse(backend.cli('can-edit', CI, '--json').stdout);
  ok(follow(backend, violations[0].remedy));
  const [need] = needs(repo);
  assert.equal(need.paths, [CI]);
  ok(follow(repo, need.command));
  assert.equal(needs(repo), []);
  assert.match(contents(backend)[0], `You may change \`${CI}\` for 30 minutes`);
  assert.match(ok(repo.cli('status')).stdout, /Allowed for now\n.*\n\.github\/workflows\/ci\.yml +backend/);
  refused(repo.as('frontend').git('commit', '-qm', 'ci'), 'protected-path');
  ok(backend.cli('claim', CI));
  ok(backend.git('commit', '-qm', 'ci'));
  assert.ok(repo.json('log').entries.some(({ action, subjects }) => action === 'allow' && subjects[1] === CI));
  ok(repo.cli('allow', 'backend', '--revoke'));
  refused(backend.commit({ [CI]: 'on: pull_request\n' }), 'protected-path');
});

test('a long request is read before it is granted, and neither a reply nor `allow` closes it unseen', () => {
  const repo = guarded({ hooks: false, config: { protected: ['.github/workflows'] } });
  const text = `May I change ${CI}? ${'The tests need Node 22. '.repeat(10)}The end.`;
  const { id } = repo.as('backend').json('send', 'person', text);
  assert.match(ok(follow(repo, needs(repo)[0].command)).stdout, 'The end.');
  ok(repo.cli('allow', 'backend', CI));
  assert.match(ok(follow(repo, needs(repo)[0].command)).stdout, 'The end.');
  assert.equal(needs(repo), []);

  const other = repo.as('frontend').json('send', 'person', `May I change ${CI}?`).id;
  assert.match(ok(repo.cli('send', 'frontend', 'Yes', '--reply-to', other)).stderr, 'a reply does not allow');
  ok(follow(repo, needs(repo)[0].command));
  assert.equal([needs(repo), repo.json('status').allowances.length], [[], 2]);
  assert.is(repo.as('backend').json('inbox').messages[0].replyTo, id);
});

test('`allow` is for an admin, for protected paths, and never for what the guard rests on', () => {
  const repo = guarded({ hooks: false, config: { protected: ['.github/workflows', 'tools'] } });
  ok(repo.git('config', 'core.hooksPath', 'tools/hooks'));
  refused(repo.as('backend').cli('allow', 'backend', CI), 'admin-only');
  const never = ['.git/config', '.husky/pre-commit', '.claude/settings.json', 'tools/hooks/pre-push', 'tools'];
  refused(repo.cli('allow', 'backend', CI, ...never), 'protected-path', ...never);
  assert.match(repo.cli('allow', 'backend', '.github/workflow/ci.yml').stderr, 'is not protected');
  assert.match(repo.cli('allow', 'backnd', CI).stderr, 'the nearest is `backend`');
  assert.equal(repo.json('status').allowances, []);
  ok(repo.cli('allow', 'backend', '.github'));
  ok(repo.as('backend').cli('can-edit', CI));
  refused(repo.as('backend').cli('can-edit', '.github/hooks/comunicate.json'), 'protected-path');
});

test('commits that an agent may not push wait for `approve`, leave when dropped, and go back when dismissed', () => {
  const repo = guarded({ remote: true });
  const devops = repo.as('devops');
  const around = (file) => ok(repo.stage({ [file]: 'x' }).git(...NO_HOOKS, 'commit', '-qm', 'x'));
  for (const file of ['a', 'b']) around(file);
  for (const _ of [1, 2]) refused(devops.git('push', '-q'), 'unguarded-commit');
  const [need, ...more] = needs(repo);
  assert.equal([need.kind, need.commits.length, need.branch, more], ['approval', 2, 'main', []]);
  ok(follow(repo, need.command));
  assert.equal(needs(repo), []);
  assert.match(contents(devops)[0], 'A person approved');
  ok(devops.git('push', '-q'));

  around('c');
  refused(devops.git('push', '-q'), 'unguarded-commit');
  assert.is(needs(repo).length, 1);
  ok(repo.git('reset', '-q', '--hard', 'HEAD~1'));
  assert.equal(needs(repo), []);

  around('d');
  refused(devops.git('push', '-q'), 'unguarded-commit');
  ok(repo.cli('inbox', '--dismiss', needs(repo)[0].id));
  assert.equal(needs(repo), []);
  assert.match(contents(devops).join(), /\[changes-requested\].*not approved/);
});

test('a blocked task waits, with its note, until it is unblocked', () => {
  const repo = guarded({ hooks: false });
  const backend = repo.as('backend');
  ok(backend.cli('task', 'create', 'Paging', '--assignee', 'backend'));
  ok(backend.cli('task', 'update', 'T1', '--status', 'blocked', '--note', 'no API key'));
  assert.match(ok(repo.cli('task', 'show', 'T1')).stdout, 'no API key');
  const [need] = needs(repo);
  assert.equal([need.kind, need.taskId], ['blocked-task', 'T1']);
  assert.match(need.text, 'no API key');
  ok(follow(repo, need.command));
  assert.equal(needs(repo), []);
});

test.run();
