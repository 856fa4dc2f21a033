import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { planServers } from '../../editors/vscode/src/plan.js';
import { tryServer } from '../../editors/vscode/src/trial.js';

const base = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'comunicate-extension-')));
const at = (...names) => path.join(base, ...names);
for (const name of ['app', 'app-tools', 'other']) {
  mkdirSync(at(name));
  writeFileSync(at(name, 'comunicate.cjs'), 'console.error("no such flag"); process.exit(2);');
}
const program = at('app-tools', 'comunicate.cjs');
const folder = (name, more) => ({
  name,
  uri: `file:///${name}`,
  path: at(name),
  enabled: true,
  adrDirectory: '',
  ...more,
});
const plan = (more) => planServers({ trusted: true, folders: [folder('app')], program, ...more });

function refuses(setup, fault) {
  const { servers, faults } = plan(setup);
  assert.equal(servers, []);
  assert.match(faults.join('\n'), fault);
}

test.after(() => rmSync(base, { recursive: true }));

test('offers one server for each enabled folder', () => {
  const folders = [folder('app', { adrDirectory: 'notes' }), folder('other', { enabled: false })];
  const { servers, faults } = plan({ folders, program: ` "${program}" ` });
  assert.equal(faults, []);
  assert.equal(
    servers.map(({ label, cwd, args }) => [label, cwd, args]),
    [['comunicate (app)', at('app'), [program, 'mcp', '--repository', at('app'), '--adr-directory', 'notes']]],
  );
});

test('folders of one name get different labels', () => {
  const { servers } = plan({ folders: [folder('app'), folder('other', { name: 'app' })] });
  assert.is(new Set(servers.map(({ label }) => label)).size, 2);
});

test('offers nothing when disabled, untrusted or virtual', () => {
  refuses({ folders: [folder('app', { enabled: false })] }, 'No folder is enabled');
  refuses({ trusted: false }, 'not trusted');
  refuses({ folders: [folder('app', { path: undefined })] }, 'virtual');
  refuses({ folders: [folder('app', { adrDirectory: '../x' })] }, 'inside the folder');
});

test('the program must be an absolute, regular file outside every open folder', () => {
  refuses({ program: undefined }, 'in your user settings');
  refuses({ program: '~/comunicate.cjs' }, 'not absolute');
  refuses({ program: '//host/share/comunicate.cjs' }, 'network path');
  refuses({ program: at('gone.cjs') }, 'does not exist');
  refuses({ program: at('app-tools') }, 'not a regular file');
  refuses({ program: process.execPath }, /is not dist\/comunicate.cjs|symbolic link/);
  refuses({ program: at('app', 'comunicate.cjs') }, 'inside the open folder');
  refuses({ folders: [folder('app'), folder('app-tools', { enabled: false })] }, 'inside the open folder');
});

test('a link does not get a program past that', () => {
  symlinkSync(at('app'), at('alias'), 'junction');
  refuses({ program: at('alias', 'comunicate.cjs') }, 'inside the open folder');
  refuses({ program: at('app', 'comunicate.cjs'), folders: [folder('alias')] }, 'inside the open folder');
  symlinkSync(program, at('comunicate.cjs'));
  refuses({ program: at('comunicate.cjs') }, `use the file that it leads to, ${program}`);
});

test('the set-up check passes on what a failing server said', async () => {
  assert.is(await tryServer(plan().servers[0]), 'comunicate (app) does not start: no such flag');
});

test('the manifest keeps the program out of workspace settings', () => {
  const { contributes, capabilities } = JSON.parse(
    readFileSync(new URL('../../editors/vscode/package.json', import.meta.url)),
  );
  const { properties } = contributes.configuration;
  assert.equal(
    [properties['comunicate.mcp.path'].scope, properties['comunicate.mcp.enabled'].default],
    ['machine', false],
  );
  assert.equal([capabilities.untrustedWorkspaces.supported, capabilities.virtualWorkspaces.supported], [false, false]);
});

test.run();
