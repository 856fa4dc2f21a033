// Paths of the project, and the patterns that match them. A path here is relative to the working tree's root, with `/`.
import picomatch from 'picomatch/posix.js';
import { checkLimit } from './limits.js';

export const STORE_LINK = '.comunicate';

/** The form in which two paths are compared. */
export function pathKey(path: string, ignoreCase: boolean): string {
  const composed = path.normalize('NFC');
  return ignoreCase ? composed.toLowerCase() : composed;
}

/** Tidies a path or glob as people type it: `.\src\api\`, `./src//api` and `/src/api` are all `src/api`. */
export function tidyPath(typed: string): string {
  const segments = typed.normalize('NFC').split(/[\\/]/);
  return segments.filter((segment) => segment !== '' && segment !== '.').join('/') || '.';
}

/** The path itself, then each folder above it: `a/b/c`, `a/b`, `a`. */
export function selfAndFolders(path: string): string[] {
  const found = [path];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) found.push(path.slice(0, end));
  return found;
}

/** Whether `path` is `folder` or lies in it. Both are keys. */
export function isWithin(path: string, folder: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/');
}

/** An ignore pattern for just this path. */
export function patternFor(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/\n/g, '?')}`;
}

export function isGlob(pattern: string): boolean {
  return /[*?[{]/.test(pattern);
}

function globExpression(glob: string): RegExp {
  // Folder names such as `(marketing)`, `+page` and `a|b` are literal, where picomatch would read a regular expression.
  const escaped = glob.replace(/[()|+"]/g, '\\$&');
  const { source } = picomatch.makeRe(escaped, { dot: true, nonegate: true, noextglob: true, fastpaths: false });
  // A file name may hold a line break, which `.` must match.
  return new RegExp(source, 's');
}

/** Matches a path against folders, files and globs, by whole segments. What matches a folder matches all in it. */
export function matcher(patterns: readonly string[], ignoreCase: boolean): (path: string) => boolean {
  const literals = new Set(patterns.map((pattern) => pathKey(pattern, ignoreCase)));
  if (literals.has('.') || literals.has('**')) return () => true;
  // `**/name`, the starter config's form, is matched without a glob: compiling those would slow every commit.
  const isAnywhere = (pattern: string): boolean => /^\*\*\/[^/*?[{]+$/.test(pattern);
  const names = new Set([...literals].filter(isAnywhere).map((pattern) => pattern.slice(3)));
  let globs: RegExp[] | undefined;
  return (path) => {
    const candidates = selfAndFolders(pathKey(path, ignoreCase));
    if (candidates.some((candidate) => literals.has(candidate))) return true;
    if (names.size > 0 && candidates[0]?.split('/').some((segment) => names.has(segment))) return true;
    globs ??= [...literals].filter((pattern) => isGlob(pattern) && !isAnywhere(pattern)).map(globExpression);
    return globs.some((glob) => candidates.some((candidate) => glob.test(candidate)));
  };
}

/** Why a typed folder, file or glob cannot be used, if it cannot. */
export function patternFault(typed: string): string | undefined {
  if (typed.trim() === '') return 'it is empty';
  // In double quotes, YAML and JSON read the `\a` of "src\api" as a control character.
  if (/[\p{Cc}\u00a0\u2028\u2029]/u.test(typed)) {
    return 'it holds a control character, as a backslash in double quotes can make: write it with `/`';
  }
  if (typed.startsWith('!')) return 'a pattern cannot be negated with `!`';
  if (/^([a-z]:[\\/]|~[\\/])/i.test(typed)) return "it must be relative to the repository's root";
  if (tidyPath(typed).split('/').includes('..')) return 'it must stay inside the repository, without `..`';
  checkLimit('pathBytes', Buffer.byteLength(typed), 'a pattern');
  return undefined;
}

/**
 * A footprint lists the paths that a change touches, and two changes can conflict only where their footprints meet.
 * Returns a test for the paths that meet a footprint: those in it, under one of its paths, or above one.
 */
export function meets(footprint: readonly string[]): (path: string) => boolean {
  const listed = new Set(footprint);
  const withFolders = new Set(footprint.flatMap(selfAndFolders));
  return (path) => withFolders.has(path) || selfAndFolders(path).some((folder) => listed.has(folder));
}

export function overlap(a: readonly string[], b: readonly string[]): boolean {
  return a.length > 0 && b.some(meets(a));
}
