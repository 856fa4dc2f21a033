// One whole task in each client.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok } from '../support/sandbox.js';
import { claude, codex, copilot, gemini } from './drivers.js';
import { hears, model, play, project, remedyIn, scenario } from './rig.js';

for (const driver of [claude, codex, gemini, copilot]) {
  scenario(
    `${driver.id}: a briefing, a refused edit, a claim, a commit, a refused push, mail and a handoff`,
    async () => {
      const repo = await project(driver);
      const own = repo.in(`${repo.cwd}-backend`);
      const send = (...words) => void ok(repo.as('frontend').cli('send', 'backend', ...words));
      const edit = driver.write(own.path('shared.txt'), 'paging\n');
      const script = model.script(
        hears('You are `backend`'),
        edit,
        hears('[unclaimed-file]'),
        () => assert.not.ok(existsSync(own.path('shared.txt'))),
        driver.mcp('claim_file', { filePath: 'shared.txt', reason: 'paging' }),
        hears('expiresAt'),
        edit,
        driver.shell('git add shared.txt && git commit -m "Add paging"'),
        // Gemini CLI turns git's hooks off.
        (heard) => driver === gemini && driver.shell(remedyIn(heard)),
        hears('1 file changed'),
        driver.shell('git push origin HEAD'),
        hears('[push-not-allowed]'),
        () => send('a question'),
        driver.shell('ls no-such-file'),
        hears('1 new unread message from frontend'),
        driver.mcp('get_agent_messages'),
        hears('a question'),
        // `codex exec` rejects the MCP tool, which asks for approval.
        driver === codex ? driver.shell('comunicate handoff') : driver.mcp('handoff'),
        hears('agent/backend'),
        () => send('the schema has changed', '--priority', 'urgent'),
        { say: 'All done.' },
        hears('the schema has changed'),
        { say: 'Noted.' },
      );
      const { all } = await play(repo, driver, script);

      assert.is(script.requests.length, driver === gemini ? 11 : 10, 'the same message held the turn twice');
      assert.match(all, 'released shared.txt');
      assert.is(repo.out('show', 'agent/backend:shared.txt'), 'paging');
      assert.is(repo.out('ls-remote', 'origin', 'agent/*'), '');
      assert.match(ok(repo.as('devops').cli('inbox')).stdout, 'agent/backend');
      const commits = repo.json('log').entries.filter(({ door, action }) => door === 'hook' && action === 'commit');
      assert.is(commits.at(-1).actor, 'backend');
    },
  );
}

test.run();
