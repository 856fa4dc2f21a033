import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { editRule } from '../../src/claims/edit-rules.js';
import { drawMap, territory } from '../../src/person/board/map-rules.js';
import { DEFAULT_POLICY } from '../../src/policy/policy-rules.js';
import { ClaimIndex } from '../../src/records/claims.js';

const policy = { ...DEFAULT_POLICY, open: ['**/yarn.lock'] };
const team = (domains) => Object.entries(domains).map(([id, domains]) => ({ id, role: 'dev', domains }));

function draw(files, domains, claimed = {}, ignoreCase = false) {
  const claims = Object.entries(claimed).map(([path, agentId]) => ({ path, agentId }));
  return drawMap(files, claims, territory(team(domains), policy, ignoreCase), ignoreCase);
}

function outline({ parts = [] }, indent = '') {
  return parts.flatMap((part) => {
    const { kind, name, files, owners, access, claim } = part;
    const words = [kind, name, `(${files})`, ...owners, access, claim && `held by ${claim.agentId}`];
    return [indent + words.filter(Boolean).join(' '), ...outline(part, `${indent}  `)];
  });
}

test('a folder is split only where ownership changes or a claim lies', () => {
  const files = ['src/api/a.ts', 'src/api/v1/b.ts', 'src/api-v2/c.ts', 'src/web/d.ts', 'src/web/e.ts', 'yarn.lock'];
  const map = draw(
    [...files, '.comunicaterc', 'a', 'b', 'c'],
    { back: ['src/api'], front: ['src/web'] },
    { 'src/web/e.ts': 'back' },
  );
  assert.equal(outline(map), [
    'folder src (5)',
    '  folder api (2) back',
    '  folder api-v2 (1)',
    '  folder web (2) front',
    '    file d.ts (1) front',
    '    file e.ts (1) front held by back',
    'file .comunicaterc (1) protected',
    'file yarn.lock (1) open',
    'files (3)',
  ]);
});

test('globs, shared domains, and paths that do not exist yet are on the map', () => {
  const domains = { docs: ['**/*.md'], all: ['.'], later: ['lib/new'] };
  assert.equal(outline(draw(['a/b/c/x.md', 'a/b/c/y.ts'], domains, { 'plan.txt': 'docs' })), [
    'folder a/b/c (2) all',
    '  file x.md (1) all docs',
    '  file y.ts (1) all',
    'folder lib (0) all later',
    'file plan.txt (0) all held by docs',
  ]);
});

test('a claim meets its file in another case or Unicode form', () => {
  const map = draw(['Cafe\u0301/Menu.ts'], {}, { 'caf\u00e9/menu.ts': 'qa' }, true);
  assert.equal(outline(map), ['folder Cafe\u0301 (1)', '  file Menu.ts (1) held by qa']);
});

test('a large map keeps the claims and counts what it leaves out', () => {
  const files = Array.from({ length: 300 }, (_, index) => `package-${index}/index.ts`);
  assert.equal(outline(draw(files, {}, { 'package-99': 'qa' })), ['folder package-99 (1) held by qa', 'folders (299)']);
  const ownerEach = Object.fromEntries(files.map((file, index) => [`agent-${index}`, [file]]));
  const map = draw(files, ownerEach, { 'package-99': 'qa' });
  assert.is(map.parts.length + map.omitted, 300);
  assert.is(map.parts.length, 48);
  assert.ok(map.parts.some(({ claim }) => claim?.path === 'package-99'));
});

test('the deepest path that may be claimed is drawn in bounded depth', () => {
  const deep = Array(2040).fill('a').join('/');
  const files = Array.from({ length: 100 }, (_, depth) => `${'a/'.repeat(depth)}x`);
  assert.ok(outline(draw(files, {}, { [deep]: 'qa' })).length < 100);
});

test('the map gives a file to exactly the agents that the edit rule lets change it', () => {
  const joined = (...names) =>
    fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }).map((s) => s.join('/'));
  const patterns = fc.array(joined('a', 'b', 'A', '[id]', '*', '**', '*.md', '{a,b}'), { maxLength: 3 });
  const property = fc.property(
    joined('a', 'b', 'A', '[id]', 'x.md'),
    patterns,
    patterns,
    fc.boolean(),
    (path, one, two, ignoreCase) => {
      const agents = team({ one, two });
      const facts = { policy, claims: new ClaimIndex([], ignoreCase), ignoreCase, shell: { program: '', folder: '' } };
      const allowed = agents.filter((agent) => !editRule({ kind: 'agent', agent }, facts)(path)).map(({ id }) => id);
      assert.equal(territory(agents, policy, ignoreCase).holdingOf(path).owners, allowed);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test.run();
