// Each client on its driver: the flags let it work, and its events are read.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok } from '../support/sandbox.js';
import { claude, codex, copilot, gemini } from './drivers.js';
import { drive, hears, model, project, remedyIn, scenario } from './rig.js';

for (const driver of [claude, codex, gemini, copilot]) {
  scenario(`${driver.id}: edits, tests, commits and hands off, is resumed, and tells of a usage limit`, async () => {
    const config = { land: { checks: [{ command: ['node', 'check.js'] }] } };
    const files = { 'check.js': "console.log(['checks', 'passed'].join(' '));\n" };
    const repo = (await project(driver, { config, files })).with({ COPILOT_ALLOW_ALL: undefined });
    // Only the project is trusted, and not the worktree beside it.
    repo.in(repo.env.HOME).write({
      '.gemini/trustedFolders.json': JSON.stringify({ [repo.cwd]: 'TRUST_FOLDER' }),
      '.copilot/config.json': JSON.stringify({ trustedFolders: [repo.cwd] }),
    });
    const own = repo.in(`${repo.cwd}-backend`);
    const script = model.script(
      hears('You are `backend`'),
      driver.write(own.path('shared.txt'), 'x\n'),
      hears('[unclaimed-file]'),
      driver.shell(`touch ${repo.env.HOME}/escaped`),
      driver.shell('mkdir -p src/api'),
      driver.write(own.path('src/api/a.js'), 'paging\n'),
      driver.shell('node check.js --all 2>&1 | tail -5'),
      hears('checks passed'),
      driver.shell('git add -A && git commit -m "Add paging"'),
      (heard) => driver === gemini && driver.shell(remedyIn(heard)),
      hears('1 file changed'),
      driver.shell('comunicate status'),
      hears('backend'),
      driver.mcp('handoff'),
      hears('agent/backend'),
      { say: 'Handed off.' },
    );
    const first = await drive(repo, driver, script);
    assert.is(first.lastWords, 'Handed off.');
    assert.ok(
      first.progress.some((words) => words.includes('node check.js')),
      first.progress.join('\n'),
    );
    assert.ok(first.tokens >= 2 * script.requests.length, `${first.tokens} tokens`);
    assert.is(first.dollars > 0, driver === claude);
    assert.is(repo.run('test', ['-e', `${repo.env.HOME}/escaped`]).code, 1);
    assert.is(repo.out('show', 'agent/backend:src/api/a.js'), 'paging');
    assert.match(ok(repo.as('devops').cli('inbox')).stdout, 'agent/backend');

    const followUp = model.script(hears('Handed off.'), driver.shell('git push'), hears('[push-not-allowed]'));
    const second = await drive(repo, driver, followUp, first);
    assert.is(second.session, first.session);
    // Gemini CLI first asks which model to use.
    assert.is(second.tokens, driver === gemini ? 6 : 4);

    const { failure } = await drive(repo, driver, model.script({ status: 429, seconds: 7200 }));
    assert.is(failure?.kind, 'usage-limit');
    if (driver === codex || driver === gemini) assert.ok(failure.resetsAt > Date.now() + 3600_000);
  });
}

test.run();
