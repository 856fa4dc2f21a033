// Callers that come over HTTP. They are who their token says, and nothing of the server's own identity reaches them.

import { adminTokenHashes } from './caller.js';
import { identify, judgeAdmin, tokenMatcher } from './identity-rules.js';
import { forCall, type Workspace } from './workspace.js';

/** A token decides before a binding or a name, so neither of the server's can count. */
export function forBearer(server: Workspace, token: string): Workspace {
  // The server's own way of starting the program is a path on another machine.
  return { ...server, door: 'mcp', isRemote: true, evidence: { token }, shell: { program: 'comunicate', folder: '' } };
}

/** Whose token this is now: an agent's id, or `(admin)`. */
export async function holderOf(server: Workspace, token: string): Promise<string | undefined> {
  const { policy, store } = forCall(server);
  const actor = identify({ token }, policy, await store.agents.read(), await store.now());
  if (actor.kind === 'agent') return actor.agent.id;
  return (await isAdminToken(server, token)) ? '(admin)' : undefined;
}

export async function isAdminToken(server: Workspace, token: string): Promise<boolean> {
  return (await adminTokenHashes(server, { ofServer: true })).some(tokenMatcher(token));
}

/** Whether whoever started the server is an admin, and so may be shown a way into the board. */
export async function startedByAdmin(workspace: Workspace): Promise<boolean> {
  const hashes = await adminTokenHashes(workspace, { ofServer: false });
  return !judgeAdmin(workspace.evidence, hashes, 'serve', workspace.shell);
}
