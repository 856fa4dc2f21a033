// The real lefthook, and configs whose jobs write to the log of `hooks.js`.
import { createRequire } from 'node:module';
import path from 'node:path';
import { log, prepared, TOOLS } from './hooks.js';
import { ok, refused } from './sandbox.js';

export const LEFTHOOK = createRequire(import.meta.url)(path.join(TOOLS, 'lefthook', 'get-exe.js')).getExePath();

export const job = (event, words = event) => `${event}:\n  commands:\n    job:\n      run: ${log(words)}\n`;

export const CONFIG = job('pre-commit') + job('pre-push');

/** A repository in which lefthook has installed its hooks, and comunicate has not. */
export function lefthookProject(files = { 'lefthook.yml': CONFIG }) {
  const repo = prepared(files).with({ LEFTHOOK_BIN: LEFTHOOK });
  ok(repo.run(LEFTHOOK, ['install']));
  return repo;
}

/** Installs the hooks as a person, and commits the step. */
export function addStep(repo) {
  ok(repo.cli('install-hooks'));
  ok(repo.git('commit', '-am', 'add the step'));
  return repo;
}

export function assertNoPush(repo) {
  refused(repo.as('backend').git('push', 'origin', 'HEAD:refs/heads/topic'), 'push-not-allowed');
}

export function assertOutlastsClean(repo) {
  ok(repo.git('clean', '-ffdxq'));
  for (const flags of [[], ['--force']]) {
    ok(repo.run(LEFTHOOK, ['install', ...flags]));
    assertNoPush(repo);
  }
}
