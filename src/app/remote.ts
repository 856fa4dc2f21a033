// Callers that come over HTTP. They are who their token says, and nothing of the server's own identity reaches them.
import { judgeAdmin } from '../core/admin.js';
import { identify } from '../core/identity.js';
import { hashToken, settingValue, tokenMatcher } from '../core/tokens.js';
import { forCall, type Workspace } from './workspace.js';

/** A token decides before a binding or a name, so neither of the server's can count. */
export function forBearer(server: Workspace, token: string): Workspace {
  // The server's own way of starting the program is a path on another machine.
  return { ...server, door: 'mcp', evidence: { token }, shell: { program: 'comunicate', folder: '' } };
}

/** Whose token this is now: an agent's id, or `(admin)`. */
export async function holderOf(server: Workspace, token: string): Promise<string | undefined> {
  const { policy, store } = forCall(server);
  const actor = identify({ token }, policy, await store.agents.read(), await store.now());
  if (actor.kind === 'agent') return actor.agent.id;
  return (await isAdminToken(server, token)) ? '(admin)' : undefined;
}

export async function isAdminToken(server: Workspace, token: string): Promise<boolean> {
  return (await serverAdminHashes(server)).some(tokenMatcher(token));
}

/** The hashes of the admin tokens that this server accepts now. */
export async function serverAdminHashes({ store, repository }: Workspace): Promise<(string | undefined)[]> {
  const own = settingValue(repository.env.COMUNICATE_ADMIN_TOKEN);
  return [(await store.agents.read()).adminTokenHash, own && hashToken(own)];
}

/** Whether whoever started the server is an admin, and so may be shown a way into the board. */
export async function startedByAdmin(workspace: Workspace): Promise<boolean> {
  return !judgeAdmin(
    workspace.evidence,
    [(await workspace.store.agents.read()).adminTokenHash],
    'serve',
    workspace.shell,
  );
}
