// Reviewers and fixers for tests. They live outside the repository, and log each call beside themselves.
import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { guarded, scratchFolder } from './sandbox.js';

const PRELUDE = `
const fs = require('node:fs');
const args = process.argv.slice(2);
const input = fs.readFileSync(0, 'utf8');
fs.appendFileSync(__filename + '.log', JSON.stringify({ args, input, cwd: process.cwd(), env: process.env }) + '\\n');
const calls = fs.readFileSync(__filename + '.log', 'utf8').split('\\n').length - 1;
const print = (value) => console.log(JSON.stringify(value));
const read = (file) => fs.readFileSync(file, 'utf8');
const findings = () => JSON.parse(read(process.env.COMUNICATE_FINDINGS));
`;

/** A script with the prelude's names in scope. With `folder` on PATH, it is also the program `name`. */
export function tool(source, name = 'tool') {
  const folder = scratchFolder();
  const file = path.join(folder, `${name}.cjs`);
  writeFileSync(file, PRELUDE + source);
  writeFileSync(path.join(folder, name), `#!/bin/sh\nexec "${process.execPath}" "${file}" "$@"\n`);
  chmodSync(path.join(folder, name), 0o755);
  writeFileSync(path.join(folder, `${name}.cmd`), `@"${process.execPath}" "${file}" %*\r\n`);
  const log = `${file}.log`;
  const calls = () =>
    existsSync(log)
      ? readFileSync(log, 'utf8')
          .split('\n')
          // What follows the last line break is still being written.
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  return { command: [process.execPath, file], folder, calls };
}

export function withTools(shell, ...tools) {
  return shell.with({ PATH: [...tools.map(({ folder }) => folder), shell.env.PATH].join(path.delimiter) });
}

/** rdjsonl: an error for each line with BAD, and a warning for each with MEH. */
export const FIND_WORDS = `
for (const path of args) read(path).split('\\n').forEach((text, at) => {
  const severity = text.includes('BAD') ? 'ERROR' : text.includes('MEH') ? 'WARNING' : undefined;
  const location = { path, range: { start: { line: at + 1 } } };
  if (severity) print({ message: 'found ' + text.trim(), severity, code: { value: 'word' }, location });
});
`;

export const FIX_WORDS = `for (const { path } of findings()) fs.writeFileSync(path, read(path).replaceAll('BAD', 'good'));`;

/** A guarded repository with the reviewer `words`, and with a fixer if its source is given. */
export function reviewed({
  reviewer = FIND_WORDS,
  fixer,
  on = ['commit'],
  format = 'rdjsonl',
  review = {},
  config,
  ...rest
} = {}) {
  const tools = { reviewer: tool(reviewer), fixer: fixer === undefined ? undefined : tool(fixer) };
  const reviewers = [{ name: 'words', command: tools.reviewer.command, format, on }];
  const settings = { reviewers, fixer: tools.fixer && { command: tools.fixer.command }, ...review };
  const repo = guarded({ config: { review: settings, ...config }, ...rest });
  return { repo, backend: repo.as('backend'), ...tools };
}

export const mailOf = (shell) => shell.json('inbox').messages;
