// What `work` makes of each client when its model fails. An outage lasts until a request gives it as the reason for a resume.
import { existsSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { endings, stages } from '../support/backlog.js';
import { needs } from '../support/person.js';
import { ok } from '../support/sandbox.js';
import { backlogProject, beginWork } from './backlog.js';
import { claude, codex, copilot, gemini } from './drivers.js';
import { hears, model, scenario } from './rig.js';

const DRIVERS = [claude, codex, gemini, copilot];
const LIMIT_SECONDS = 7200;
/** The quiet time outlasts a start on a busy machine. So that it is spent only once, the four silences overlap. */
const FLAGS = ['--agents', '1', '--attempts', '2', '--quiet-minutes', '1.5'];
const FILES = {
  '.comunicaterc': JSON.stringify({ notify: { command: ['sh', '-c', 'cat >> "$HOME/calls"'] } }),
  'src/api/users.js': 'users\n',
};
/** With an API key, the other two do not say when a limit ends. */
const tellsReset = (driver) => driver === codex || driver === gemini;
const silent = new Map();

for (const driver of DRIVERS) {
  scenario(`${driver.id}: a 529 and a 429 are waited out, and use no attempt`, async () => {
    const script = model.script();
    const repo = await backlogProject(driver, FILES, `- Page the user list\n  ${script.prompt}\n- Show the pages\n`);
    ok(repo.git('push', '-q'));
    let isSilent = false;
    script.steps.push(
      driver.write(`${repo.cwd}-worker-1/src/api/paging.js`, 'half done\n'),
      { status: 529, until: 'the agent found its model overloaded' },
      hears('Go on with task T1'),
      { status: 429, seconds: LIMIT_SECONDS, until: 'the agent met a usage limit' },
      () => {
        isSilent = true;
        return { silence: true, until: 'the agent was stuck' };
      },
      () => hears('Your task is T1', 'half done')(JSON.stringify(script.requests.at(-1))),
      { status: 401 },
    );
    let work = beginWork(repo, driver, ...FLAGS);
    await work.until(() => work.news.includes('met a usage limit'));
    if (tellsReset(driver)) {
      await work.until(() => /met a usage limit.* until \d/s.test(work.news));
      work.interrupt();
      const report = await work.ended();
      assert.equal([stages(report), isSilent], [['T1 working 0', 'T2 undefined 0'], false], work.news);
      assert.match(report.tasks[0].cause, 'met a usage limit');
      work = beginWork(repo, driver, ...FLAGS);
    }
    await work.until(() => isSilent);
    silent.set(driver, { repo, work, script });

    const { task } = repo.json('task', 'show', 'T1');
    const [overloaded, limited] = task.attempts;
    assert.equal(endings(task).slice(0, 2), ['overloaded', 'usage-limit'], work.news);
    assert.equal([overloaded.number, limited.number, limited.startedAt >= overloaded.retryAt], [1, 1, true]);
    const wait = (Date.parse(limited.retryAt) - Date.parse(limited.startedAt)) / 1000;
    assert.is(wait >= LIMIT_SECONDS, tellsReset(driver), `it was to wait ${wait} seconds`);
    assert.ok(wait < LIMIT_SECONDS + 600);
  });
}

for (const driver of DRIVERS) {
  scenario(
    `${driver.id}: silence is stuck and resumed, and a 401 stops the work and calls the person once`,
    async () => {
      assert.ok(silent.has(driver), "this goes on from the client's first scenario");
      const { repo, work, script } = silent.get(driver);
      const report = await work.ended();
      assert.equal([report.code, stages(report), script.steps], [1, ['T1 working 1', 'T2 undefined 0'], []], work.news);
      const { task } = repo.json('task', 'show', 'T1');
      assert.equal(endings(task), ['overloaded', 'usage-limit', 'stuck', 'signed-out'], work.news);
      assert.is(new Set(task.attempts.map(({ session }) => session)).size, 1);

      const [stop, ...others] = needs(repo);
      assert.equal([stop.kind, others, report.stopped.text], ['work-stopped', [], stop.text]);
      assert.match(stop.text, `\`${driver.id}\` is signed out`);
      const calls = repo.in(repo.env.HOME).read('calls').trim().split('\n');
      // Ctrl-C left the task stranded.
      if (tellsReset(driver)) assert.match(calls.shift(), /^nobody is moving T1 .* met a usage limit/);
      assert.equal(calls, [stop.text]);
      // One request was answered. Claude Code gives the whole conversation's cost at each start.
      if (driver === claude) assert.equal([report.tokens, report.dollars], [2, task.attempts[0].dollars]);
      assert.ok(existsSync(report.tasks[0].log));
      assert.is(repo.out('show', `${task.branch}:src/api/paging.js`), 'half done');
      assert.is(repo.out('ls-remote', '--heads', 'origin'), `${repo.out('rev-parse', 'main')}\trefs/heads/main`);
    },
  );
}

test.run();
