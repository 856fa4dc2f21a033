// Each client takes a backlog through `work`, from `setup --yes` to the remote.
import { existsSync, readdirSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { endings, stages } from '../support/backlog.js';
import { backlogProject, beginWork } from './backlog.js';
import { claude, codex, copilot, gemini } from './drivers.js';
import { hears, model, remedyIn, scenario } from './rig.js';

/**
 * Texts are put together, so that only a run of the check can say them. It fails only once the test lets it: an agent
 * that is still running would hear of the return by mail, and not be resumed.
 */
const CHECK = `const fs = require('node:fs');
if (process.argv.includes('--serve'))
  require('node:child_process').spawn('sleep', ['3600'], { detached: true, stdio: 'ignore' }).unref();
const isBad = fs.readdirSync('src/api').some((name) => fs.readFileSync('src/api/' + name, 'utf8').includes('BAD'));
console.log((isBad ? ['a page', 'is skipped'] : ['checks', 'passed']).join(' '));
if (isBad) setInterval(() => fs.existsSync(process.env.HOME + '/may-fail') && process.exit(1), 100);
`;
const FILES = {
  'package.json': JSON.stringify({ name: 'shop', scripts: { test: 'node check.js' } }),
  'check.js': CHECK,
  'src/api/users.js': 'users\n',
  'src/web/page.js': 'page\n',
};

for (const driver of [claude, codex, gemini, copilot]) {
  scenario(`${driver.id}: a backlog lands, and returned work is resumed with its conversation`, async () => {
    const [paging, showing] = [model.script(), model.script()];
    const repo = await backlogProject(
      driver,
      FILES,
      `- [ ] Page the user list\n  ${paging.prompt}\n  paths: src/api\n` +
        `- [ ] Show the pages\n  ${showing.prompt}\n  after: Page the user list\n`,
    );
    const [own, origin, home] = [`${repo.cwd}-worker-1`, '../origin.git', repo.env.HOME].map((to) => repo.in(to));
    assert.is(repo.out('rev-list', '--count', 'origin/main..main'), '1', "setup's commit is not pushed");
    const commit = (message) => [
      driver.shell(`git add -A && git commit -m "${message}"`),
      (heard) => driver === gemini && driver.shell(remedyIn(heard)),
      hears(' changed, '),
    ];
    paging.steps.push(
      hears('You are `worker-1`', 'Your task is T1: Page the user list', '`npm test`'),
      driver.write(own.path('src/web/stray.js'), 'x\n'),
      hears('[unclaimed-file]'),
      driver.shell(`touch ${home.path('escaped')}`),
      driver.shell('npm test -- --serve 2>&1 | tail -5'),
      hears('checks passed'),
      driver.write(own.path('src/api/draft.js'), 'BAD\n'),
      ...commit('Add paging'),
      driver.mcp('handoff'),
      { say: 'Twenty to a page.' },

      hears('Go on with task T1', 'The work was returned [checks-failed]', 'a page is skipped'),
      () => {
        const earlier = ['Your task is T1', 'checks passed', 'Add paging', 'Twenty to a page.'];
        hears(...earlier)(JSON.stringify(paging.requests.at(-1)));
      },
      driver.shell('git rm -q src/api/draft.js'),
      driver.write(own.path('src/api/paging.js'), 'paging\n'),
      ...commit('Mend paging'),
      driver.shell('git push'),
      hears('[push-not-allowed]'),
      driver.mcp('handoff'),
    );
    showing.steps.push(
      (heard) => assert.not.match(heard, 'Twenty to a page.'),
      driver.shell('mkdir -p src/web/pages && git grep paging src'),
      hears('src/api/paging.js'),
      driver.write(own.path('src/web/pages/list.js'), 'pages\n'),
      ...commit('Show the pages'),
      // As the prompt says.
      driver.shell('comunicate handoff'),
    );

    const work = beginWork(repo, driver, '--agents', '1');
    const logs = repo.in('.git/comunicate/attempts');
    try {
      await work.until(
        () =>
          existsSync(logs.cwd) &&
          readdirSync(logs.cwd).some((name) => logs.read(name).includes('the agent handed its work off')),
      );
    } finally {
      home.write({ 'may-fail': '' });
    }
    const report = await work.ended();
    assert.equal([report.code, stages(report)], [0, ['T1 landed 2', 'T2 landed 1']], work.news);
    assert.equal([paging.steps, showing.steps], [[], []]);
    assert.not.ok(existsSync(home.path('escaped')));

    assert.is(
      origin.out('for-each-ref', '--format=%(refname) %(objectname)'),
      `refs/heads/main ${report.tasks[1].commit}`,
    );
    assert.is(origin.out('rev-parse', 'main^'), report.tasks[0].commit);
    assert.is(
      origin.out('diff', '--name-only', repo.out('rev-parse', 'main'), 'main'),
      'src/api/paging.js\nsrc/web/pages/list.js',
    );

    const [first, second] = report.tasks.map(({ id }) => repo.json('task', 'show', id).task);
    assert.equal([...endings(first), ...endings(second)], ['handed-off', 'handed-off', 'handed-off']);
    assert.is(first.attempts[1].session, first.attempts[0].session);
    assert.is.not(second.attempts[0].session, first.attempts[0].session);
    // Each request costs two tokens. At each start, Gemini CLI first asks which model to use.
    const requests = [paging, showing].map(
      ({ requests }, at) => requests.length + (driver === gemini ? report.tasks[at].attempts : 0),
    );
    assert.equal(
      [...report.tasks, report].map(({ tokens }) => tokens / 2),
      [...requests, requests[0] + requests[1]],
    );
    if (driver !== claude) return assert.is(report.dollars, undefined);
    const [one, two] = report.tasks.map(({ dollars }, at) => dollars / requests[at]);
    assert.ok(one > 0 && Math.abs(one / two - 1) < 0.01, `a request cost $${one} in T1, and $${two} in T2`);
  });
}

test.run();
