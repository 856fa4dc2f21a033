// Looks at a project for `setup`. It only reads files: none of the project's code runs.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import type { Project } from '../../core/setup/project.js';
import { isCode } from '../../core/setup/team.js';
import { CODEOWNERS_FILES, parseCodeowners } from '../../formats/project/codeowners.js';
import { parseManifest, workspacePackages } from '../../formats/project/manifests.js';
import type { Repository } from '../../system/git/repository.js';
import { listFiles } from '../../system/git/working-files.js';
import { findProgram } from '../../system/programs/find-program.js';
import { childEnvironment } from '../../system/programs/tools.js';

/** Agents' worktrees have only what is committed. So new files count only in a project that has no code in git yet. */
export function readProject(repository: Repository): Project {
  const { root } = repository;
  const listed = listFiles(repository).filter((file) => !/(^|\/)(node_modules|\.?venv)\//.test(file.path));
  const hasCode = listed.some((file) => file.tracked && (isCode(file.path) || file.path === 'package.json'));
  const known = new Set(listed.filter(({ tracked }) => tracked || !hasCode).map((file) => file.path));
  const files = [...known].sort();
  const text = (file: string): string =>
    known.has(file) && statSync(path.join(root, file), { throwIfNoEntry: false })?.isFile()
      ? new TextDecoder().decode(readFileSync(path.join(root, file)))
      : '';

  const packages = workspacePackages(files, text);
  const manifests = files
    .filter((file) => path.posix.basename(file) === 'package.json')
    .flatMap((file) => {
      const folder = path.posix.dirname(file);
      try {
        return [[folder, parseManifest(file, text(file))]];
      } catch (error) {
        // Outside the workspace it may be a test's data, and broken on purpose.
        if (folder === '.' || packages.includes(folder)) throw error;
        return [];
      }
    });
  const env = childEnvironment(repository);
  return {
    files,
    packages,
    manifests: Object.fromEntries(manifests),
    owned: parseCodeowners(text(CODEOWNERS_FILES.find((file) => known.has(file)) ?? '')),
    text,
    canRun: (program) => findProgram(program, root, env) !== undefined,
  };
}
