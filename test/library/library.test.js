import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { Failure, openWorkspace } from '../../dist/index.js';
import { guarded, MARKER, ok, PROJECT, refused, repository } from '../support/sandbox.js';

const rules = ({ violations }) => violations.map(({ rule }) => rule);
const failure = (promise) =>
  promise.then(
    () => assert.unreachable('it did not fail'),
    (error) => error,
  );

let repo;
test.before.each(() => {
  repo = guarded();
  mkdirSync(repo.path('../node_modules'));
  symlinkSync(PROJECT, repo.path('../node_modules/comunicate'), 'junction');
});

/** Runs a program that imports the package by name, and gives what it passes to `print`. It must end by itself. */
function program(shell, body) {
  const head = `import * as lib from 'comunicate'; const tokens = ${JSON.stringify(repo.tokens)};
    const print = (...values) => console.log(JSON.stringify(values));`;
  const args = ['--input-type=module', '--eval', head + body];
  return JSON.parse(ok(shell.run(process.execPath, args, { timeout: 120_000 })).stdout);
}

test('the synchronous functions return values, and their claims decide commits', () => {
  const [before, claim, after, rival, beat] = program(
    repo.with(MARKER),
    `print(lib.canEditFile('backend', 'lib/a.ts'), lib.claimFile('backend', 'lib/a.ts', 10, 'mine'),
      lib.canEditFile('backend', 'lib/a.ts'), lib.claimFile('frontend', 'lib', null, null), lib.updateAgentHeartbeat('devops'));`,
  );
  assert.equal(
    [before.allowed, claim.success, after.allowed, rival.success, beat],
    [false, true, true, false, { success: true }],
  );
  assert.equal([rules(before), rules(rival)], [['unclaimed-file'], ['claimed-by-other']]);
  assert.equal(repo.json('check-health').inactive, []);
  refused(repo.as('frontend').commit({ 'lib/a.ts': 'a' }), 'claimed-by-other', 'mine');
  ok(repo.as('backend').git('commit', '-qm', 'mine'));
  assert.is(program(repo.in('lib'), `print(lib.releaseFile('backend', 'a.ts'));`)[0].claims[0].path, 'lib/a.ts');
});

test('a bad argument or an unknown caller is no success', () => {
  const results = program(
    repo,
    `print(lib.sendMessage('wrong', 'backend', 'x'), lib.sendMessage(undefined, 'backend', 'x'), lib.claimFile('ghost', 'a'),
      lib.sendMessage(tokens.backend, 'frontnd', 'x'), lib.sendMessage(tokens.backend, 'frontend', 5),
      lib.claimFile('backend', 'a', 481), lib.claimFile('backend', 5), lib.canEditFile('ghost', 'a'), lib.canEditFile('backend', '../a'));`,
  );
  assert.equal(
    results.map(({ success, allowed }) => success ?? allowed),
    Array(9).fill(false),
  );
  assert.equal(results.slice(0, 3).flatMap(rules), ['invalid-token', 'unidentified-agent', 'unidentified-agent']);
  assert.match(results[3].error, 'the nearest are `frontend`');
});

test('a process that is one agent cannot act for another, but may ask for it', () => {
  const [other, own, asked] = program(
    repo.as('frontend'),
    `print(lib.claimFile('backend', 'b'), lib.claimFile('frontend', 'b'), lib.canEditFile('backend', 'src/api/a'));`,
  );
  assert.equal([rules(other), own.success, asked.allowed], [['operation-not-allowed'], true, true]);
});

test('they follow the current folder, and throw when the store is damaged', () => {
  const other = guarded({ hooks: false, agents: { backend: { domains: ['elsewhere'] } } });
  const printed = program(
    repo,
    `const ask = () => { try { return lib.canEditFile('backend', 'elsewhere/a').allowed; } catch (error) { return error instanceof lib.Failure && error.kind; } };
    const here = ask();
    process.chdir(${JSON.stringify(other.cwd)});
    const there = ask();
    (await import('node:fs')).writeFileSync('.git/comunicate/registry/claims.json', '');
    print(here, there, ask());`,
  );
  assert.equal(printed, [false, true, 'undecided']);
});

for (const [start, markAsRead] of [
  ['startNotificationListener', false],
  ['startPolling', true],
]) {
  test(`${start} hands over each message once, outlives a handler that throws, and stops`, () => {
    const [heard, errors] = program(
      repo,
      `const send = (text) => lib.sendMessage(tokens.backend, 'devops', text, { type: 'notification', priority: 'high' });
      const [heard, errors] = [[], []];
      process.on('exit', () => print(heard, errors));
      send('waiting');
      const listener = lib.${start}('devops', { markAsRead: ${markAsRead}, onError: (error) => errors.push(error.message),
        onMessage({ content }) {
          heard.push(content);
          if (content === 'waiting') { setTimeout(send, 50, 'later'); throw new Error('oops'); }
          listener.stop();
          send('unheard');
        } });`,
    );
    assert.equal([heard, errors], [['waiting', 'later'], ['oops']]);
    assert.is(repo.as('devops').json('inbox').messages.length, markAsRead ? 1 : 3);
  });
}

