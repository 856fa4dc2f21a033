// Settles a conflict in generated files by running the command that makes them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Breakage } from '../../core/land/returns.js';
import type { Regeneration } from '../../core/land/settings.js';
import { matcher } from '../../core/paths/patterns.js';
import { findConflictMarkers } from '../../core/review/conflict-markers.js';
import { isFile } from '../disk.js';
import { type CommandControls, runCommand, type Site } from './command.js';

/** The rules that together cover every conflicted path. If any path is left over, there are none. */
export function rulesFor(rules: Regeneration[], conflicted: string[], ignoreCase: boolean): Regeneration[] {
  const needed = rules.filter(({ paths }) => conflicted.some(matcher(paths, ignoreCase)));
  const isCovered = matcher(
    needed.flatMap(({ paths }) => paths),
    ignoreCase,
  );
  return conflicted.every(isCovered) ? needed : [];
}

export async function runRules(
  site: Site,
  rules: Regeneration[],
  controls: CommandControls,
): Promise<Breakage | undefined> {
  for (const { command } of rules) {
    const breakage = await runCommand(site, { name: `\`${command.join(' ')}\``, command }, controls);
    if (breakage) return breakage;
  }
  return undefined;
}

/**
 * The commands first get the files with their conflict markers: npm, yarn and pnpm read those, and so keep the versions that
 * each side chose. For a tool that cannot, `takeBaseSide` puts the base's files there, and they run again.
 */
export async function regenerate(
  site: Site,
  { rules, conflicted, takeBaseSide }: { rules: Regeneration[]; conflicted: string[]; takeBaseSide(): void },
  controls: CommandControls,
): Promise<Breakage | undefined> {
  const hasMarkers = (path: string): boolean => {
    const file = join(site.checkout.root, path);
    return isFile(file) && findConflictMarkers(path, readFileSync(file, 'utf8')).length > 0;
  };
  if (!(await runRules(site, rules, controls)) && !conflicted.some(hasMarkers)) return undefined;
  takeBaseSide();
  return runRules(site, rules, controls);
}
