// The project files that `setup` writes.
import { type Client, launcherFile, oldLauncherFile } from '../clients/client.js';
import { CLIENTS } from '../clients/index.js';
import { CONFIG_FILES, lefthookConfigs } from '../rules/protected.js';

export function clientFiles(client: Client): string[] {
  return [...new Set([client.hooks.file, launcherFile(client), client.server.file, client.instructions.file])];
}

/** Of every client and every version. */
export const SETUP_FILES = [
  ...CONFIG_FILES,
  ...CLIENTS.flatMap((client) => [...clientFiles(client), oldLauncherFile(client)]),
];

/** Those that no agent may change. */
export const GUARDING_FILES = [...CONFIG_FILES, ...lefthookConfigs(), ...CLIENTS.map(({ hooks }) => hooks.file)];
