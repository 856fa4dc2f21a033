// Makes git ignore the placeholders of a client's sandbox. They are devices, so `git add -A` fails on them.
import { addLines, removeLines, textIfPresent } from '../base/disk.js';
import { excludeFile, type Repository } from '../git/repository.js';
import { tryGit } from '../git/run.js';
import type { Client } from '../policy/clients/client.js';

const START = "# comunicate: placeholders of an agent's sandbox";
const END = '# comunicate: end of placeholders';

function writtenLines(repository: Repository): string | undefined {
  return new RegExp(`${START}\n.*?${END}\n`, 's').exec(textIfPresent(excludeFile(repository)) ?? '')?.[0];
}

export function hidePlaceholders(repository: Repository, { placeholders }: Client): void {
  if (!placeholders || process.platform !== 'linux' || !repository.isGit || writtenLines(repository)) return;
  const { files, folders } = placeholders;
  // A real folder of such a name stays visible, unless the person ignores it: our `!` would outrank their own rule.
  const asFolders = folders.map((folder) => `${folder}/`);
  const ignored = tryGit(repository, ['check-ignore', '--no-index', ...asFolders]).stdout.split('\n');
  const visible = asFolders.filter((folder) => !ignored.includes(folder));
  const lines = [...[...files, ...folders].map((path) => `/${path}`), ...visible.map((folder) => `!/${folder}`)];
  addLines(excludeFile(repository), `${[START, ...lines, END].join('\n')}\n`);
}

export function forgetPlaceholders(repository: Repository): void {
  const lines = writtenLines(repository);
  if (lines) removeLines(excludeFile(repository), lines);
}
