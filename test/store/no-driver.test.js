import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { emptyFolder, guarded, ok } from '../support/sandbox.js';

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

test('loading the driver does not load `fetch`, and leaves the globals as they were', () => {
  const script = `const hadNavigator = 'navigator' in globalThis;
    await import(${JSON.stringify(new URL('../../src/store/postgres/driver.ts', import.meta.url))});
    console.log(process.moduleLoadList.some((name) => name.includes('undici')), 'navigator' in globalThis === hadNavigator);`;
  const flags = ['--import', import.meta.resolve('tsx'), '--input-type=module', '--eval', script];
  assert.is(ok(emptyFolder().run(process.execPath, flags)).stdout, 'false true\n');
});

test.run();
