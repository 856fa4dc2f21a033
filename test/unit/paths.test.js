import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { isWithin, pathKey, selfAndFolders, tidyPath } from '../../src/base/paths.js';
import { holds, liesIn, path, typed } from '../support/generated.js';

test('a tidy path stays as it is, and has no empty segment or backslash', () => {
  holds(typed, (text) => {
    const tidy = tidyPath(text);
    assert.is(tidyPath(tidy), tidy);
    assert.not.match(tidy, /\\|^\/|\/$|\/\/|^$/);
  });
});

test('every way to type a path gives the same one', () => {
  const [start, separator, end] = [
    ['', './', '/', '.\\'],
    ['/', '\\', '//', '/./'],
    ['', '/', '\\', '/.'],
  ].map((ways) => fc.constantFrom(...ways));
  holds(path, start, separator, end, fc.constantFrom('NFC', 'NFD'), (file, before, between, after, form) => {
    assert.is(tidyPath(before + file.normalize(form).replaceAll('/', between) + after), file.normalize());
  });
});

test('a key ignores how an accent is encoded, and case only when asked', () => {
  holds(path, fc.boolean(), (file, ignoreCase) => {
    assert.is(pathKey(file.normalize('NFD'), ignoreCase), pathKey(file, ignoreCase));
    assert.is(pathKey(file.toUpperCase(), ignoreCase) === pathKey(file.toLowerCase(), ignoreCase), ignoreCase);
  });
});

test('a path lies in its own folders and no others, by whole segments', () => {
  holds(path, path, fc.boolean(), (file, folder, ignoreCase) => {
    const [fileKey, folderKey] = [pathKey(file, ignoreCase), pathKey(folder, ignoreCase)];
    assert.is(isWithin(fileKey, folderKey), liesIn(file, folder, ignoreCase));
    assert.is(selfAndFolders(fileKey).includes(folderKey), liesIn(file, folder, ignoreCase));
  });
});

test.run();
