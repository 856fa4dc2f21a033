// A project after `setup --yes` and `task import`, and `work` on it with a real client.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import * as assert from 'uvu/assert';
import { ok, repository } from '../support/sandbox.js';
import { codex, gemini } from './drivers.js';
import { checkSteps, trustCodexHooks, until, withClient } from './rig.js';

const WORK_MS = 15 * 60_000;

/** The person has trusted the project's own folder, and no worktree. `backlog` is Markdown. */
export async function backlogProject(driver, files, backlog) {
  const repo = withClient(repository({ remote: true, files }), driver).with({
    COPILOT_ALLOW_ALL: undefined,
    CLAUDE_CODE_MAX_RETRIES: '1',
    npm_config_update_notifier: 'false',
    npm_config_offline: 'true',
  });
  const home = repo.in(repo.env.HOME).write({
    '.gemini/trustedFolders.json': JSON.stringify({ [repo.cwd]: 'TRUST_FOLDER' }),
    '.copilot/config.json': JSON.stringify({ trustedFolders: [repo.cwd] }),
    // A client may keep the variables from its commands.
    '.npmrc': 'update-notifier=false\noffline=true\n',
    'backlog.md': backlog,
  });
  if (driver === gemini) {
    const settings = JSON.parse(home.read('.gemini/settings.json'));
    settings.general.maxAttempts = 2;
    home.write({ '.gemini/settings.json': JSON.stringify(settings) });
  }
  ok(repo.cli('setup', '--yes', '--client', driver.id));
  if (driver === codex) await trustCodexHooks(repo);
  ok(repo.cli('task', 'import', home.path('backlog.md')));
  return repo;
}

/** The command lines of the processes that have this project's HOME. Only the rig's own processes can be seen here. */
function processesOf({ env }) {
  return readdirSync('/proc').flatMap((pid) => {
    try {
      const isOurs = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${env.HOME}\0`);
      return isOurs ? readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ') : [];
    } catch {
      // It has just ended.
      return [];
    }
  });
}

/** Starts `work`. Its `news` grow as it goes. */
export function beginWork(repo, driver, ...flags) {
  const { cwd, env } = repo;
  const args = ['work', '--json', ...flags, '--', driver.program];
  const child = spawn('comunicate', args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], timeout: WORK_MS });
  const closed = new Promise((resolve) => child.on('close', resolve));
  let stdout = '';
  const work = {
    news: '',
    interrupt: () => child.kill('SIGINT'),
    /** Fails at once if `work` ends first. */
    until: (isSo) =>
      until(
        () => isSo() || assert.is(child.exitCode, null, `work has ended:\n${work.news}\n${stdout}`),
        () => `${isSo}:\n${work.news}`,
      ),
    /** Gives the report and the exit code, once no process is left. */
    async ended() {
      const code = await closed;
      checkSteps();
      await until(
        () => processesOf(repo).length === 0,
        () => `the end of:\n${processesOf(repo).join('\n')}`,
      );
      assert.match(stdout, '"tasks"', stdout + work.news);
      return { ...JSON.parse(stdout), code };
    },
  };
  child.stdout.on('data', (chunk) => (stdout += chunk));
  child.stderr.on('data', (chunk) => (work.news += chunk));
  return work;
}
