import { usage } from '../../core/answers/failure.js';
import { LIMITS } from '../../core/answers/limits.js';
import type { DecisionSet } from '../../core/decisions/decision.js';
import { isRecordPath } from '../../core/decisions/files.js';
import { patternFault } from '../../core/paths/patterns.js';
import { type DiskFiles, diskFiles } from '../../system/disk-files.js';
import { listFiles } from '../../system/git/working-files.js';
import { type DecisionSite, findWhereabouts, readDecisions } from './read.js';

/** The records as the working tree has them, committed or not. */
export async function decisionsOnDisk(site: DecisionSite): Promise<DecisionSet & { disk: DiskFiles }> {
  const { adrDirectory, repository } = site;
  const fault = adrDirectory?.startsWith('/') ? 'it must be relative' : patternFault(adrDirectory ?? '.');
  if (fault) throw usage(`\`--adr-directory ${adrDirectory}\` cannot be used: ${fault}`);
  const disk = diskFiles(repository.root, LIMITS.configBytes.most);
  const where = await findWhereabouts(site, disk);
  const set = await readDecisions(site, disk, where);
  const [folder, ...others] = where.sought;
  if (folder && others.length === 0 && where.found.length === 0) {
    if (adrDirectory) throw usage(`\`--adr-directory ${adrDirectory}\` is no folder of this repository`);
    const message = `${site.policy.decisions.directory ? 'the config' : `\`${where.settings.named?.by}\``} names this folder, which does not exist`;
    set.problems.push({ code: 'missing-folder', severity: 'warning', path: folder, message });
  }
  for (const other of where.found.filter(({ kind, path }) => kind === 'folder' && path !== set.directory)) {
    if (disk.list(other, (path) => isRecordPath(path, other.path)).length === 0) continue;
    const message = `its records are not read, because \`${set.directory}\` is found first: set \`decisions.directory\``;
    set.problems.push({ code: 'second-folder', severity: 'warning', path: other.path, message });
  }
  return { ...set, disk };
}

/** Tracked files, and new ones that git does not ignore. */
export function workingFiles({ repository }: DecisionSite): string[] {
  return repository.isGit ? listFiles(repository).map(({ path }) => path) : [];
}
