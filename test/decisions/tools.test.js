import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { governed, PG, RECORD, record } from '../support/decisions.js';
import { closeSessions, connect } from '../support/mcp.js';
import { ok, repository } from '../support/sandbox.js';

const NAMES = ['list_adrs', 'get_adr', 'validate_adrs', 'analyze_impact', 'verify_architecture'];

test.after.each(closeSessions);

test('the five tools are read-only, need no token, and answer as the commands do', async () => {
  const repo = repository({ files: { [RECORD]: record(), 'src/domain/a.js': 'a\n' } }).stage({ 'src/domain/b.js': PG });
  const { client, call, failed } = await connect(repo);
  const tools = (await client.listTools()).tools.filter(({ name }) => NAMES.includes(name));
  assert.equal(
    tools.map(({ annotations }) => annotations.readOnlyHint),
    [true, true, true, true, true],
  );
  const cost = JSON.stringify(tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })));
  assert.ok(cost.length <= 2600, `the tools take ${cost.length} characters`);

  const pairs = [
    ['list_adrs', { query: 'driver' }, ['list', 'driver']],
    ['get_adr', { id: '1' }, ['show', '1']],
    ['validate_adrs', {}, ['validate']],
    ['analyze_impact', { staged: true, paths: [], base: '' }, ['impact', '--staged']],
    ['analyze_impact', { paths: ['src\\domain'] }, ['impact', 'src/domain']],
    ['verify_architecture', {}, ['verify']],
  ];
  for (const [name, args, command] of pairs) {
    const { total: _, ...answer } = await call(name, args);
    assert.equal(answer, repo.json('adr', ...command), name);
  }
  assert.is((await call('verify_architecture', { staged: true })).outcome, 'violation');
  assert.match(await failed('get_adr', { id: '../../README.md' }), 'no decision record');
  assert.match(await failed('analyze_impact', { paths: ['../x'] }), 'outside the repository');
});

test('a record at the size limit comes whole, in pages, from the folder that the flag names', async () => {
  const content = '# Big\n\nStatus: accepted\n\n'.concat('"🙂\\'.repeat(87_000));
  const { call } = await connect(repository().write({ 'notes/0001-big.md': content }), ['--adr-directory', 'notes']);
  let [whole, offset] = ['', 0];
  while (offset !== undefined) {
    const page = await call('get_adr', { id: 'ADR-1', offset });
    assert.is(page.adr.status, 'accepted');
    [whole, offset] = [whole + page.content, page.nextOffset];
  }
  assert.ok(whole === content);
});

test('a claim and the briefing name the decisions that govern', async () => {
  const dev = governed().as('dev');
  assert.match(ok(dev.cli('claim', 'src/domain/a.js')).all, /untrusted[\s\S]*ADR-1[\s\S]*never talks to the driver/);
  const { call } = await connect(dev);
  const ids = ({ decisions = [] }) => decisions.map(({ id }) => id);
  assert.equal(ids(await call('claim_file', { filePath: 'src/domain/b.js' })), ['ADR-1']);
  assert.equal(ids(await call('claim_file', { filePath: 'lib/a.js' })), []);
  assert.equal(ids(await call('get_briefing')), ['ADR-1']);
});

test.run();
