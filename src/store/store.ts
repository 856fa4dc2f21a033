import type { ClaimState } from '../core/claims/claim-index.js';
import type { AuditEntry } from '../core/records/audit.js';
import type { Registry } from '../core/team/agents.js';
import type { Collection } from './collection.js';
import type { ReviewStore } from './review.js';
import type { TeamStore } from './team.js';

export interface Presence {
  /** A heartbeat. It takes no lock. */
  touch(agentId: string): Promise<void>;
  /** Gives a function that tells when an agent was last heard from. */
  read(): Promise<(agentId: string) => string | undefined>;
}

export interface AuditLog {
  append(entry: AuditEntry): Promise<void>;
  /** The newest entries that `keep` accepts, oldest first. */
  recent(limit: number, keep?: (entry: AuditEntry) => boolean): Promise<AuditEntry[]>;
}

/** Something wrong in a store, for `doctor`. */
export interface StoreFault {
  problem: string;
  /** What to do about it by hand, when there is no `repair`. */
  help?: string;
  /** Mends it, and says what was done. */
  repair?: () => Promise<string>;
  /** The repair cannot bring the data back, and starts afresh. */
  resets?: boolean;
}

export interface Store extends TeamStore, ReviewStore {
  /** Where it is, for people. It holds no password. */
  readonly location: string;
  agents: Collection<Registry>;
  claims: Collection<ClaimState>;
  presence: Presence;
  audit: AuditLog;
  /** The clock that decides expiry. */
  now(): Promise<number>;
  /** Makes an empty store if there is none yet. */
  create(): Promise<void>;
  inspect(): Promise<StoreFault[]>;
  close(): Promise<void>;
}
