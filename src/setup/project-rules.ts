// What `setup` knows about a project. Every proposal is a function of this.
import type { Manifest } from '../toolchain/manifests.js';

export interface Project {
  /** From the root, sorted. */
  files: string[];
  /** The folders of the workspace's packages. */
  packages: string[];
  /** Each package.json that can be read, by its folder. The root's is `.`. */
  manifests: Record<string, Manifest>;
  /** The text of a file, or '' if there is none. */
  text(file: string): string;
  /** Whether a program is on PATH or among the project's installed tools. */
  canRun(program: string): boolean;
}

/** The first of the names that is a file at the root. */
export function firstFile({ files }: Project, ...names: string[]): string | undefined {
  return names.find((name) => files.includes(name));
}

export function hasFile({ files }: Project, name: RegExp): boolean {
  return files.some((file) => name.test(file));
}

/** A folder of the project, seen as a project by itself. */
export function projectIn(project: Project, folder: string): Project {
  const inside = (path: string): string[] =>
    path === folder ? ['.'] : path.startsWith(`${folder}/`) ? [path.slice(folder.length + 1)] : [];
  const manifests = Object.entries(project.manifests).flatMap(([home, manifest]) =>
    inside(home).map((one) => [one, manifest] as const),
  );
  const isWorkspace =
    project.manifests[folder]?.keys.includes('workspaces') || firstFile(project, `${folder}/pnpm-workspace.yaml`);
  return {
    ...project,
    files: project.files.flatMap(inside),
    packages: isWorkspace ? manifests.flatMap(([home]) => (home === '.' ? [] : home)) : [],
    manifests: Object.fromEntries(manifests),
    text: (file) => project.text(`${folder}/${file}`),
  };
}
