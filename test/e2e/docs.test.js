// The manual is current, and each name that it shows exists in the built product.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import YAML from 'yaml';
import { commandHelp, commandsPage, PAGE } from '../../scripts/command-docs.js';
import { codeIn, found, PAGES, read, rowsUnder } from '../support/docs.js';
import { closeSessions, connect } from '../support/mcp.js';
import { PROJECT, repository } from '../support/sandbox.js';

/** Flags that the manual shows without their program, which is git, npm, a client or the test runner. */
const FOREIGN_FLAGS = `--abort --add-dir --autostash --bg --no-daemon --no-verify --omit --resume --reverse --shuffle
  --skip --skip-repo --test --allowed --allow-tool --policy --settings --acp --bare --git-common-dir --safe-mode --setting-sources --skip-trust --trust-folder`.split(
  /\s+/,
);

const manual = ['README.md', ...PAGES].map(read).join('\n');
const code = codeIn(manual);
const commands = await commandHelp();
const built = ['dist', 'hooks']
  .flatMap((folder) => readdirSync(path.join(PROJECT, folder)).map((name) => `${folder}/${name}`))
  .filter((file) => /\.(c?js|sh)$/.test(file))
  .map(read)
  .join('\n');

/** `atLeast` fails the test if the manual changes so that its names are no longer found. */
function assertAll(names, atLeast, exists) {
  const distinct = [...new Set(names)];
  assert.ok(distinct.length >= atLeast, `found only ${distinct.join(', ')}`);
  assert.equal(
    distinct.filter((name) => !exists(name)),
    [],
  );
}

const flagsIn = (text) => found(text, /(?<![\w-])--[a-z][a-z-]*/g);
const flagsOf = ({ help }) => found(help, /^ {2}(?:-\w, )?(--[a-z-]+)/gm);

test.after(closeSessions);

test('every command has an example in its help, and docs/commands.md is current', () => {
  assert.ok(commands.length > 30);
  for (const { words, help } of commands) assert.match(help, /Example.*\n {2}comunicate /, words.join(' '));
  assert.is(readFileSync(PAGE, 'utf8'), commandsPage(commands), 'run `npm run docs`');
});

