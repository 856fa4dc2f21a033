// Settles a conflict in generated files by running the command that makes them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isFile } from '../base/disk.js';
import { matcher } from '../base/paths.js';
import { readBlob } from '../git/trees.js';
import { generatedBy, type Regeneration } from '../policy/land-settings.js';
import { type Breakage, type CommandControls, type CommandSite, runCommand } from './commands.js';
import { type Side, soundStarts, type Versions } from './regenerate-rules.js';

interface RegenerateJob {
  rules: Regeneration[];
  /** For each conflicted path, its blobs. */
  blobs: Map<string, Partial<Versions>>;
  /** Puts that side's version of every conflicted file into the checkout. */
  takeSide(side: Side): void;
}

/** The rules that together cover every conflicted path. If any path is left over, there are none. */
export function rulesFor(rules: Regeneration[], conflicted: string[], ignoreCase: boolean): Regeneration[] {
  const needed = rules.filter(({ paths }) => conflicted.some(matcher(paths, ignoreCase)));
  const isCovered = generatedBy(needed, ignoreCase);
  return conflicted.every(isCovered) ? needed : [];
}

export async function runRules(
  { repository, checkout }: CommandSite,
  rules: Regeneration[],
  controls: CommandControls,
): Promise<Breakage | undefined> {
  // Where `CI` is set, pnpm and Yarn refuse to change a lockfile.
  const site = { repository, checkout, env: { CI: undefined } };
  for (const { command } of rules) {
    const breakage = await runCommand(site, { name: `\`${command.join(' ')}\``, command }, controls);
    if (breakage) return breakage;
  }
  return undefined;
}

/**
 * The commands start from the base's files, and if that may lose the author's change, from the author's. They never get
 * conflict markers: a package manager that cannot read its lockfile may write a new one, with every package upgraded.
 * Returns nothing once the checkout holds files with both changes.
 */
export async function regenerate(
  site: CommandSite,
  { rules, blobs, takeSide }: RegenerateJob,
  controls: CommandControls,
): Promise<Breakage | undefined> {
  const { repository, checkout } = site;
  const textOf = (blob?: string): string => (blob ? readBlob(repository, blob).toString('latin1') : '');
  const versions = [...blobs].map(([path, { ancestor, base, author }]) => ({
    path,
    texts: { ancestor: textOf(ancestor), base: textOf(base), author: textOf(author) },
  }));
  const made: Partial<Record<Side, string[]>> = {};
  const startFrom = async (side: Side): Promise<Breakage | undefined> => {
    takeSide(side);
    const breakage = await runRules(site, rules, controls);
    const files = versions.map(({ path }) => join(checkout.root, path));
    made[side] = files.map((file) => (isFile(file) ? readFileSync(file, 'latin1') : ''));
    return breakage;
  };
  const isSound = (side: Side): boolean =>
    versions.every(({ texts }, at) =>
      soundStarts(texts, { base: made.base?.[at] ?? '', author: made.author?.[at] }).includes(side),
    );
  for (const side of ['base', 'author'] as const) {
    const breakage = await startFrom(side);
    if (breakage || isSound(side)) return breakage;
  }
  if (isSound('base')) return startFrom('base');
  const summary = `generating ${[...blobs.keys()].join(', ')} again would lose a change that was made there`;
  return { reason: 'merge-conflict', summary };
}
