import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok } from '../support/sandbox.js';

const TELL = `process.on('exit', () => {
  const isDriver = (file) => /node_modules.pg./.test(file);
  console.error(Object.keys(require.cache).some(isDriver) ? 'driver loaded' : 'no driver');
});`;

function watched(repo) {
  repo.write({ '../tell.cjs': TELL });
  return repo.with({ NODE_OPTIONS: `--require ${JSON.stringify(repo.path('../tell.cjs'))}` });
}

test('with files, neither a hook nor a command loads the database driver', () => {
  const repo = watched(guarded({ agents: { backend: { domains: ['src'] } } }));
  const agent = repo.as('backend');
  for (const run of [
    agent.commit({ 'src/a.ts': '1' }),
    agent.cli('claim', 'b'),
    repo.cli('store', 'export', '../all'),
  ]) {
    assert.match(ok(run).stderr, 'no driver');
    assert.not.match(run.stderr, 'driver loaded');
  }
  repo.write({ '.comunicaterc': 'store: { postgres: true, project: shop }' });
  assert.match(repo.cli('apply').stderr, 'driver loaded');
});

test.run();
