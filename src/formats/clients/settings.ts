// Adds our entries to a client's settings, and takes them out. An entry of ours that the user has changed stays as it is.
import { parse, stringify } from 'smol-toml';
import { usage } from '../../core/answers/failure.js';
import { type Client, launcherFile } from '../../core/clients/client.js';
import { NAME_VARIABLES, REVIEW_CHILD_VARIABLE } from '../../core/team/identity.js';
import { type Fields, isFields } from '../fields.js';
import { JsonSettings } from '../json-settings.js';
import { withBlock } from '../marked-block.js';

/** The new text of one file. Empty text stands for no file. */
export interface FileEdit {
  file: string;
  edit(text: string): string;
}

const NAME = 'comunicate';
/** Passed to the MCP server by name, since several clients do not pass their environment on. */
const SERVER_VARIABLES = ['COMUNICATE_TOKEN', ...NAME_VARIABLES, 'COMUNICATE_DATABASE_URL'];
const MARKS = { start: '<!-- comunicate:start -->', end: '<!-- comunicate:end -->' };
const OUR_TABLES = /\n?^\[mcp_servers\.["']?comunicate["']?[.\]].*(?:\n(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#[].*)*\n?/gm;

function isOurHook(hook: unknown): boolean {
  return isFields(hook) && /\bcomunicate(\.cjs)?["']? guard /.test(String(hook.command));
}

function handlers(entry: unknown): unknown[] {
  return isFields(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];
}

function inJson(file: string, change: (settings: JsonSettings) => void, bare: Fields = {}): FileEdit {
  const edit = (text: string): string => {
    const settings = new JsonSettings(text, file);
    const before = settings.text;
    change(settings);
    if (settings.text === before) return text;
    return ['{}', JSON.stringify(bare)].includes(settings.text.replace(/\s/g, '')) ? '' : settings.text;
  };
  return { file, edit };
}

function readToml(text: string, file: string): Fields {
  try {
    return parse(text);
  } catch (error) {
    const { message, line } = error as Error & { line?: number };
    throw usage(`${file}, line ${line}: ${message.split('\n')[0]}`, 'correct it, then try again');
  }
}

/** The MCP servers in a settings file, by name. */
export function serversIn(text: string, file: string, key: string): Fields {
  const servers = file.endsWith('.toml') ? readToml(text, file)[key] : new JsonSettings(text, file).get([key]);
  return isFields(servers) ? servers : {};
}

export function hasOurHooks(client: Client, text: string): boolean {
  const events = new JsonSettings(text, client.hooks.file).get(['hooks']);
  return Object.values(events ?? {})
    .flat()
    .flatMap(handlers)
    .some(isOurHook);
}

function addServer(client: Client, onPath: boolean): FileEdit {
  const { file, key, root, fields, args = [], reference } = client.server;
  const launcher = root ? `${root}/${launcherFile(client)}` : launcherFile(client);
  const start = { command: onPath ? NAME : 'node', args: [...(onPath ? [] : [launcher]), 'mcp', ...args] };
  if (reference) {
    return inJson(file, (settings) => {
      if (!settings.get([key, NAME])) settings.set([key, NAME], { ...fields, ...start });
      for (const name of SERVER_VARIABLES) {
        if (settings.get([key, NAME, 'env', name]) === undefined)
          settings.set([key, NAME, 'env', name], reference.replace('NAME', name));
      }
    });
  }
  const edit = (text: string): string => {
    if (NAME in serversIn(text, file, key)) return text;
    const added = `${text && `${text}\n`}${stringify({ [key]: { [NAME]: { ...start, env_vars: [...SERVER_VARIABLES, REVIEW_CHILD_VARIABLE] } } }).trim()}\n`;
    readToml(added, `${file} with our server added`);
    return added;
  };
  return { file, edit };
}

/** `onPath`: the program can be started by its name, with no launcher. */
export function connectEdits(
  client: Client,
  ours: { launcher: string; instructions: string; onPath: boolean },
): FileEdit[] {
  const { hooks, instructions } = client;
  const launcher = hooks.root ? `"${hooks.root}/${launcherFile(client)}"` : launcherFile(client);
  const addHooks = (settings: JsonSettings): void => {
    for (const [key, value] of Object.entries(hooks.header ?? {})) if (!settings.get([key])) settings.set([key], value);
    for (const [event, entry] of Object.entries(hooks.entries(`node ${launcher} guard ${client.id}`))) {
      const present = settings.list(['hooks', event]);
      if (!present.flatMap(handlers).some(isOurHook)) settings.set(['hooks', event, present.length], entry);
    }
  };
  return [
    { file: launcherFile(client), edit: () => ours.launcher },
    inJson(hooks.file, addHooks),
    addServer(client, ours.onPath),
    {
      file: instructions.file,
      edit: (text) => withBlock(text || (instructions.header ?? ''), MARKS, ours.instructions, instructions.file),
    },
  ];
}

function removeHooks(settings: JsonSettings): void {
  for (const [event, entries] of Object.entries(settings.get(['hooks']) ?? {})) {
    for (const [at, entry] of [...[entries].flat().entries()].reverse()) {
      const ours = handlers(entry).flatMap((hook, index) => (isOurHook(hook) ? [index] : []));
      if (ours.length > 0 && ours.length === handlers(entry).length) settings.remove(['hooks', event, at]);
      else for (const index of ours.reverse()) settings.remove(['hooks', event, at, 'hooks', index]);
    }
  }
}

export function disconnectEdits(client: Client): FileEdit[] {
  const { hooks, server, instructions } = client;
  const removeTables = (text: string): string => {
    const rest = NAME in serversIn(text, server.file, server.key) ? text.replace(OUR_TABLES, '') : text;
    if (NAME in serversIn(rest, server.file, server.key))
      throw usage(`${server.file}: remove the \`${NAME}\` server by hand, then try again`);
    return rest;
  };
  const removeBlock = (text: string): string => {
    const rest = withBlock(text, MARKS, undefined, instructions.file);
    return rest === instructions.header ? '' : rest;
  };
  return [
    inJson(hooks.file, removeHooks, hooks.header),
    server.reference
      ? inJson(server.file, (settings) => settings.remove([server.key, NAME]))
      : { file: server.file, edit: removeTables },
    { file: instructions.file, edit: removeBlock },
    { file: launcherFile(client), edit: () => '' },
  ];
}
