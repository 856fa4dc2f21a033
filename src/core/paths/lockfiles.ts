// Which files must go into one commit, or stay out of it together.
import { posix } from 'node:path';

/** Each manifest, with the lockfiles that package managers write from it. */
const LOCKFILES: Record<string, string[]> = {
  'package.json': ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock', 'bun.lockb'],
  'deno.json': ['deno.lock'],
  'pyproject.toml': ['uv.lock', 'poetry.lock', 'pdm.lock'],
  Pipfile: ['Pipfile.lock'],
  'Cargo.toml': ['Cargo.lock'],
  'go.mod': ['go.sum'],
  Gemfile: ['Gemfile.lock'],
  'composer.json': ['composer.lock'],
  'mix.exs': ['mix.lock'],
  'pubspec.yaml': ['pubspec.lock'],
  'Package.swift': ['Package.resolved'],
  Podfile: ['Podfile.lock'],
  'flake.nix': ['flake.lock'],
};

/** In a workspace, the lockfile lies in a folder above the manifest. */
function nearestLockfiles(manifest: string, names: string[], changed: Set<string>): string[] {
  for (let folder = posix.dirname(manifest); ; folder = posix.dirname(folder)) {
    const found = names.map((name) => posix.join(folder, name)).filter((path) => changed.has(path));
    if (found.length > 0 || folder === '.') return found;
  }
}

/** Gives a function that adds to some of the `changed` paths each manifest and lockfile among them that they go with. */
export function withLockfiles(changed: string[]): (paths: string[]) => string[] {
  const all = new Set(changed);
  const partners = new Map<string, string[]>();
  const tie = (a: string, b: string): unknown => partners.set(a, [...(partners.get(a) ?? []), b]);
  for (const path of changed) {
    const name = posix.basename(path);
    for (const lockfile of Object.hasOwn(LOCKFILES, name) ? nearestLockfiles(path, LOCKFILES[name] ?? [], all) : []) {
      tie(path, lockfile);
      tie(lockfile, path);
    }
  }
  return (paths) => {
    const group = new Set(paths);
    for (const path of group) for (const partner of partners.get(path) ?? []) group.add(partner);
    return [...group];
  };
}
