// Which agent a worktree is bound to.
import { rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { textIfPresent } from './disk.js';
import { BINDING_FILE } from './places.js';

export function readBinding(gitDir: string): string | undefined {
  const agentId = textIfPresent(path.join(gitDir, BINDING_FILE))?.trim();
  // An emptied file is still a binding, to nobody: it must not turn its agent into a person.
  return agentId === '' ? '(empty)' : agentId;
}

export function writeBinding(gitDir: string, agentId: string | undefined): void {
  const file = path.join(gitDir, BINDING_FILE);
  if (agentId) writeFileSync(file, `${agentId}\n`);
  else rmSync(file, { force: true });
}
