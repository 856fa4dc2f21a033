// The forecast against git's own merge, for random pairs of changes.
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { findConflicts } from '../../src/branches/forecast.js';
import { callContext, within } from '../../src/team/workspace.js';
import { ok, repository } from '../support/sandbox.js';

const text = (name) => Array.from({ length: 12 }, (_, at) => `${name} ${at}\n`).join('');
const FILES = ['a.txt', 'b.txt', 'lib/c.txt', 'lib/deep/d é.txt'];
const NAMES = ['new', 'new/inner.txt', 'lib/e.txt', 'lib/deep/f.txt', 'moved.txt'];
const file = fc.constantFrom(...FILES);
const name = fc.constantFrom(...NAMES);
const step = fc.oneof(
  { weight: 3, arbitrary: fc.tuple(fc.constant('edit'), file, fc.constantFrom(0, 1, 11), fc.constantFrom('x', 'y')) },
  fc.tuple(fc.constant('move'), file, name),
  fc.tuple(fc.constant('move'), fc.constantFrom('lib', 'lib/deep'), fc.constantFrom('pkg', 'other')),
  fc.tuple(fc.constant('delete'), fc.constantFrom(...FILES, 'lib', 'logo.bin')),
  fc.tuple(fc.constant('mode'), file),
  fc.tuple(fc.constant('write'), fc.constant('logo.bin'), fc.constantFrom('\0x', '\0y')),
  { weight: 2, arbitrary: fc.tuple(fc.constant('write'), name, fc.constantFrom('x\n', 'y\n')) },
);
/** Some steps are committed, and the rest are left in the files. */
const side = fc.record({ committed: fc.array(step, { maxLength: 2 }), loose: fc.array(step, { maxLength: 2 }) });

const STEPS = {
  edit(at, line, word) {
    writeFileSync(at, readFileSync(at, 'utf8').split('\n').with(line, word).join('\n'));
  },
  move(at, to, _, root) {
    if (!existsSync(at) || existsSync(path.join(root, to))) return;
    mkdirSync(path.dirname(path.join(root, to)), { recursive: true });
    renameSync(at, path.join(root, to));
  },
  delete: (at) => rmSync(at, { recursive: true }),
  mode: (at) => chmodSync(at, lstatSync(at).mode | 0o111),
  write(at, content) {
    mkdirSync(path.dirname(at), { recursive: true });
    writeFileSync(at, content);
  },
};

function apply(shell, steps) {
  for (const [kind, target, first, second] of steps) {
    try {
      STEPS[kind](shell.path(target), first, second, shell.cwd);
    } catch (error) {
      // An earlier step took the file away, or put something in its place.
      if (!['ENOENT', 'EISDIR', 'ENOTDIR', 'EEXIST'].includes(error.code)) throw error;
    }
  }
}

const sh = (shell, script) => ok(shell.run('sh', ['-ec', script])).stdout;
const COMMIT = 'git add -A; git commit -q --allow-empty -m step';

test('the forecast names exactly the files at which a real merge stops', async () => {
  const files = { ...Object.fromEntries(FILES.map((one) => [one, text(one)])), 'logo.bin': '\0logo' };
  const repo = repository({ files });
  const worktrees = [repo.worktree('one'), repo.worktree('two')];
  const seen = { clean: 0, conflicting: 0 };
  const property = fc.asyncProperty(side, side, async (...sides) => {
    for (const [at, { committed, loose }] of sides.entries()) {
      sh(worktrees[at], 'git reset -q --hard main; git clean -qfd');
      apply(worktrees[at], committed);
      if (committed.length > 0) sh(worktrees[at], COMMIT);
      apply(worktrees[at], loose);
    }
    const { conflicts, unknown } = await within(callContext({ ...repo, door: 'library' }), findConflicts);
    sh(worktrees[1], COMMIT);
    const unmerged = sh(worktrees[0], `${COMMIT}; git merge -q two >/dev/null 2>&1 || git ls-files -z --unmerged`);
    const stopped = unmerged.split('\0').flatMap((row) => row.split('\t')[1]?.replace(/~(HEAD|two)$/, '') ?? []);
    const expected = [...new Set(stopped)].sort();
    const hasStopped = existsSync(repo.path('.git/worktrees/one/MERGE_HEAD'));
    seen[hasStopped ? 'conflicting' : 'clean']++;
    assert.equal(unknown, []);
    assert.equal(
      conflicts.map(({ branches }) => branches),
      hasStopped ? [['one', 'two']] : [],
    );
    if (expected.length > 0) assert.equal(conflicts[0].paths, expected);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 12), numRuns: Number(process.env.RUNS ?? 80) });
  assert.ok(seen.clean > 10 && seen.conflicting > 10, JSON.stringify(seen));
});

test.run();