test('openWorkspace takes a repository from nothing to a guarded team', async () => {
  const fresh = repository();
  const workspace = await openWorkspace({ cwd: fresh.cwd, env: fresh.env });
  assert.match((await workspace.init()).adminToken, /^[0-9a-f]{32}$/);
  await workspace.installHooks();
  const [a, b] = [await workspace.createAgent('a', { domains: ['a'] }), await workspace.createAgent('b')];
  const [first, second] = [workspace.as(a.token), workspace.as(b.token)];
  assert.equal(rules(await first.createAgent('c')), ['admin-only']);
  fresh.write({ 'a/x.ts': 'unsaved' });
  assert.is((await second.claim('a/x.ts', { reason: 'borrowed' })).ok, true);
  assert.equal(rules(await first.canEdit(['a/x.ts', 'a/y.ts'])), ['claimed-by-other']);
  refused(fresh.with({ COMUNICATE_TOKEN: a.token }).commit({ 'a/x.ts': '' }), 'claimed-by-other');
  assert.match((await first.waitForMessages({ timeoutSeconds: 30 })).messages[0].content, 'borrowed');
  const { task } = await workspace.createTask({ title: 'Try it' });
  await second.updateTask(task.id, { take: true });
  assert.is((await second.briefing()).tasks[0].title, 'Try it');
  assert.equal((await workspace.listAdrs()).adrs, []);
  assert.is((await workspace.log({ refusedOnly: true }))[0].door, 'library');

  fresh.write({ '.comunicaterc': 'store: { dir: team }' });
  await workspace.apply();
  assert.equal(await workspace.listClaims(), []);
  await workspace.close();
  assert.match((await failure(workspace.listClaims())).message, 'closed');
});

test('what a program passes or changes cannot damage the store', async () => {
  const workspace = await openWorkspace({ cwd: repo.cwd, env: repo.env });
  const backend = workspace.as(repo.tokens.backend);
  for (const attempt of [
    () => workspace.createAgent('x', { capabilities: 'all' }),
    () => backend.claim('c', { reason: Buffer.from('x') }),
    () => backend.createTask({ title: 't', description: Buffer.from('x') }),
    () => backend.setContext({ section: 'progress', key: 'k', value: { a: 1 } }),
    () => backend.send({ to: 'frontend', text: 'x', type: 'shout' }),
  ]) {
    const error = await failure(attempt());
    assert.instance(error, Failure);
    assert.is(error.kind, 'usage', error.message);
  }
  assert.throws(() => workspace.as(undefined), /needs a token/);
  (await backend.claim('c')).claims[0].agentId = 'frontend';
  assert.is((await backend.canEdit('c')).allowed, true);
  await workspace.close();
});

test('a method checks its input, then its caller, and logs a refusal once', async () => {
  const workspace = await openWorkspace({ cwd: repo.cwd, env: repo.env });
  const backend = workspace.as(repo.tokens.backend);
  for (const [attempt, argument] of [
    [() => backend.rotateToken(), 'id'],
    [() => backend.renew([], '5'), 'minutes'],
    [() => backend.review({ scope: 'some' }), 'scope'],
    [() => backend.land({ branches: 'main' }), 'branches'],
  ]) {
    const error = await failure(attempt());
    assert.equal([error.kind, error.argument], ['usage', argument], error.message);
  }
  assert.match((await failure(workspace.createAgent('x', { domain: ['a'] }))).message, 'domain');
  assert.equal(rules(await backend.allow('backend', 'a')), ['admin-only']);
  const refusals = await workspace.log({ limit: Infinity, agentId: null, refusedOnly: true });
  assert.equal(
    refusals.map(({ actor, action, subjects }) => [actor, action, subjects]),
    [['backend', 'allow', ['backend', 'a']]],
  );
  assert.is((await workspace.canEdit('src/api/a', { agentId: 'frontend' })).allowed, false);
  const signal = AbortSignal.timeout(50);
  assert.equal((await backend.waitForMessages({ timeoutSeconds: Infinity, signal })).messages, []);
  await workspace.close();
});

test('the examples in the manual run, and it names every method', async () => {
  const page = readFileSync(path.join(PROJECT, 'docs/library.md'), 'utf8');
  const printed = [...page.matchAll(/```js(.*?)```/gs)].map(
    ([, code]) => ok(repo.run(process.execPath, ['--input-type=module', '--eval', code])).stdout,
  );
  assert.equal(printed, ['README.md\n', 'claimed\n']);
  for (const method of Object.keys(await openWorkspace({ cwd: repo.cwd, env: repo.env })))
    assert.match(page, `\`${method}(`);
});

test('the type declarations accept a right program and reject a wrong one', () => {
  const tsc = path.join(PROJECT, 'node_modules/typescript/bin/tsc');
  const consumer = repo.in('..').write({
    'use.mts': `import { claimFile, type Message, openWorkspace } from 'comunicate';
      const success: boolean = claimFile('a', 'b', 5, 'why').success;
      const read = await (await openWorkspace()).as('t').inbox({ limit: 1 });
      const messages: Message[] = read.ok ? read.messages : [];
      await (await openWorkspace()).allow('a', ['b'], { minutes: 5 });
      await (await openWorkspace()).renew();
      // @ts-expect-error
      (await openWorkspace()).allow('a');
      // @ts-expect-error
      (await openWorkspace()).send({ to: 'a', text: 'b', priority: 'asap' });`,
  });
  const types = ['--types', 'node', '--typeRoots', path.join(PROJECT, 'node_modules/@types')];
  ok(consumer.run(process.execPath, [tsc, '--noEmit', '--strict', '--module', 'nodenext', ...types, 'use.mts']));
});

test.run();
