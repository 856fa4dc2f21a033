// The files that a policy is compiled from.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { usage } from '../base/failure.js';
import { checkLimit, LIMITS } from '../base/limits.js';
import { CONFIG_FILES } from './protected-rules.js';

export function configFilesIn(root: string): string[] {
  return CONFIG_FILES.filter((file) => existsSync(join(root, file)));
}

export function readConfigFile(root: string): { file: string; text: string } | undefined {
  const [file, second] = configFilesIn(root);
  if (!file) return undefined;
  if (second) throw usage(`both \`${file}\` and \`${second}\` exist`, 'keep one config file');
  const stats = statSync(join(root, file));
  if (!stats.isFile()) throw usage(`\`${file}\` is no file`);
  checkLimit('configBytes', stats.size, `\`${file}\``);
  const bytes = readFileSync(join(root, file));
  try {
    return { file, text: new TextDecoder('utf-8', { fatal: true }).decode(bytes) };
  } catch {
    throw usage(`\`${file}\` is not UTF-8 text`, 'save it as UTF-8');
  }
}

/** FNV-1a, since the digest only has to notice an edit, and loading node:crypto would slow every commit. */
function digest(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LIMITS.configBytes.most) return 'unreadable';
  // Another worktree may hold the same file with other line ends.
  const text = new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n');
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return `${text.length}-${(hash >>> 0).toString(16)}`;
}

/** A digest of the config and of each agent definition, by path from the root. */
export function sourceDigests(root: string, definitionFolders: string[]): Record<string, string> {
  const definitions = definitionFolders
    .filter((folder) => statSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`))
    .filter((file) => file.endsWith('.md'));
  return Object.fromEntries([...configFilesIn(root), ...definitions].sort().map((f) => [f, digest(join(root, f))]));
}
