import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { commandHelp, commandsPage, PAGE } from '../../scripts/command-docs.js';
import { PROJECT } from '../support/sandbox.js';

const read = (file) => readFileSync(path.resolve(PROJECT, file), 'utf8');
const pages = readdirSync(path.join(PROJECT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

test('every command has an example in its help, and docs/commands.md is current', async () => {
  const commands = await commandHelp();
  assert.ok(commands.length > 30);
  for (const { words, help } of commands) assert.match(help, /Example.*\n {2}comunicate /, words.join(' '));
  assert.is(readFileSync(PAGE, 'utf8'), commandsPage(commands), 'run `npm run docs`');
});

test('docs/rules.md has every rule id', () => {
  const ids = [...read('src/core/answers/violation.ts').matchAll(/^ {2}\| '([a-z-]+)'/gm)].map(([, id]) => id);
  assert.ok(ids.length >= 15);
  assert.equal(
    ids.filter((id) => !read('docs/rules.md').includes(`| \`${id}\` |`)),
    [],
  );
});

test('the README lists every page, and every link leads somewhere', () => {
  assert.equal(
    pages.filter((page) => !read('README.md').includes(`(${page})`)),
    [],
  );
  const anchors = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  for (const page of ['README.md', ...pages]) {
    const prose = read(page).replace(/```[\s\S]*?```|`[^`\n]*`/g, '');
    for (const [link, file, anchor] of prose.matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.resolve(PROJECT, path.dirname(page), file) : page;
      assert.ok(!file || existsSync(target), `${page}: ${link}`);
      assert.ok(!anchor || anchors(target).includes(anchor), `${page}: ${link}`);
    }
  }
});

test.run();
