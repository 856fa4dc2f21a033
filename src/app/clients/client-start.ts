// What `comunicate run` does when its command is an agent client.
import path from 'node:path';
import { shellWord } from '../../core/answers/remedy.js';
import type { Client } from '../../core/clients/client.js';
import { CLIENTS } from '../../core/clients/index.js';
import { readSettings } from '../../formats/clients/settings.js';
import { helpOf } from '../../system/clients/foreground.js';
import { hasHooks } from '../../system/clients/launcher.js';
import { readUserFile } from '../../system/clients/project-files.js';
import type { Repository } from '../../system/git/repository.js';
import { homeSettings } from './connect.js';
import { trustFaults } from './connections.js';

/** Programs whose arguments name the one that matters. */
const STARTERS = /^(npx|bunx|pnpx|npm|pnpm|yarn|node|env|nice|time)(\.\w+)?$/;

/** The client that a command starts, and the place of the word that names it. */
function clientIn(command: string[]): { client: Client; at: number } | undefined {
  const names = command.map((word) => path.basename(word));
  for (const [at, name] of names.slice(0, STARTERS.test(names[0] ?? '') ? undefined : 1).entries()) {
    const id = name.replace(/(-code|-cli)?(\.(exe|cmd|js)|@.*)?$/, '');
    const client = CLIENTS.find((known) => known.id === id);
    if (client) return { client, at };
  }
  return undefined;
}

/** The folder and the words with which to start the command, so that a client in it is guarded and can work. */
export function clientStart(
  repository: Repository,
  asked: { command: string[]; cwd: string },
  notify: (notice: string) => void,
): { command: string[]; cwd: string; detaches?: boolean } {
  const { root, env, commonDir, gitDir } = repository;
  const { command, cwd } = asked;
  const found = clientIn(command);
  if (!found) {
    const blind = CLIENTS.filter((client) => cwd !== root && client.startsAtRoot && hasHooks(root, client));
    for (const { title } of blind)
      notify(`if this command starts ${title}, run it from ${root}: in a subfolder that loads no hooks`);
    return asked;
  }
  const { client, at } = found;
  const [program, args] = [command.slice(0, at + 1), command.slice(at + 1)];
  const added =
    client.runArguments?.({
      args,
      gitFolders: [...new Set([commonDir, gitDir])],
      settings: () => [
        homeSettings(client, env),
        readSettings(readUserFile(root, client.server.file), client.server.file),
      ],
      help: () => helpOf(program, { cwd, env }),
    }) ?? [];
  for (const { args: words, why } of added)
    notify(`${client.title} gets \`${words.map(shellWord).join(' ')}\`: ${why}`);
  for (const { problem, help } of trustFaults(repository, client)) notify(`${problem}. ${help}`);
  const moves = client.startsAtRoot && cwd !== root;
  if (moves) notify(`${client.title} starts in ${root}, since in a subfolder it loads no hooks`);
  const whole = [...program, ...added.flatMap((extra) => extra.args), ...args];
  return { command: whole, cwd: moves ? root : cwd, detaches: client.detaches?.(args) };
}
