// The dispatcher route: git is sent to a folder of ours, whose hooks go on to the folder that it would have used.
import { rmSync } from 'node:fs';
import path from 'node:path';
import { authorOf, canRun, namesIn, renderHook, rescueAppendedLines, setAside, writeScript } from './hook-files.js';
import type { HookLayout } from './layout.js';

const ALWAYS_FORWARDED = [
  ...['applypatch-msg', 'pre-applypatch', 'post-applypatch', 'sendemail-validate'],
  ...['pre-commit', 'pre-merge-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit'],
  ...['pre-rebase', 'post-rewrite', 'post-checkout', 'post-merge', 'pre-push', 'pre-auto-gc'],
  ...['pre-receive', 'update', 'post-receive', 'post-update'],
  ...['p4-changelist', 'p4-prepare-changelist', 'p4-post-changelist', 'p4-pre-submit'],
];

// The first two run many times in one command. The mere presence of the others changes what a push does.
const FORWARDED_IF_USED = ['reference-transaction', 'post-index-change', 'push-to-checkout', 'proc-receive'];

/** `folders` are those that the dispatcher goes on to, one for each worktree. */
export function forwardedHooks(folders: string[]): string[] {
  const isUsed = (name: string): boolean => folders.some((folder) => canRun(path.join(folder, name)));
  return [...ALWAYS_FORWARDED, ...FORWARDED_IF_USED.filter(isUsed)];
}

/** Tools that ask git for the hooks folder write into ours. */
function rescueForeignFiles({ dispatch, hooks }: HookLayout): string[] {
  return namesIn(dispatch).flatMap((name) => {
    const file = path.join(dispatch, name);
    if (authorOf(file) === 'comunicate') return rescueAppendedLines(file, hooks);
    return [`\`${name}\` was written into comunicate's own hooks folder; it is saved as \`${setAside(file, hooks)}\``];
  });
}

/** Returns notices for the user, as `removeDispatcher` does. */
export function placeDispatcher(layout: HookLayout, folders: string[]): string[] {
  const notices = rescueForeignFiles(layout);
  const names = forwardedHooks(folders);
  for (const name of names) writeScript(path.join(layout.dispatch, name), renderHook('dispatch.sh', name));
  for (const name of namesIn(layout.dispatch)) if (!names.includes(name)) rmSync(path.join(layout.dispatch, name));
  return notices;
}

export function removeDispatcher(layout: HookLayout): string[] {
  const notices = rescueForeignFiles(layout);
  rmSync(layout.dispatch, { recursive: true, force: true });
  return notices;
}
