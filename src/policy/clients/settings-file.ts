// Reads a client's settings, and writes the files that a driver's flags name.
import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import type { Fields } from '../../base/collections.js';
import { usage } from '../../base/failure.js';
import { JsonSettings } from '../../base/json-settings.js';
import { readUserFile } from '../../git/project-files.js';
import type { ClientPlace, Flags } from './driver.js';

export function readToml(text: string, file: string): Fields {
  try {
    return parse(text);
  } catch (error) {
    const { message, line } = error as Error & { line?: number };
    throw usage(`${file}, line ${line}: ${message.split('\n')[0]}`, 'correct it, then try again');
  }
}

export function readSettings(text: string, file: string): Fields {
  return file.endsWith('.toml') ? readToml(text, file) : (new JsonSettings(text, file).get([]) as Fields);
}

export function placeOf(env: NodeJS.ProcessEnv, folder: string): ClientPlace {
  const settings = (file: string): Fields => readSettings(readUserFile(dirname(file), basename(file)), file);
  return { env, home: env.HOME ?? homedir(), folder, settings };
}

export function writeFlagFiles(folder: string, { files = {} }: Flags): void {
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text, { mode: 0o600 });
}
