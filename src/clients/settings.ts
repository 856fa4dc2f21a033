// Adds our entries to a client's settings, and takes them out. An entry of ours that the user has changed stays as it is.

import { isDeepStrictEqual } from 'node:util';
import { stringify } from 'smol-toml';
import { type Fields, isFields } from '../base/collections.js';
import { usage } from '../base/failure.js';
import { JsonSettings } from '../base/json-settings.js';
import { type Client, launcherFile, type OurHook, oldLauncherFiles } from '../policy/clients/client.js';
import { readSettings, readToml } from '../policy/clients/settings-file.js';
import { NAME_VARIABLES, REVIEW_CHILD_VARIABLE } from '../team/identity-rules.js';
import { hookCommand, isGenerated, startArguments } from './launcher.js';

const NAME = 'comunicate';
/** Passed to the MCP server by name, since several clients do not pass their environment on. */
const SERVER_VARIABLES = ['COMUNICATE_TOKEN', ...NAME_VARIABLES, 'COMUNICATE_DATABASE_URL'];
const ROLE_TOOLS = ['--tools', 'role'];
const MARKS = { start: '<!-- comunicate:start -->', end: '<!-- comunicate:end -->' };
const OUR_TABLES = /\n?^\[mcp_servers\.["']?comunicate["']?[.\]].*(?:\n(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s#[].*)*\n?/gm;
const TOML_ARGS = /\bargs *= *\[(?:"(?:[^"\\]|\\.)*"|'[^']*'|[\s,])*\]/;

/** The new text of one file. Empty text stands for no file. */
export interface FileEdit {
  file: string;
  edit(text: string): string;
}

/** What `connect` writes. */
interface Contents {
  launcher: string;
  instructions: string;
  /** The program can be started by its name, with no launcher. */
  onPath: boolean;
  /** For a new JSON file: the project's own, which its formatter is likely to insist on. */
  indent?: string;
}

/** Puts `body` between our two `MARKS` in a file of the user's, or appends the block. No `body` removes the block. */
function withBlock(text: string, body: string | undefined, file: string): string {
  const start = text.indexOf(MARKS.start);
  const end = text.indexOf(MARKS.end, start);
  if (start < 0 !== end < 0) {
    throw usage(
      `${file} has only one of the lines \`${MARKS.start}\` and \`${MARKS.end}\``,
      'restore the other, or remove both',
    );
  }
  const block = body === undefined ? '' : `${MARKS.start}\n${body.trim()}\n${MARKS.end}\n`;
  if (start < 0) return block && text ? `${text}\n${block}` : text + block;
  const before = text.slice(0, start);
  const after = text.slice(end + MARKS.end.length).replace(/^\n/, '');
  return (block || (after && !before.endsWith('\n\n')) ? before : before.replace(/\n$/, '')) + block + after;
}

function handlers(entry: unknown): unknown[] {
  return isFields(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];
}

function hooksIn(settings: JsonSettings): OurHook[] {
  return Object.entries(settings.get(['hooks']) ?? {}).flatMap(([event, entries]) =>
    [entries].flat().flatMap((entry: Fields, index) =>
      handlers(entry).flatMap((handler, inner): OurHook[] => {
        if (!isFields(handler) || !/\bcomunicate(\.cjs)?["']? guard /.test(String(handler.command))) return [];
        return [{ event, at: handler === entry ? [index] : [index, inner], entry, handler }];
      }),
    ),
  );
}

export function ourHooks(text: string, file: string): OurHook[] {
  return hooksIn(new JsonSettings(text, file));
}

function pathOf({ event, at: [index, inner] }: OurHook): (string | number)[] {
  return ['hooks', event, index, ...(inner === undefined ? [] : ['hooks', inner])];
}

function addHooks(settings: JsonSettings, client: Client): void {
  const { header = {}, entry } = client.hooks;
  for (const [key, value] of Object.entries(header)) if (!settings.get([key])) settings.set([key], value);
  for (const [event, moment] of Object.entries(client.events)) {
    const command = hookCommand(client, moment === 'before-tool');
    const { length } = settings.list(['hooks', event]);
    const present = hooksIn(settings).filter((hook) => hook.event === event);
    if (present.length === 0) settings.set(['hooks', event, length], entry(command, event, moment));
    for (const hook of present.filter(({ handler }) => isGenerated(handler.command))) {
      const wakes = String(hook.handler.command).endsWith(' wake');
      settings.set([...pathOf(hook), 'command'], wakes ? command.replace(/tell$/, 'wake') : command);
    }
  }
}

function removeHooks(settings: JsonSettings): void {
  for (let hook = hooksIn(settings).at(-1); hook; hook = hooksIn(settings).at(-1))
    settings.remove(pathOf(hook).slice(0, handlers(hook.entry).length > 1 ? undefined : 3));
}

function inJson(
  file: string,
  change: (settings: JsonSettings) => void,
  { bare = {}, indent }: { bare?: Fields; indent?: string } = {},
): FileEdit {
  const edit = (text: string): string => {
    const settings = new JsonSettings(text, file, indent);
    const before = settings.text;
    change(settings);
    if (settings.text === before) return text;
    return ['{}', JSON.stringify(bare)].includes(settings.text.replace(/\s/g, '')) ? '' : settings.text;
  };
  return { file, edit };
}

/** The MCP servers in a settings file, by name. */
export function serversIn(text: string, file: string, key: string): Fields {
  const servers = readSettings(text, file)[key];
  return isFields(servers) ? servers : {};
}

/** Returns what replaces the start that an earlier `connect` wrote. Arguments that the user has added stay. */
function renewedStart(client: Client, { command, args }: Fields): { command: unknown; args: unknown[] } | undefined {
  if (!Array.isArray(args) || !args.includes('mcp')) return undefined;
  const [start, rest] = [args.slice(0, args.indexOf('mcp')), args.slice(args.indexOf('mcp'))];
  const namesLauncher = oldLauncherFiles(client).some((name) => String(start.at(-1)).endsWith(name));
  const isOldStart = command === 'node' && namesLauncher && (start.length === 1 || start[0] === '-e');
  const lacksRole = isDeepStrictEqual(rest, ['mcp', ...(client.server.args ?? [])]);
  const renewed = [...(isOldStart ? startArguments(client) : start), ...rest, ...(lacksRole ? ROLE_TOOLS : [])];
  return isDeepStrictEqual(renewed, args) ? undefined : { command: isOldStart ? 'git' : command, args: renewed };
}

function addServer(client: Client, { onPath, indent }: Contents): FileEdit {
  const { file, key, fields, args = [], reference } = client.server;
  const launch = onPath ? [] : startArguments(client);
  const start = { command: onPath ? NAME : 'git', args: [...launch, 'mcp', ...args, ...ROLE_TOOLS] };
  if (reference) {
    return inJson(
      file,
      (settings) => {
        if (!settings.get([key, NAME])) settings.set([key, NAME], { ...fields, ...start });
        const renewed = renewedStart(client, settings.get([key, NAME]) as Fields);
        for (const [field, value] of Object.entries(renewed ?? {})) settings.set([key, NAME, field], value);
        for (const name of SERVER_VARIABLES) {
          if (settings.get([key, NAME, 'env', name]) === undefined)
            settings.set([key, NAME, 'env', name], reference.replace('NAME', name));
        }
      },
      { indent },
    );
  }
  const edit = (text: string): string => {
    const entry = serversIn(text, file, key)[NAME];
    if (entry) {
      const renewed = renewedStart(client, entry as Fields);
      if (!renewed) return text;
      const { command, args } = renewed;
      return text.replace(OUR_TABLES, (table) =>
        table
          .replace(TOML_ARGS, () => stringify({ args }).trim())
          .replace(/\bcommand *= *["']node["']/, () => stringify({ command }).trim()),
      );
    }
    const added = `${text && `${text}\n`}${stringify({ [key]: { [NAME]: { ...start, env_vars: [...SERVER_VARIABLES, REVIEW_CHILD_VARIABLE] } } }).trim()}\n`;
    readToml(added, `${file} with our server added`);
    return added;
  };
  return { file, edit };
}

/** Whether the text names this file, and not one whose name only starts the same. */
export function namesFile(text: string, file: string): boolean {
  return text
    .split(file)
    .slice(1)
    .some((after) => !/^[\w.-]/.test(after));
}

/** Deletes an old launcher once no entry starts it. Sooner, Node would exit with 1, which clients take for a pass. */
function withOldLauncherGone(edits: FileEdit[], old: string): FileEdit[] {
  const namedIn = new Map<string, boolean>();
  const watched = edits.map(({ file, edit }) => ({
    file,
    edit(text: string): string {
      const after = edit(text);
      if (namesFile(text, old)) namedIn.set(file, namesFile(after, old));
      return after;
    },
  }));
  const isUnused = (): boolean => namedIn.size > 0 && ![...namedIn.values()].includes(true);
  return [...watched, { file: old, edit: (text) => (isUnused() ? '' : text) }];
}

export function connectEdits(client: Client, contents: Contents): FileEdit[] {
  const { hooks, instructions } = client;
  return oldLauncherFiles(client).reduce<FileEdit[]>(withOldLauncherGone, [
    { file: launcherFile(client), edit: () => contents.launcher },
    inJson(hooks.file, (settings) => addHooks(settings, client), { indent: contents.indent }),
    addServer(client, contents),
    {
      file: instructions.file,
      // With the blank lines that a Markdown formatter would add.
      edit: (text) =>
        withBlock(text || (instructions.header ?? ''), contents.instructions, instructions.file)
          .replace(MARKS.start, '$&\n')
          .replace(MARKS.end, '\n$&'),
    },
  ]);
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
    const rest = withBlock(text, undefined, instructions.file);
    return rest === instructions.header ? '' : rest;
  };
  return oldLauncherFiles(client).reduce<FileEdit[]>(withOldLauncherGone, [
    inJson(hooks.file, removeHooks, { bare: hooks.header }),
    server.reference
      ? inJson(server.file, (settings) => settings.remove([server.key, NAME]))
      : { file: server.file, edit: removeTables },
    { file: instructions.file, edit: removeBlock },
    { file: launcherFile(client), edit: () => '' },
  ]);
}
