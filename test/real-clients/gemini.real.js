import { chmodSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { gemini } from './drivers.js';
import { hears, model, play, project, remedyIn, scenario } from './rig.js';

const followRemedy = (heard) => gemini.shell(remedyIn(heard));

scenario('a resumed conversation still has its first prompt', async () => {
  const repo = await project(gemini);
  const first = model.script(hears('You are `backend`'));
  await play(repo, gemini, first, { as: ['backend'] });
  await play(repo, gemini, model.script(hears(first.prompt)), { as: ['backend'], args: ['--resume', 'latest'] });
});

scenario("from a subfolder its commits are guarded, and the remedy does not reach the project's fixtures", async () => {
  const repo = await project(gemini, { files: { 'src/web/a': 'x\n' } });
  // Like a test run from a hook, it commits in a repository of its own.
  const fixture = 'unset $(git rev-parse --local-env-vars | grep -v CONFIG); cd "$(mktemp -d)"; git init -q';
  repo.write({
    '.git/hooks/commit-msg': `#!/bin/sh\necho ran >> ${repo.path('../runs')}\n[ -n "$INNER" ] && exit\n${fixture}\nINNER=1 git commit -q --allow-empty -m fixture\n`,
    'src/web/b': 'x\n',
    'src/api/a': 'x\n',
  });
  chmodSync(repo.path('.git/hooks/commit-msg'), 0o755);
  const script = model.script(
    gemini.shell('git add src/web && git commit -m Theirs'),
    followRemedy,
    hears('[unclaimed-file]'),
    gemini.shell('git add src/api && git commit -m Mine src/api'),
    followRemedy,
    hears('1 file changed'),
  );
  await play(repo.in('src/web'), gemini, script, { as: ['backend'] });
  assert.is(repo.read('../runs'), 'ran\n');
});

test.run();
