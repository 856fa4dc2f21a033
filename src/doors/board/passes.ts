// Who may use the board. A browser trades the admin token or the one-time code for a pass, which opens nothing else.

import { MINUTE } from '../../base/text.js';
import { newToken } from '../../team/agents.js';
import { adminTokenHashes } from '../../team/caller.js';
import { hashToken, tokenMatcher } from '../../team/identity-rules.js';
import type { Workspace } from '../../team/workspace.js';

const CODE_LASTS_MS = 60 * MINUTE;
const MOST_PASSES = 100;
/** An ended pass is remembered, so that its page can be told why. */
const MOST_REMEMBERED = 1000;

/** A server knows only the passes that it gave out itself, so `unknown` most often means that it has started again. */
export type PassEnd = 'signed-out' | 'new-admin-token' | 'too-many' | 'unknown';

interface Pass {
  /** The admin tokens' hashes of its time, so that a new admin token ends it. */
  admins: string;
  ended?: PassEnd;
}

export class Passes {
  /** By their hashes, oldest first. */
  private readonly passes = new Map<string, Pass>();
  private code?: { hash: string; admins: string; expiresAt: number };
  /** As last read: the one from `init`, then the server's own. */
  private admins: (string | undefined)[] = [];

  constructor(private readonly workspace: Workspace) {}

  private async readAdmins(): Promise<string> {
    this.admins = await adminTokenHashes(this.workspace, { ofServer: true });
    return this.admins.join();
  }

  async newCode(now = Date.now()): Promise<string> {
    const code = newToken();
    this.code = { hash: hashToken(code), admins: await this.readAdmins(), expiresAt: now + CODE_LASTS_MS };
    return code;
  }

  /** A new pass, for the admin token or the code. */
  async issue(secret: string, now = Date.now()): Promise<string | undefined> {
    const admins = await this.readAdmins();
    const matches = tokenMatcher(secret);
    const { code } = this;
    const isCode = code && matches(code.hash) && code.expiresAt > now && code.admins === admins;
    if (isCode) this.code = undefined;
    else if (!this.admins.some(matches)) return undefined;
    const pass = newToken();
    this.passes.set(hashToken(pass), { admins });
    const valid = [...this.passes.values()].filter(({ ended }) => !ended);
    for (const oldest of valid.slice(0, -MOST_PASSES)) oldest.ended = 'too-many';
    for (const hash of [...this.passes.keys()].slice(0, -MOST_REMEMBERED)) this.passes.delete(hash);
    return pass;
  }

  /** Returns a function that tells why a pass has ended, and nothing for one that is valid now. */
  async checker(): Promise<(pass: string) => PassEnd | undefined> {
    const admins = await this.readAdmins();
    return (token) => {
      const pass = this.passes.get(hashToken(token));
      if (!pass) return 'unknown';
      return pass.ended ?? (pass.admins === admins ? undefined : 'new-admin-token');
    };
  }

  /** Whether a pass, the code or an admin token was valid when the store was last read. */
  knows(secret: string): boolean {
    const admins = this.admins.join();
    const pass = this.passes.get(hashToken(secret));
    if (pass) return !pass.ended && pass.admins === admins;
    const code = this.code?.admins === admins && this.code.expiresAt > Date.now() ? this.code.hash : undefined;
    return [code, ...this.admins].some(tokenMatcher(secret));
  }

  /** False if there is no such pass to end. */
  revoke(token: string): boolean {
    const pass = this.passes.get(hashToken(token));
    if (!pass || pass.ended) return false;
    pass.ended = 'signed-out';
    return true;
  }
}
