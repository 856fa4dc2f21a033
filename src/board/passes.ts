// Who may see the board. A browser trades the admin token or the one-time code for a pass, which opens nothing else.
import { newToken } from '../app/team/agents.js';
import { adminTokenHashes } from '../app/team/caller.js';
import type { Workspace } from '../app/workspace.js';
import { MINUTE } from '../core/answers/duration.js';
import { hashToken, tokenMatcher } from '../core/team/tokens.js';

const CODE_LASTS_MS = 60 * MINUTE;
const MOST_PASSES = 100;

export class Passes {
  /** By their hashes. Each holds the admin tokens' hashes of its time, so that a new admin token ends it. */
  private readonly passes = new Map<string, string>();
  private code?: { hash: string; admins: string; expiresAt: number };

  constructor(private readonly workspace: Workspace) {}

  async newCode(now = Date.now()): Promise<string> {
    const code = newToken();
    const admins = (await adminTokenHashes(this.workspace, { ofServer: true })).join();
    this.code = { hash: hashToken(code), admins, expiresAt: now + CODE_LASTS_MS };
    return code;
  }

  /** A new pass, for the admin token or the code. */
  async issue(secret: string, now = Date.now()): Promise<string | undefined> {
    const hashes = await adminTokenHashes(this.workspace, { ofServer: true });
    const matches = tokenMatcher(secret);
    const { code } = this;
    if (code && matches(code.hash) && code.expiresAt > now && code.admins === hashes.join()) this.code = undefined;
    else if (!hashes.some(matches)) return undefined;
    const pass = newToken();
    this.passes.set(hashToken(pass), hashes.join());
    for (const oldest of [...this.passes.keys()].slice(0, -MOST_PASSES)) this.passes.delete(oldest);
    return pass;
  }

  /** Gives a test of passes as they stand now. */
  async checker(): Promise<(pass: string) => boolean> {
    const admins = (await adminTokenHashes(this.workspace, { ofServer: true })).join();
    return (pass) => this.passes.get(hashToken(pass)) === admins;
  }

  revoke(pass: string): void {
    this.passes.delete(hashToken(pass));
  }
}
