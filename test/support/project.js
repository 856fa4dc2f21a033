// A project as `setup` reads it, with no repository.
import { parseManifest, workspacePackages } from '../../src/toolchain/manifests.js';

/** `names` are files with no text. In `texts`, an object stands for its JSON. */
export function project(names, texts = {}, programs = []) {
  const files = [...names.split(' '), ...Object.keys(texts)].filter(Boolean).sort();
  const text = (file) => (typeof texts[file] === 'object' ? JSON.stringify(texts[file]) : (texts[file] ?? ''));
  const manifests = files
    .filter((file) => file.endsWith('package.json'))
    .map((file) => [file.slice(0, -13) || '.', parseManifest(file, text(file))]);
  return {
    files,
    text,
    packages: workspacePackages(files, text),
    manifests: Object.fromEntries(manifests),
    canRun: (program) => programs.includes(program),
  };
}
