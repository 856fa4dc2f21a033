// A footprint lists the paths that a change touches. Two changes can conflict only where their footprints meet.
import { selfAndFolders } from '../paths/paths.js';

/** Tells the paths that meet a footprint: those in it, under one of its paths, or above one. */
export function meets(footprint: readonly string[]): (path: string) => boolean {
  const listed = new Set(footprint);
  const withFolders = new Set(footprint.flatMap(selfAndFolders));
  return (path) => withFolders.has(path) || selfAndFolders(path).some((folder) => listed.has(folder));
}

export function overlap(a: readonly string[], b: readonly string[]): boolean {
  return a.length > 0 && b.some(meets(a));
}
