/** What `status` lists as waiting for a person. */
export const needs = (shell) => shell.json('status').needsYou;

/** Runs a printed command as it stands. */
export const follow = (shell, command) => shell.run('sh', ['-c', command]);
