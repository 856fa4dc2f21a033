import type { LandSettings, WorktreeSettings } from '../land/settings.js';
import type { ReviewSettings } from '../review/settings.js';

export interface Role {
  domains: string[];
  /** Reserved operations that the role may run, such as `git push`. */
  grant: string[];
  /** Further operations that it may not run, such as `git reset --hard`. */
  block: string[];
  tools: string[];
  review?: ReviewSettings;
}

export interface DeclaredAgent {
  role?: string;
  domains: string[];
  capabilities: string[];
}

/** The config and agent definitions, compiled to plain JSON. Only this is in force. */
export interface Policy {
  roles: Record<string, Role>;
  agents: Record<string, DeclaredAgent>;
  open: string[];
  protected: string[];
  protectedBranches: string[];
  base?: string;
  /** Without it, `warn`. */
  conflicts?: 'off' | 'warn' | 'deny';
  /** What is started for each new item that needs a person. */
  notify?: { command: string[] };
  land?: Partial<LandSettings>;
  worktrees?: WorktreeSettings;
  identity: { trustNames: boolean; unidentified?: string };
  claims: { defaultMinutes: number; maxMinutes: number; renewWindowMinutes: number };
  tools: { undeclared: 'off' | 'warn' | 'deny' };
  review: ReviewSettings;
  /** The folder of agent definitions that was read, relative to the root. */
  agentDefinitions?: string;
  decisions: { directory?: string };
  store: { dir?: string; postgres?: boolean; project?: string };
  /** The remotes known at compile time. Commits that they hold are trusted. */
  remotes: string[];
}