test('every command in the manual exists, and takes the flags shown with it', () => {
  const typed = code.flatMap((text) => found(text, /(?:^|npx |&& |\$ )comunicate ([a-z][^#&;|"]*)/g));
  const short = code.filter((text) => commands.some(({ words }) => text.startsWith(`${words.join(' ')} --`)));
  assertAll([...typed, ...short], 40, (line) => {
    const [own] = line.split(' -- ');
    const command = commands.find(({ words }) => `${own} `.startsWith(`${words.join(' ')} `));
    if (!command) return commands.some(({ words }) => words[0] === own.trim());
    return flagsIn(own).every((flag) => flagsOf(command).includes(flag));
  });
  const known = [...commands.flatMap(flagsOf), ...FOREIGN_FLAGS];
  assertAll(code.filter((text) => text.startsWith('--')).flatMap(flagsIn), 40, (flag) => known.includes(flag));
});

test('every MCP tool in the manual exists, with its arguments, and needs no others', async () => {
  const { tools } = await (await connect(repository())).client.listTools();
  assertAll(found(read('docs/mcp.md'), /`(\w+\([\w?, ]*\))`/g), 30, (call) => {
    const [name, ...args] = found(call, /[\w?]+/g);
    const { properties, required = [] } = tools.find((tool) => tool.name === name)?.inputSchema ?? {};
    return (
      properties &&
      args.every((arg) => arg.replace('?', '') in properties) &&
      required.every((arg) => args.includes(arg))
    );
  });
  // A bare name counts as a tool's if it starts with a tool's verb, as `auto_fix` does not.
  const verbs = tools.map(({ name }) => name.split('_')[0]);
  const names = code.filter((text) => /^[a-z]+(_[a-z]+)+$/.test(text) && verbs.includes(text.split('_')[0]));
  assertAll(names, 10, (name) => tools.some((tool) => tool.name === name));
});

test('every export and method in the manual exists', async () => {
  const library = await import('../../dist/index.js');
  const { cwd, env } = repository();
  const workspace = await library.openWorkspace({ cwd, env });
  const imports = found(manual, /import {(.*?)} from 'comunicate'/g).flatMap((list) => found(list, /\w+/g));
  const functions = rowsUnder(read('docs/library.md'), /^\| Function /).flatMap(([call]) => found(call, /`(\w+)\(/g));
  assertAll([...imports, ...functions, 'Failure'], 9, (name) => typeof library[name] === 'function');
  const methods = found(read('docs/library.md'), /`(\w+)\(/g).filter((name) => !(name in library) && name !== 'stop');
  assertAll(methods, 50, (name) => typeof workspace[name] === 'function');
  await workspace.close();
});

/** Whether a JSON Schema has this path of keys. `<name>` stands for a key that the user chooses. */
function hasKey(schema, [key, ...rest]) {
  if (!schema || key === undefined) return Boolean(schema);
  const alternatives = [...(schema.anyOf ?? schema.oneOf ?? []), schema.items];
  const inner = schema.properties?.[key] ?? schema.additionalProperties;
  return hasKey(inner, rest) || alternatives.some((other) => hasKey(other, [key, ...rest]));
}

/** The dotted path of each key in a config. */
function keysIn(value) {
  if (Array.isArray(value)) return value.flatMap(keysIn);
  const entries = value && typeof value === 'object' ? Object.entries(value) : [];
  return entries.flatMap(([key, inner]) => [key, ...keysIn(inner).map((below) => `${key}.${below}`)]);
}

test('every config key in the manual exists', () => {
  const schema = JSON.parse(read('dist/config.schema.json'));
  const isConfig = (key) => key in schema.properties;
  // In a cell such as `claims.defaultMinutes`, `.maxMinutes`, the second key is a sibling of the first.
  const keysOfRow = ([cell]) =>
    codeIn(cell).map((key, _, [first]) => (key[0] === '.' ? first.replace(/\.\w+$/, key) : key));
  const examples = found(manual, /```yaml\n(.*?)```/gs).map((text) => YAML.parse(text) ?? {});
  const keys = [
    ...rowsUnder(manual, /^\| Key \| Meaning/).flatMap(keysOfRow),
    ...rowsUnder(read('docs/review.md'), /^\| Key /)
      .flatMap(keysOfRow)
      .map((key) => `review.${key}`),
    ...code.flatMap((text) => found(text, /^\w+(?:\.[\w<>]+)+(?=$|: )/g)).filter((key) => isConfig(key.split('.')[0])),
    ...examples.filter((example) => Object.keys(example).some(isConfig)).flatMap(keysIn),
  ];
  const isFile = (key) => /\.(lock|log|jsonl?|md)$/.test(key);
  assertAll(keys, 50, (key) => isFile(key) || hasKey(schema, key.split('.')));
});

test('every rule id and environment variable in the manual exists', () => {
  const ids = rowsUnder(read('docs/rules.md'), /^\| Id /).flatMap(([cell]) => codeIn(cell));
  assertAll(ids, 25, (id) => built.includes(`"${id}"`));
  const listed = rowsUnder(manual, /^\| (Variable|Sign) /).flatMap(([cell]) => found(cell, /[A-Z]+_[A-Z_]+/g));
  assertAll([...listed, ...found(manual, /COMUNICATE_\w+/g)], 10, (name) => new RegExp(`\\b${name}\\b`).test(built));
});

test('docs/rules.md has every rule id', () => {
  const ids = [...read('src/base/refusal.ts').matchAll(/^ {2}\| '([a-z-]+)'/gm)].map(([, id]) => id);
  assert.ok(ids.length >= 15);
  assert.equal(
    ids.filter((id) => !read('docs/rules.md').includes(`| \`${id}\` |`)),
    [],
  );
});

test('the README lists every page, and every link leads somewhere', () => {
  assert.equal(
    PAGES.filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
  const anchors = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of ['README.md', ...PAGES]) {
    const prose = read(page).replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
    for (const [link, file, anchor] of prose.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.resolve(PROJECT, path.dirname(page), file) : page;
      assert.ok(!file || existsSync(target), `${page}: ${link}`);
      assert.ok(!anchor || anchors(target).includes(anchor), `${page}: ${link}`);
    }
  }
});

test.run();
