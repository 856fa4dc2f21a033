import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/** In a worktree's own git dir. */
export const BINDING_FILE = 'comunicate-agent';

export function readBinding(gitDir: string): string | undefined {
  const file = path.join(gitDir, BINDING_FILE);
  // An emptied file is still a binding, to nobody: it must not turn its agent into a person.
  return existsSync(file) ? readFileSync(file, 'utf8').trim() || '(empty)' : undefined;
}

export function writeBinding(gitDir: string, agentId: string | undefined): void {
  const file = path.join(gitDir, BINDING_FILE);
  if (agentId) writeFileSync(file, `${agentId}\n`);
  else rmSync(file, { force: true });
}
