// The config's `land` and `worktrees`. A policy compiled by an earlier version has neither.
import { matcher } from '../base/paths.js';

export const LAND_METHODS = ['merge', 'squash'] as const;
export const LAND_ROUTES = ['push', 'pull-request'] as const;

export interface Check {
  name?: string;
  command: string[];
}

/** Files that a command writes from other files, such as a lockfile. */
export interface Regeneration {
  paths: string[];
  command: string[];
}

export interface LandSettings {
  checks: Check[];
  method: (typeof LAND_METHODS)[number];
  via: (typeof LAND_ROUTES)[number];
  /** For the setup and all the checks of one candidate together. */
  timeoutMinutes: number;
  regenerate: Regeneration[];
  /** What may stay in the checkout from one candidate to the next, besides what the setup made. */
  keep: string[];
  /** An agent's work that touches these waits for a person, as work does that changes the checks. */
  hold: string[];
}

export interface WorktreeSettings {
  /** One command, or several. */
  setup?: string[] | string[][];
  copy?: string[];
}

export function setupCommands({ setup }: WorktreeSettings = {}): string[][] {
  if (!setup) return [];
  return Array.isArray(setup[0]) ? (setup as string[][]) : [setup as string[]];
}

export function landSettings({ land }: { land?: Partial<LandSettings> }): LandSettings {
  return { checks: [], method: 'merge', via: 'push', timeoutMinutes: 30, regenerate: [], keep: [], hold: [], ...land };
}

/** Returns a test for the files that these rules generate. */
export function generatedBy(rules: Regeneration[], ignoreCase: boolean): (path: string) => boolean {
  return matcher(
    rules.flatMap(({ paths }) => paths),
    ignoreCase,
  );
}
