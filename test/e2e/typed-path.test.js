import fc from 'fast-check';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { tidyPath } from '../../src/base/paths.js';
import { findRepository } from '../../src/git/repository.js';
import { repositoryPath } from '../../src/git/typed-path.js';
import { typed } from '../support/generated.js';
import { repository } from '../support/sandbox.js';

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
