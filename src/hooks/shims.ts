// The plain route: our shims in git's own hooks folder.
import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { HookLayout } from './hook-files.js';
import { authorOf, canRun, isLink, isPresent, renderHook, rescueAppendedLines, writeScript } from './hook-files.js';
import { keep, keptHooks, linkSiblings, removeKeptFolder, retire } from './kept.js';
import { HOOK_EVENTS } from './scripts.js';

/** Beside lefthook it gets a shim too, since a checkout may bring a config that lacks our step. */
const CHECKOUT = 'post-checkout';
export const SHIM_EVENTS = [...HOOK_EVENTS, CHECKOUT];

/** The pre-commit framework breaks when wrapped, but runs `<hook>.legacy` first. */
export function slotFor(folder: string, event: string): string {
  const file = join(folder, event);
  return authorOf(file) === 'pre-commit' && canRun(file) ? `${file}.legacy` : file;
}

/** Copies of our shim that a hook manager has moved to where nothing runs them. */
function removeStrays({ hooks }: HookLayout, event: string): void {
  for (const stray of [`${event}.legacy`, `${event}.old`].map((name) => join(hooks, name))) {
    if (stray !== slotFor(hooks, event) && authorOf(stray) === 'comunicate') rmSync(stray);
  }
}

export function shimText({ kept }: HookLayout, event: string): string {
  const text = renderHook('shim.sh', event);
  if (authorOf(join(kept, event)) !== 'lefthook') return text;
  // lefthook renames a hook without this word to `.old`, and fails when that name is taken.
  return text.replace('\ncomunicate_event=', '\n# LEFTHOOK may overwrite it.$&');
}

function placeShim(layout: HookLayout, event: string): string[] {
  const slot = slotFor(layout.hooks, event);
  const kept = join(layout.kept, event);
  const notices = rescueAppendedLines(slot, layout.hooks);
  const author = authorOf(slot);
  // lefthook has deleted the shim, meaning to delete its own hook.
  if (!author && authorOf(kept) === 'lefthook') rmSync(kept);
  if (author && author !== 'comunicate') notices.push(...keep(layout, event, slot));
  writeScript(slot, shimText(layout, event));
  removeStrays(layout, event);
  return notices;
}

function removeShim(layout: HookLayout, event: string): string[] {
  const slot = slotFor(layout.hooks, event);
  const notices = rescueAppendedLines(slot, layout.hooks);
  removeStrays(layout, event);
  if (isPresent(slot) && authorOf(slot) !== 'comunicate') return [...notices, ...retire(layout, event, slot)];
  if (keptHooks(layout, [event]).length > 0) {
    mkdirSync(layout.hooks, { recursive: true });
    renameSync(join(layout.kept, event), slot);
  } else rmSync(slot, { force: true });
  return notices;
}

/** Returns notices for the user, as `removeShims` does. */
export function placeShims(layout: HookLayout, withLefthook: boolean): string[] {
  const events = withLefthook ? SHIM_EVENTS : HOOK_EVENTS;
  const notices = events.flatMap((event) => placeShim(layout, event));
  if (withLefthook) {
    for (const event of events) writeScript(join(layout.spare, event), renderHook('shim.sh', event));
  } else {
    rmSync(layout.spare, { recursive: true, force: true });
    notices.push(...removeShim(layout, CHECKOUT));
  }
  linkSiblings(layout, events);
  return notices;
}

export function removeShims(layout: HookLayout): string[] {
  rmSync(layout.spare, { recursive: true, force: true });
  // Shims behind a link are another repository's, unless the link was made after they were.
  if (isLink(layout.hooks) && !isPresent(layout.kept)) return [];
  return [...SHIM_EVENTS.flatMap((event) => removeShim(layout, event)), ...removeKeptFolder(layout)];
}
