// A full disk, a read-only store, and each store file cut short, emptied, gone or from a newer version.
import { chmodSync, existsSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

const STORE = '.git/comunicate';
let repo, backend, frontend;
test.before.each(() => {
  repo = guarded({ remote: true });
  [backend, frontend] = [repo.as('backend'), repo.as('frontend')];
  ok(frontend.cli('claim', 'src/api/held.js'));
  ok(frontend.cli('send', 'backend', 'hello'));
  ok(frontend.cli('context', 'set', 'progress', 'cart', 'half done'));
  ok(backend.commit({ 'src/api/a.js': 'x' }));
});

const commit = (who) => who.git('commit', '--allow-empty', '-qm', 'x');
const NEEDED_BY = {
  'policy.json': () => commit(backend),
  'baseline.json': () => repo.as('devops').git('push', '--dry-run'),
  'registry/agents.json': () => commit(backend),
  'registry/claims.json': () => commit(backend),
  'registry/tasks.json': () => backend.cli('task', 'create', 'one more'),
  'messages/inbox-backend.json': () => frontend.cli('send', 'backend', 'again'),
  'context/progress.json': () => frontend.cli('context', 'set', 'progress', 'other', 'x'),
};
const DAMAGE = {
  'cut short': (text) => text.slice(0, text.length / 2),
  emptied: () => '',
  'of another shape': () => '{"version": 1}',
  gone: () => undefined,
};

for (const [name, use] of Object.entries(NEEDED_BY)) {
  const file = `${STORE}/${name}`;
  const content = () => (existsSync(repo.path(file)) ? repo.read(file) : undefined);

  test(`${name}, damaged: a clear error, nothing overwritten, and all of it back after doctor --fix`, () => {
    const sound = content();
    for (const [how, damage] of Object.entries(DAMAGE)) {
      const broken = damage(sound);
      if (broken === undefined) rmSync(repo.path(file));
      else repo.write({ [file]: broken });
      const { code, stderr } = use();
      assert.is.not(code, 0, how);
      assert.match(stderr, /is damaged[\s\S]*doctor --fix/, how);
      assert.is(content(), broken, how);
      ok(backend.cli('doctor', '--fix'));
      assert.is(content(), sound, how);
    }
    assert.is(
      readdirSync(repo.path(STORE, 'damaged')).filter((aside) => aside.endsWith(name.replace('/', '-'))).length,
      3,
    );
  });

  test(`${name}, from a newer version: refused and untouched`, () => {
    const sound = content();
    const newer = JSON.stringify({ ...JSON.parse(sound), version: 3 });
    repo.write({ [file]: newer });
    const { code, stderr } = use();
    assert.is.not(code, 0);
    assert.match(stderr, 'format version 3');
    assert.is.not(repo.cli('doctor', '--fix').code, 0);
    repo.cli('apply');
    assert.is(content(), newer);
    repo.write({ [file]: sound });
  });
}

test('with a damaged store a person commits, with a warning, and can be pushed for', () => {
  repo.write({ [`${STORE}/registry/claims.json`]: '{' });
  assert.is(backend.cli('can-edit', 'src/api/a.js').code, 3);
  assert.match(ok(commit(repo)).stderr, 'is damaged');
  ok(repo.cli('doctor', '--fix'));
  ok(repo.as('devops').git('push', '--dry-run'));
});

test('a store that is deleted whole is damage, not an empty store', () => {
  const own = guarded();
  rmSync(own.path(STORE), { recursive: true });
  assert.match(commit(own.as('backend')).stderr, 'is damaged');
  assert.is.not(own.as('backend').cli('init').code, 0);
  assert.is(own.out('rev-list', '--count', 'HEAD'), '1');
  ok(own.cli('apply'));
  rmSync(own.path(STORE, 'registry/agents.json'));
  rmSync(own.path(STORE, 'spare/registry/agents.json'));
  assert.match(own.as('backend').cli('doctor', '--fix').all, 'a person can start it empty');
  assert.not.ok(existsSync(own.path(STORE, 'registry/agents.json')));
  ok(own.cli('doctor', '--fix'));
  refused(commit(own.as('backend')), 'invalid-token');
});

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('a full disk fails the write and changes nothing', () => {
  const files = [`${STORE}/registry/claims.json`, `${STORE}/spare/registry/claims.json`];
  const before = files.map((file) => repo.read(file));
  for (const file of files) {
    symlinkSync('/dev/full', repo.path(`${file}.tmp`));
    const { code, stderr } = backend.cli('claim', 'new.js');
    assert.is(code, 3);
    assert.match(stderr, 'no space left');
    assert.equal(
      files.map((each) => repo.read(each)),
      before,
    );
  }
  ok(backend.cli('claim', 'new.js'));
});

onLinux('a read-only store answers reads, and refuses writes with the cause', () => {
  const entries = ['.', ...readdirSync(repo.path(STORE), { recursive: true })].map((entry) => repo.path(STORE, entry));
  const setWritable = (writable) => {
    for (const entry of entries)
      chmodSync(entry, (statSync(entry).isDirectory() ? 0o555 : 0o444) | (writable ? 0o200 : 0));
  };
  // Root ignores file modes unless it gives up that power.
  const [program, ...start] = [
    ...(process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : []),
    process.execPath,
    PROGRAM,
  ];
  const cli = (...args) => backend.run(program, [...start, ...args]);
  setWritable(false);
  try {
    ok(cli('can-edit', 'src/api/a.js'));
    refused(cli('can-edit', 'src/api/held.js'), 'claimed-by-other');
    const { code, stderr } = cli('claim', 'other.js');
    assert.is(code, 3);
    assert.match(stderr, /could not write.*permission denied/);
  } finally {
    setWritable(true);
  }
});

test.run();
