// What `setup` knows about a project. Every proposal is a function of this.

export interface Manifest {
  scripts: Record<string, string>;
  /** Of every kind. */
  dependencies: string[];
  /** Such as `pnpm@9.1.0`. */
  packageManager?: string;
  /** The top-level keys, since tools keep their settings under their names. */
  keys: string[];
}

export interface Project {
  /** From the root, sorted. */
  files: string[];
  /** The folders of the workspace's packages. */
  packages: string[];
  /** Each package.json, by its folder. The root's is `.`. */
  manifests: Record<string, Manifest>;
  /** The paths that CODEOWNERS gives to someone. */
  owned: { path: string; owners: string }[];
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
