// What a failed program printed: the end of it for a refusal, and all of it in a file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { isFile } from '../base/disk.js';
import { sha256 } from '../base/hash.js';
import { maskSecrets, secretValues } from '../base/masking-rules.js';
import { keepNewest } from '../base/private-files.js';
import { replaceFiles } from '../base/replace-file.js';
import { lastDrawn } from '../base/text.js';
import { cloneRecords } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import type { GitPlace } from '../git/run.js';

const LINES_SHOWN = 40;
const LINE_CHARACTERS = 300;
const CHARACTERS_SHOWN = 3500;
const LOGS_KEPT = 50;
const CHARACTERS_READ = CHARACTERS_SHOWN * 20;

/** The end of the output as plain text, since test runners and compilers sum up there. */
export function lastLines(output: string): string[] {
  const text = output.trimEnd();
  const lines = text
    .slice(-CHARACTERS_READ)
    .split(/\r?\n/)
    .slice(-LINES_SHOWN)
    .map((line) => lastDrawn(line).slice(-CHARACTERS_SHOWN))
    .map((line) => stripVTControlCharacters(line).trimEnd())
    .map((line) =>
      line.length > LINE_CHARACTERS ? `${line.slice(0, 100)} … ${line.slice(100 - LINE_CHARACTERS)}` : line,
    );
  while (lines[0] === '' || lines.join('\n').length > CHARACTERS_SHOWN) lines.shift();
  return lines;
}

/** The variables of the `.env` files at the root, which a project's tools load by themselves. */
function dotenvValues(root: string): string[] {
  const files = readdirSync(root).filter((name) => /^\.env(\.|$)/.test(name) && isFile(join(root, name)));
  const text = files.map((name) => readFileSync(join(root, name), 'utf8')).join('\n');
  return [...text.matchAll(/^(?:export )?(\w+) *= *["']?([^\s"']+)/gm)].flatMap(([, name = '', value]) =>
    secretValues({ [name]: value }),
  );
}

/** Masks secrets in a program's output, for mail and the board. Only its end is scanned for known token formats. */
export async function withoutSecrets(output: string, { root, env }: GitPlace): Promise<string> {
  const plain = stripVTControlCharacters(output);
  if (!plain.trim()) return plain;
  const { secretsIn } = await import('./secrets.js');
  const found = await secretsIn(plain.slice(-CHARACTERS_READ));
  return maskSecrets(plain, [...found, ...secretValues(env), ...dotenvValues(root)]);
}

/** Returns the log's path. The clone keeps the newest logs, and only their owner can read them. */
export function keepLog(repository: Repository, name: string, output: string): string {
  const folder = cloneRecords(repository, 'logs');
  const hash = sha256(output).slice(0, 12);
  const file = join(folder, `${name.replace(/\W+/g, '-').slice(-40)}-${hash}.log`);
  replaceFiles([file], output, { mode: 0o600 });
  keepNewest(folder, LOGS_KEPT);
  return file;
}
