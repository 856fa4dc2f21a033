// The hooks that stood where ours do. Many choose their job by `basename $0` and find helpers by `dirname $0`, so each
// keeps its name, in a folder that also shows everything else in git's hooks folder.
import {
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  statSync,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { authorOf, type HookLayout, isLink, isPresent, namesIn, setAside, textOf } from './hook-files.js';
import { HOOK_EVENTS } from './scripts.js';

const GUARDED: readonly string[] = HOOK_EVENTS;

function isSiblingLink({ hooks, kept }: HookLayout, name: string): boolean {
  const [link, sibling] = [join(kept, name), join(hooks, name)];
  if (isLink(link) && resolve(kept, readlinkSync(link)) === sibling) return true;
  if (GUARDED.includes(name) || !isPresent(link) || !isPresent(sibling)) return false;
  if (isLink(link)) return isLink(sibling) && readlinkSync(link) === readlinkSync(sibling);
  return lstatSync(link, { bigint: true }).ino === lstatSync(sibling, { bigint: true }).ino;
}

function linkSibling({ hooks, kept }: HookLayout, name: string): void {
  const [link, sibling] = [join(kept, name), join(hooks, name)];
  if (process.platform !== 'win32') {
    // A link is copied: `commit-msg -> pre-commit` has to lead to the kept hook, not to ours.
    symlinkSync(isLink(sibling) ? readlinkSync(sibling) : join('..', 'hooks', name), link);
  } else if (existsSync(sibling)) {
    // Junctions and hard links need no privilege.
    if (statSync(sibling).isDirectory()) symlinkSync(sibling, link, 'junction');
    else linkSync(sibling, link);
  }
}

export function keptHooks(layout: HookLayout, events: readonly string[]): string[] {
  return events.filter((event) => isPresent(join(layout.kept, event)) && !isSiblingLink(layout, event));
}

/** `events` are those that have our shim, which a kept hook must not lead back to. */
export function linkSiblings(layout: HookLayout, events: readonly string[]): void {
  if (!existsSync(layout.kept)) return;
  for (const name of namesIn(layout.hooks)) {
    const wanted = !name.endsWith('.sample') && !events.includes(name.replace(/\.legacy$/, ''));
    if (wanted && !isPresent(join(layout.kept, name))) linkSibling(layout, name);
  }
}

/** Removes or sets aside the kept hook, since a newer hook was written over ours and would have replaced it. */
export function retire(layout: HookLayout, event: string, newer: string): string[] {
  const older = join(layout.kept, event);
  if (!isPresent(older)) return [];
  const rewritten = authorOf(older) === 'lefthook' && authorOf(newer) === 'lefthook';
  if (rewritten || isSiblingLink(layout, event) || (textOf(older) !== '' && textOf(older) === textOf(newer))) {
    unlinkSync(older);
    return [];
  }
  return [
    `a newer \`${event}\` hook has replaced an older one, which is saved as \`${setAside(older, layout.hooks)}\``,
  ];
}

export function keep(layout: HookLayout, event: string, file: string): string[] {
  const notices = retire(layout, event, file);
  mkdirSync(layout.kept, { recursive: true });
  renameSync(file, join(layout.kept, event));
  return notices;
}

/** Removes the folder. Whatever a kept hook has saved beside itself moves to where that hook now looks. */
export function removeKeptFolder(layout: HookLayout): string[] {
  if (!existsSync(layout.kept)) return [];
  const notices: string[] = [];
  for (const name of namesIn(layout.kept)) {
    const [file, target] = [join(layout.kept, name), join(layout.hooks, name)];
    if (isSiblingLink(layout, name)) unlinkSync(file);
    else if (!isPresent(target)) renameSync(file, target);
    else notices.push(`\`${file}\` is saved as \`${setAside(file, layout.hooks)}\``);
  }
  rmdirSync(layout.kept);
  return notices;
}
