import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tidyPath } from '../../src/core/paths/paths.js';
import { matcher } from '../../src/core/paths/patterns.js';
import { findRepository } from '../../src/system/git/repository.js';
import { repositoryPath } from '../../src/system/typed-path.js';
import { repository } from '../support/sandbox.js';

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

const pieces = [
  'a',
  'B',
  '/',
  '\\',
  '.',
  '..',
  '*',
  '**',
  '?',
  '[',
  ']',
  '{',
  '}',
  ',',
  '(',
  ')',
  '!',
  '+',
  '\n',
  'é',
  'e\u0301',
  ' ',
  '|',
  '"',
  '^',
  '$',
  '-',
];
const typed = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(''));

test('any pattern matches itself, and none crashes', () => {
  const check = (pattern, other) => {
    const matches = matcher([tidyPath(pattern)], false);
    assert.ok(matches(tidyPath(pattern)));
    assert.type(matches(tidyPath(other)), 'boolean');
  };
  fc.assert(fc.property(typed, typed, check), { seed: 1, numRuns: 5000 });
});

test('any typed path is a tidy path inside the repository, or a usage failure', () => {
  const { cwd, env } = repository();
  const place = findRepository(cwd, env);
  const check = (text) => {
    let path;
    try {
      path = repositoryPath(place, cwd, text);
    } catch (error) {
      return assert.is(error.kind, 'usage', error.stack);
    }
    assert.is(tidyPath(path), path);
    assert.not.ok(path.split('/').includes('..'));
    assert.is(repositoryPath(place, cwd, `./${path}/`), path);
  };
  fc.assert(fc.property(typed, check), { seed: 2, numRuns: 3000 });
});

test.run();
