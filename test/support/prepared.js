// Sandboxes that one test built, kept for later tests to copy. test/run.js names the folder, which lasts for one run.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

export const PREPARED = process.env.TEST_PREPARED;

const folderFor = (key) => path.join(PREPARED, createHash('sha1').update(key).digest('hex'));

/** Copies a folder's contents, passing the text of each file and link through `edit`. */
function copyFolder(from, to, edit = (text) => text) {
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory()) {
      fs.mkdirSync(target);
      copyFolder(source, target, edit);
    } else if (entry.isSymbolicLink()) {
      fs.symlinkSync(edit(fs.readlinkSync(source)), target, 'junction');
    } else {
      const { mode } = fs.statSync(source);
      fs.writeFileSync(target, edit(fs.readFileSync(source, 'latin1')), { encoding: 'latin1', mode });
    }
  }
}

/** Keeps a copy of the sandbox in `base`, with the `facts` that `restore` returns. */
export function save(key, base, facts) {
  const draft = fs.mkdtempSync(path.join(PREPARED, 'draft-'));
  fs.mkdirSync(path.join(draft, 'files'));
  copyFolder(base, path.join(draft, 'files'));
  fs.writeFileSync(path.join(draft, 'saved.json'), JSON.stringify({ base, facts }));
  try {
    fs.renameSync(draft, folderFor(key));
  } catch (error) {
    // Another test file may have saved the same sandbox first.
    if (!isSaved(key)) throw error;
  }
}

export const isSaved = (key) => fs.existsSync(folderFor(key));

/** Fills the empty folder `base` with the saved sandbox. Paths in git's and the product's files are made to lead there. */
export function restore(key, base) {
  const saved = JSON.parse(fs.readFileSync(path.join(folderFor(key), 'saved.json'), 'utf8'));
  // Only the last two names differ, and both are random. Replacing each alone works however a file writes separators.
  const [[oldOuter, oldInner], [outer, inner]] = [saved.base, base].map((one) => one.split(path.sep).slice(-2));
  const moved = (text) => text.replaceAll(oldOuter, outer).replaceAll(oldInner, inner);
  copyFolder(path.join(folderFor(key), 'files'), base, moved);
  return saved.facts;
}
