import { setTimeout } from 'node:timers/promises';
import { execa } from 'execa';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { guarded, ok, PROGRAM, refused } from '../support/sandbox.js';

let repo, backend, frontend;
const held = () => repo.json('list-claims').claims.map(({ path, agentId }) => `${agentId} ${path}`);

test.before.each(() => {
  repo = guarded({ config: { open: ['*.lock'], protected: ['lib/secret'] } });
  [backend, frontend] = [repo.as('backend'), repo.as('frontend')];
});

test('claims are granted all or nothing, and overlap counts both ways', () => {
  ok(backend.cli('claim', 'lib/a.js', 'docs', '--reason', 'tidying'));
  refused(frontend.cli('claim', 'free.js', 'lib'), 'claimed-by-other', 'lib/a.js', 'tidying');
  refused(frontend.cli('claim', 'free.js', 'docs/deep/page.md'), 'claimed-by-other');
  ok(frontend.cli('claim', 'docs-v2'));
  assert.equal(held(), ['backend lib/a.js', 'backend docs', 'frontend docs-v2']);
  refused(frontend.cli('release', 'docs'), 'claimed-by-other');
  ok(repo.cli('release', '--force', 'docs/deep'));
  assert.equal(held(), ['backend lib/a.js', 'frontend docs-v2']);
});

test('claiming again succeeds without renewing, and renewal waits for its window', () => {
  const [first] = backend.json('claim', 'a.js').claims;
  assert.equal(backend.json('claim', './a.js', '--minutes', '400').claims, [first]);
  refused(backend.cli('renew', 'a.js'), 'renew-too-early');
  const [short] = backend.json('claim', 'b.js', '--minutes', '4.5').claims;
  assert.ok(short.sequence > first.sequence);
  const [renewed] = backend.json('renew', '--minutes', '10').claims;
  assert.is(Date.parse(renewed.expiresAt) - Date.parse(short.expiresAt), 600_000);
  refused(frontend.cli('renew', 'b.js'), 'claimed-by-other');
});

test('a claim ends by itself', async () => {
  ok(backend.cli('claim', 'a.js', '--minutes', '0.001'));
  await setTimeout(100);
  assert.equal(held(), []);
  refused(backend.cli('can-edit', 'a.js'), 'unclaimed-file');
  ok(frontend.cli('claim', 'a.js'));
});

test('bad minutes are a usage error, with one JSON document', () => {
  for (const minutes of ['0', '-1', '481', 'soon', '1,5', '']) {
    const { code, stdout } = backend.cli('claim', 'a.js', '--json', '--minutes', minutes);
    assert.equal([code, JSON.parse(stdout).error.kind], [2, 'usage'], minutes);
  }
});

test('releasing a path with uncommitted changes warns', () => {
  ok(backend.cli('claim', 'draft', 'clean.js'));
  const { stderr } = ok(backend.write({ 'draft/a.js': 'x' }).cli('release'));
  assert.match(stderr, /`draft` has uncommitted changes/);
  assert.not.match(stderr, 'clean.js');
});

test("a reason stays text on a terminal, and the log keeps each refusal's rule", () => {
  ok(backend.cli('claim', 'a.js', '--reason', '\u001b[2Jwiped\nsecond \u009b line'));
  for (const { all } of [repo.cli('list-claims'), frontend.cli('claim', 'a.js'), repo.cli('list-claims', '--json')]) {
    assert.not.ok(all.includes('\u001b') || all.includes('\u009b') || all.includes('\nsecond'));
  }
  const { entries } = repo.json('log', '--refused', '--agent', 'frontend', '-n', '1');
  assert.equal(
    entries.map(({ action, violations }) => [action, violations]),
    [['claim', [{ rule: 'claimed-by-other', path: 'a.js' }]]],
  );
});

test('check-health tells the silent agents', () => {
  for (const agent of [backend, frontend]) ok(agent.cli('release'));
  assert.equal(repo.json('check-health', '60').inactive, ['devops']);
  assert.is(repo.cli('check-health', 'x').code, 2);
});

test('can-edit and the hook agree on every path', () => {
  ok(backend.cli('claim', 'lib/[id]', 'src/web/é'));
  ok(frontend.cli('claim', 'src/api/a b', 'lib/lib'));
  const folders = [
    'src',
    'api',
    'api-v2',
    'web',
    'lib',
    'secret',
    '[id]',
    'é',
    'e\u0301',
    'a b',
    '.husky',
    '.x',
    'API',
  ];
  const pathOf = fc
    .tuple(
      fc.constantFrom('', 'src/api/', 'src/web/', 'lib/'),
      fc.array(fc.constantFrom(...folders), { maxLength: 2 }),
      fc.constantFrom('f.js', 'y.lock', '.env', 'lefthook.yml'),
    )
    .map(([start, middle, name]) => start + [...middle, name].join('/'));
  const blob = repo.out('rev-parse', 'HEAD:README.md');
  const rules = new Set();
  const agree = (agent, paths) => {
    ok(
      repo.run('git', ['update-index', '--index-info'], {
        input: paths.map((path) => `100644 ${blob}\t${path}\n`).join(''),
      }),
    );
    const commit = agent.git('commit', '-qm', 'x');
    const { allowed, violations } = JSON.parse(agent.cli('can-edit', '--json', '--', ...paths).stdout);
    const inHook = [...commit.stderr.matchAll(/^ {2}(\S.*?) {2}.*\[([a-z-]+)\]$/gm)].map(
      ([, path, rule]) => `${path.normalize()} ${rule}`,
    );
    ok(repo.git('reset', '-q', 'start'));
    assert.equal(
      [commit.code === 0, inHook.sort()],
      [allowed, violations.map(({ path, rule }) => `${path} ${rule}`).sort()],
    );
    for (const { rule } of violations) rules.add(rule);
  };
  ok(repo.git('tag', 'start'));
  const paths = fc.uniqueArray(pathOf, {
    minLength: 1,
    maxLength: 40,
    size: 'max',
    selector: (path) => path.normalize().toLowerCase(),
  });
  fc.assert(fc.property(fc.constantFrom(backend, frontend), paths, agree), { seed: 7, numRuns: 20 });
  assert.equal([...rules].sort(), ['claimed-by-other', 'protected-path', 'unclaimed-file']);
});

test('of many processes that claim one path, exactly one wins', async () => {
  const agents = Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`agent-${n}`, {}]));
  const own = guarded({ hooks: false, agents: {}, config: { agents, identity: { trustNames: true } } });
  const runs = await Promise.all(
    Object.keys(agents).map((id, n) =>
      execa(process.execPath, [PROGRAM, 'claim', n % 2 ? 'lib' : 'lib/a.js'], {
        cwd: own.cwd,
        env: { ...own.env, COMUNICATE_AGENT: id },
        extendEnv: false,
        reject: false,
      }),
    ),
  );
  assert.is(runs.filter(({ exitCode }) => exitCode === 0).length, 1);
  assert.is(runs.filter(({ stderr }) => stderr.includes('[claimed-by-other]')).length, 11);
  assert.is(own.json('list-claims').claims.length, 1);
});

test.run();
