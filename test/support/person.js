import { utimesSync } from 'node:fs';

/** What `status` lists as waiting for a person. */
export const needs = (shell) => shell.json('status').needsYou;

/** Runs a printed command as it stands. */
export const follow = (shell, command) => shell.run('sh', ['-c', command]);

/** The text of each unread message. They stay unread. */
export const unread = (shell) => shell.json('inbox', '--peek').messages.map(({ content }) => content);

/** Moves an agent's last heartbeat this many minutes into the past. For the file store. */
export function silence(repo, agentId, minutes) {
  const then = new Date(Date.now() - minutes * 60_000);
  utimesSync(repo.path(`.comunicate/presence/agent-${agentId}`), then, then);
}
