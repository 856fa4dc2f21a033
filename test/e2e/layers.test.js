import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PROJECT } from '../support/sandbox.js';

const DOORS = ['cli', 'hook', 'guard', 'mcp', 'board', 'library', 'comunicate.cts', 'quick-start.cts'];
const RANK = {
  core: 0,
  store: 1,
  system: 1,
  formats: 1,
  app: 2,
  text: 2,
  operations: 2,
  ...Object.fromEntries(DOORS.map((door) => [door, 3])),
};
const source = path.join(PROJECT, 'src');
const layerOf = (file) =>
  path
    .relative(source, file)
    .split(path.sep)[0]
    .replace(/^index\.[jt]s$/, 'library');
const files = readdirSync(source, { recursive: true })
  .filter((file) => /\.(c?ts|tsx)$/.test(file))
  .map((file) => path.join(source, file))
  .map((file) => ({
    file,
    layer: layerOf(file),
    code: readFileSync(file, 'utf8').replace(/^\s*(\/\/|\/?\*).*$/gm, ''),
  }));

function offenders(isWrong) {
  assert.ok(files.length > 0);
  return files.filter(isWrong).map(({ file }) => path.relative(source, file));
}

test('imports run one way, and a door only starts another', () => {
  const isWrong = ({ file, layer, code }) =>
    [...code.matchAll(/(from |import\()'(\.[^']+)'/g)].some(([, how, target]) => {
      const other = layerOf(path.resolve(path.dirname(file), target));
      const startsServer = layer === 'cli' && how === 'import(' && ['mcp', 'board'].includes(other);
      return !(RANK[other] <= RANK[layer]) || (RANK[other] === 3 && other !== layer && !startsServer);
    });
  assert.equal(offenders(isWrong), []);
});

test('no import circle, with type imports and import() counted', () => {
  const importsOf = new Map(
    files.map(({ file, code }) => [
      file,
      [...code.matchAll(/(?:from |import\(|import )'(\.[^']+)\.js'/g)].map(([, to]) =>
        ['ts', 'tsx'].map((kind) => path.resolve(file, '..', `${to}.${kind}`)).find(existsSync),
      ),
    ]),
  );
  const [done, circles] = [new Set(), []];
  const walk = (file, trail) => {
    const circle = trail.includes(file) && [...trail.slice(trail.indexOf(file)), file];
    if (circle) circles.push(circle.map((step) => path.relative(source, step)).join(' > '));
    if (circle || done.has(file)) return;
    for (const next of importsOf.get(file)) walk(next, [...trail, file]);
    done.add(file);
  };
  for (const file of importsOf.keys()) walk(file, []);
  assert.equal(circles, []);
});

test('the core has no I/O, clock or environment', () => {
  const impure = /'node:(?!path'|crypto')|Date\.now\(|new Date\(\)|\bprocess\.|Math\.random/;
  assert.equal(
    offenders(({ layer, code }) => layer === 'core' && impure.test(code)),
    [],
  );
});

test('only doors touch the environment, the streams and the exit code', () => {
  const outside = /\bconsole\.(log|error|warn)\(|\bprocess\.(env|stdin|stdout|stderr|exit|argv)/;
  assert.equal(
    offenders(({ layer, code }) => RANK[layer] < 3 && outside.test(code)),
    // It holds the text of the script that starts the guard's door.
    [path.join('formats', 'clients', 'start.ts')],
  );
});

test.run();
