import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { recordEditViolations } from '../../src/decisions/judge.js';
import { callContext } from '../../src/team/workspace.js';
import { governed, PG, RECORD, record } from '../support/decisions.js';
import { guarded, MARKER, ok, refused } from '../support/sandbox.js';

const NEW = 'docs/adr/0002-new.md';

/** Asserts the refusal, and drops the change. */
function notAllowed(shell, files, ...texts) {
  const result = files ? shell.commit(files) : shell.git('commit', '-q', '-m', 'change');
  refused(result, 'decision-violated', ...texts);
  ok(shell.git('reset', '-q', '--hard'));
}

test('an agent may propose, and only an architect or a person may accept', () => {
  const repo = governed();
  const dev = repo.as('dev');
  notAllowed(dev, { [NEW]: '# Novo\n\n**Status:** Aceito\n' }, 'accept ADR-2');
  notAllowed(dev, { [NEW]: Buffer.from(record(), 'utf16le') }, 'cannot be read');
  assert.is(ok(dev.commit({ [NEW]: record({ status: 'proposed' }) })).all, '');
  notAllowed(dev, { [NEW]: record() }, NEW, 'accept ADR-2');
  assert.is(ok(repo.as('architect').commit({ [NEW]: record() })).all, '');
  assert.is(ok(repo.commit({ [NEW]: record({ status: 'deprecated' }) })).all, '');
});

test('an agent may not change, delete or move an accepted record', () => {
  const dev = governed().as('dev');
  notAllowed(dev, { [RECORD]: record({ status: 'proposed' }) }, 'change the accepted record ADR-1');
  ok(dev.git('rm', '-q', RECORD));
  notAllowed(dev, undefined, 'delete or move');
  ok(dev.git('mv', RECORD, 'docs/adr/README.md'));
  notAllowed(dev, undefined, 'delete or move');
  ok(dev.commit({ 'docs/adr/README.md': 'Status: accepted\n' }));
});

test('an edit of an accepted record is known to be refused before it is made', async () => {
  const { cwd, env } = governed({ [NEW]: record({ status: 'proposed' }) });
  const visit = callContext({ cwd, env, door: 'cli' });
  const site = { ...visit, policy: visit.clone.policy().policy };
  const refusals = async (role) =>
    (await recordEditViolations(site, { kind: 'agent', agent: { role } }, [RECORD, NEW, 'a.js'])).map(
      ({ rule, path }) => [rule, path],
    );
  assert.equal(await refusals('dev'), [['decision-violated', RECORD]]);
  assert.equal(await refusals('architect'), []);
});

test('an agent may not take an accepted record out of force without touching it', () => {
  const agents = { dev: { domains: ['.'] } };
  const dev = guarded({ agents, files: { 'docs/decisions/0001-a.md': record() } }).as('dev');
  notAllowed(dev, { '.adr-dir': 'elsewhere\n' }, '.adr-dir', 'out of force');
  notAllowed(dev, { '.adrguard.yml': 'lifecycle-statuses: Accepted=rejected\n' }, '.adrguard.yml');
  notAllowed(dev, { [NEW]: record({ status: 'proposed' }) }, NEW, 'out of force');
});

test("ADR Guard's map ties a record to code, and is as settled as the record", () => {
  const map = (...patterns) =>
    JSON.stringify({ mappings: [{ decision: { stableId: 'ADR-1', path: RECORD }, patterns }] });
  const dev = governed({ '.adrguard-impact.json': map('lib/**') }).as('dev');
  notAllowed(dev, { 'lib/a.js': PG }, 'lib/a.js:1');
  notAllowed(dev, { '.adrguard-impact.json': map('none/**') }, 'change what the accepted record ADR-1 governs');
});

test('the first record of a repository is judged too, also in its first commit', () => {
  const agents = { dev: { domains: ['.'] } };
  refused(
    guarded({ agents, files: {} })
      .as('dev')
      .commit({ [RECORD]: record() }),
    'decision-violated',
  );
  const assistant = guarded({ agents: {} }).with(MARKER);
  ok(assistant.commit({ 'a.txt': 'a' }));
  notAllowed(assistant, { [RECORD]: record() }, 'accept ADR-1');
});

test('a commit that concerns no record asks git nothing about records, with or without them', () => {
  for (const repo of [governed(), guarded({ agents: { dev: { domains: ['.'] } } })]) {
    const dev = repo.as('dev');
    const calls = (name) => {
      ok(dev.with({ GIT_TRACE: repo.path('..', name) }).commit({ [name]: PG }));
      return repo.read(`../${name}`).match(/git (ls-tree|cat-file|diff-tree .* -M)/g) ?? [];
    };
    assert.ok(calls('first').length > 0);
    assert.equal([calls('second'), calls('third')], [[], []]);
  }
});

test.run();
