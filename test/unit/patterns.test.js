import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { matcher, patternFault, tidyPath } from '../../src/base/paths.js';
import { holds, liesIn, name, path, typed } from '../support/generated.js';

const CASES = {
  'src/api': [
    ['src/api', 'src/api/.env', 'src/api/a/b.js'],
    ['src/api-v2/a.js', 'src', 'x/src/api'],
  ],
  '*.md': [
    ['README.md', '.hidden.md', 'line\nbreak.md'],
    ['docs/a.md', 'a.mdx'],
  ],
  'src/**/*.test.ts': [
    ['src/a.test.ts', 'src/.x/y/a.test.ts'],
    ['src/a.ts', 'lib/a.test.ts'],
  ],
  'packages/*/src': [['packages/a/src/b/c.js'], ['packages/a/b/src/c.js']],
  '**/yarn.lock': [
    ['yarn.lock', 'a/.b/yarn.lock'],
    ['a/yarn.lock.old', 'myyarn.lock'],
  ],
  'src/{a,b}': [['src/a/x', 'src/b'], ['src/c']],
  'app/(shop)/*.tsx': [['app/(shop)/page.tsx'], ['app/shop/page.tsx']],
  'app/[id]': [['app/[id]/page.tsx'], ['app/x/page.tsx']],
  'app/[id]/*.tsx': [['app/[id]/page.tsx'], ['app/x/page.tsx']],
};
for (const [pattern, [inside, outside]] of Object.entries(CASES)) {
  test(`${pattern} matches by whole segments`, () => {
    assert.equal([...inside, ...outside].filter(matcher([pattern], false)), inside);
  });
}

test('any pattern matches itself, and none crashes', () => {
  const check = (pattern, other) => {
    const matches = matcher([tidyPath(pattern)], false);
    assert.ok(matches(tidyPath(pattern)));
    assert.type(matches(tidyPath(other)), 'boolean');
  };
  fc.assert(fc.property(typed, typed, check), { seed: 1, numRuns: 5000 });
});

const glob = fc
  .array(fc.oneof(name, fc.constantFrom('*', '**', 'a*', '?', '{a,ab}')), { minLength: 1, maxLength: 3 })
  .map((parts) => parts.join('/'));

test('a plain path matches just what is or lies in it', () => {
  holds(path, path, fc.boolean(), (folder, file, ignoreCase) => {
    assert.is(matcher([folder], ignoreCase)(file), liesIn(file, folder, ignoreCase));
  });
});

test('what matches a folder matches all in it', () => {
  holds(glob, path, path, (pattern, folder, rest) => {
    const matches = matcher([pattern], false);
    assert.ok(!matches(folder) || matches(`${folder}/${rest}`));
  });
});

test('a list matches what any of its patterns matches', () => {
  holds(fc.array(glob, { maxLength: 4 }), path, fc.boolean(), (patterns, file, ignoreCase) => {
    assert.is(
      matcher(patterns, ignoreCase)(file),
      patterns.some((pattern) => matcher([pattern], ignoreCase)(file)),
    );
  });
});

test('the short cut for `**/name` answers as the glob does', () => {
  holds(name, path, fc.boolean(), (last, file, ignoreCase) => {
    assert.is(matcher([`**/${last}`], ignoreCase)(file), matcher([`**/{${last},unused}`], ignoreCase)(file));
  });
});

test('`*` stands for exactly one segment', () => {
  holds(path, name, (file, last) => {
    const second = file.split('/')[1] ?? '';
    assert.is(matcher([`*/${last}`], false)(file), second.normalize() === last.normalize());
  });
});

test('a pattern that is accepted stays inside the repository, and is no negation', () => {
  holds(typed, (text) => {
    const isUnsafe = text.startsWith('!') || text.split(/[\\/]/).includes('..');
    assert.ok(!isUnsafe || patternFault(text));
  });
  holds(glob, (pattern) => assert.is(patternFault(pattern), undefined));
});

test.run();
