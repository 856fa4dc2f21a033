// The layout that docs/architecture.md shows is the one that the source keeps to.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { test } from 'uvu';
import * as assert from 'uvu/assert';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const SOURCE = path.join(PROJECT, 'src');
const manual = readFileSync(path.join(PROJECT, 'docs', 'architecture.md'), 'utf8');
/** In the manual's order. Each may import only from those before it. */
const FOLDERS = [...manual.matchAll(/^ {2}([a-z]+)\/ /gm)].map(([, name]) => name);

const files = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /(?<!\.d)\.(c?ts|tsx)$/.test(file))
  .map((file) => file.replaceAll(path.sep, '/'))
  .map((file) => {
    const code = readFileSync(path.join(SOURCE, file), 'utf8').replace(/^\s*(\/\/|\/?\*).*$/gm, '');
    const imports = [...code.matchAll(/(?:^(?:import|export) (type )?[^;]*?from |(import\())'(\.[^']+)\.js'/gm)].map(
      ([, type, lazy, to]) => ({
        isType: Boolean(type),
        isLazy: Boolean(lazy),
        to: ['ts', 'tsx']
          .map((kind) => path.posix.join(file, '..', `${to}.${kind}`))
          .find((one) => existsSync(path.join(SOURCE, one))),
      }),
    );
    return { file, code, imports };
  });

/** The files at the top of src/ start the doors. */
const folderOf = (file) => (file.includes('/') ? file.split('/')[0] : 'doors');
const doorOf = (file) => /^doors\/([^/]+)\//.exec(file)?.[1];
const isRules = (file) => file.endsWith('rules.ts');

const filesWhere = (isWrong) => files.filter(isWrong).map(({ file }) => file);
const importsWhere = (isWrong) =>
  files.flatMap(({ file, imports }) => imports.filter((one) => isWrong(file, one)).map(({ to }) => `${file} > ${to}`));

test('the manual lists every folder', () => {
  assert.equal([...new Set(files.map(({ file }) => folderOf(file)))].sort(), FOLDERS.toSorted());
});

test('a folder imports only from those above it, with types and import() counted', () => {
  assert.equal(
    importsWhere((file, { to }) => FOLDERS.indexOf(folderOf(to)) > FOLDERS.indexOf(folderOf(file))),
    [],
  );
});

test('a door uses another only to start its server', () => {
  const crosses = (file, to) => doorOf(file) && doorOf(to) && doorOf(file) !== doorOf(to);
  const startsServer = (file, { to, isLazy }) => isLazy && doorOf(file) === 'cli' && /^doors\/(mcp|board)\//.test(to);
  assert.equal(
    importsWhere((file, one) => crosses(file, one.to) && !startsServer(file, one)),
    [],
  );
});

test('no files import each other in a circle', () => {
  const importsOf = new Map(files.map(({ file, imports }) => [file, imports]));
  const [done, circles] = [new Set(), []];
  const walk = (file, trail) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    if (trail.includes(file) || done.has(file)) return;
    for (const { to } of importsOf.get(file)) walk(to, [...trail, file]);
    done.add(file);
  };
  for (const { file } of files) walk(file, []);
  assert.equal(circles, []);
});

test('rules and records have no I/O, clock or environment, and neither has anything that they run', () => {
  const pure = new Set(filesWhere(({ file }) => isRules(file) || folderOf(file) === 'records'));
  assert.ok(pure.size > 0);
  for (const file of pure) {
    for (const { to, isType } of files.find((one) => one.file === file).imports) if (!isType) pure.add(to);
  }
  const impure = /'node:(?!path'|crypto')|Date\.now\(|new Date\(\)|\bprocess\.|Math\.random/;
  assert.equal(
    filesWhere(({ file, code }) => pure.has(file) && impure.test(code)),
    [],
  );
});

test('only doors touch the environment, the streams and the exit code', () => {
  const outside = /\bconsole\.(log|error|warn)\(|\bprocess\.(env|stdin|stdout|stderr|exit|argv)/;
  assert.equal(filesWhere(({ file, code }) => folderOf(file) !== 'doors' && outside.test(code)).sort(), [
    'base/debug.ts',
  ]);
});

test('programs start through src/process, or through a library with a line in the debug log', () => {
  const startsUnlogged = ({ file, code }) =>
    /^import (?!type )[^;]*from 'node:child_process'/m.test(code)
      ? file !== 'process/spawn.ts'
      : /(from |import\()'(execa|simple-git)'/.test(code) && !code.includes('timeProgram(');
  assert.equal(filesWhere(startsUnlogged), []);
});

test('a catch that does not name its error throws another, unless it cannot reach the debug log', () => {
  const dropsError = /\} catch \{(?!\s*throw )|\.catch\(\(\) => (?!\{\s*throw )/;
  const canLog = (file) => !isRules(file) && !file.startsWith('doors/board/page/') && file !== 'quick-start.cts';
  assert.equal(
    filesWhere(({ file, code }) => canLog(file) && dropsError.test(code)),
    [],
  );
});

test.run();
