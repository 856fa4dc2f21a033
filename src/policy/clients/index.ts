import { usage } from '../../base/failure.js';
import { claude } from './claude.js';
import type { Client } from './client.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import { vscode } from './vscode.js';

export const CLIENTS: Client[] = [claude, codex, copilot, cursor, gemini, vscode];

/** `others` are further names that the caller knows. */
export function clientNamed(name = '', ...others: string[]): Client {
  const client = CLIENTS.find(({ id }) => id === name);
  if (client) return client;
  const names = [...CLIENTS.map(({ id }) => id), ...others];
  throw usage(`\`${name.slice(0, 80)}\` is no client; there are ${names.join(', ')}`);
}

/** Whether any client has this name in that list. Several also run the hooks that were written for Claude Code. */
export function anyClientLists(name: string, list: (client: Client) => string | undefined): boolean {
  return CLIENTS.some((client) => list(client)?.split(' ').includes(name));
}
