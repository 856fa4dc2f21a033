import { chmodSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { gemini } from './drivers.js';
import { hears, model, play, project, remedyIn, scenario } from './rig.js';

const followRemedy = (heard) => gemini.shell(remedyIn(heard));

// Gemini CLI sends each MCP tool whole with the first request, where Claude Code sends only the names.
scenario('a conversation starts with under 12,000 characters of ours', async () => {
  const repo = await project(gemini);
  const script = model.script();
  await play(repo, gemini, script, { as: ['backend'] });
  const [{ tools, contents, systemInstruction }] = script.requests;
  const prefix = 'mcp_comunicate_';
  const ours = tools[0].functionDeclarations.filter(({ name }) => name.startsWith(prefix));
  // Without the prefix, and the argument that Gemini CLI adds to every tool.
  const listed = JSON.stringify(ours, (key, value) => (key === 'wait_for_previous' ? undefined : value));
  const said = [systemInstruction, ...contents].flatMap(({ parts }) => parts.map(({ text }) => text)).join('\n');
  const texts = [
    /<!-- comunicate:start -->.*?<!-- comunicate:end -->/s,
    /<hook_context>This repository is shared.*?<\/hook_context>/s,
    /start of server instructions.*?end of server instructions/s,
  ].map((form) => form.exec(said)?.[0] ?? assert.unreachable(`${form} is missing`));
  const size = [listed.replaceAll(prefix, '').replaceAll('parametersJsonSchema', 'inputSchema'), ...texts].join(
    '',
  ).length;
  assert.ok(ours.some(({ name }) => name === `${prefix}claim_file`));
  console.log(`${size} characters, in ${ours.length} tools and 3 texts`);
  assert.ok(size < 12_000);
});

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
