// Our hooks in a client's settings. A command of ours that the user has changed stays as it is.
import type { Client, OurHook } from '../../core/clients/client.js';
import { type Fields, isFields } from '../fields.js';
import { JsonSettings } from '../json-settings.js';
import { hookCommand, isGenerated } from './start.js';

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

export function addHooks(settings: JsonSettings, client: Client): void {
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

export function removeHooks(settings: JsonSettings): void {
  for (let hook = hooksIn(settings).at(-1); hook; hook = hooksIn(settings).at(-1))
    settings.remove(pathOf(hook).slice(0, handlers(hook.entry).length > 1 ? undefined : 3));
}
