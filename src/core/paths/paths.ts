// Paths here are relative to the working tree's root, with `/`.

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
