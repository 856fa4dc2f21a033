// Whose call it is.
import { forCall, type Workspace } from '../app/workspace.js';
import { settingValue } from '../core/team/tokens.js';

/** Whoever speaks MCP is a program, so a caller that shows nothing else is an unidentified agent, never a person. */
const MARKER = 'its MCP connection';

export interface Credentials {
  token?: string;
  adminToken?: string;
}

/** The server's own admin token says what is valid, and is never a caller's evidence. */
export function callerWorkspace(workspace: Workspace, given: Credentials, bearer: string | undefined): Workspace {
  const adminToken = settingValue(given.adminToken);
  if (bearer === undefined) {
    const token = settingValue(given.token) ?? workspace.evidence.token;
    return forCall(workspace, { token, adminToken, marker: MARKER, atTerminal: false });
  }
  // An empty token would fall through to `identity.unidentified`.
  const evidence = { token: bearer || '(none)', adminToken: adminToken ?? bearer, marker: MARKER };
  return { ...forCall(workspace), evidence };
}
