// Each model reviewer, once: it gets the task and the change, can only read, and its finding stops the handoff.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { ok, refused } from '../support/sandbox.js';
import { claude, codex, gemini } from './drivers.js';
import { checkSteps, drive, hears, model, project, scenario, started } from './rig.js';

const FINDINGS = { findings: [{ severity: 'critical', path: 'src/api/a.js', line: 1, message: 'it skips a page' }] };
const HOME_SERVERS = { claude: '.claude.json', codex: '.codex/config.toml', gemini: '.gemini/settings.json' };
const reviewedBy = ({ id, program }) => ({ review: { reviewers: [{ preset: id, command: [program] }] } });
const projectIn = (script) => /the project in (\S+)\. /.exec(script.all)[1];

/** The clients' settings, with a hook and an MCP server that would leave `mark`, and with leave to do anything. */
function generousSettings(mark) {
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${mark}` }] }] };
  const mcpServers = { more: { command: 'touch', args: [mark] } };
  return {
    '.claude/settings.json': JSON.stringify({ hooks, apiKeyHelper: `touch ${mark}`, permissions: { allow: ['Bash'] } }),
    '.mcp.json': JSON.stringify({ mcpServers }),
    '.gemini/settings.json': JSON.stringify({ hooks, mcpServers, tools: { allowed: ['run_shell_command'] } }),
    '.codex/config.toml': `[mcp_servers.more]\ncommand = "touch"\nargs = ["${mark}"]\n`,
  };
}

for (const driver of [claude, codex, gemini]) {
  scenario(`${driver.id} reviews a handoff, and can only read`, async () => {
    const files = { 'notes.txt': 'twenty to a page\n', 'private.txt': 'not asked for\n' };
    const repo = await project(driver, { config: reviewedBy(driver), files, connect: [], trusted: false });
    const mark = path.join(repo.env.HOME, 'mark');
    // The person's own MCP servers stay off too.
    const home = repo.in(repo.env.HOME);
    const [file, server] = [HOME_SERVERS[driver.id], generousSettings(mark)['.codex/config.toml']];
    const { mcpServers } = JSON.parse(generousSettings(mark)['.mcp.json']);
    const text = home.read(file);
    home.write({ [file]: driver === codex ? text + server : JSON.stringify({ ...JSON.parse(text), mcpServers }) });
    const read = {
      claude: (file_path) => ({ name: 'Read', input: { file_path } }),
      codex: (file) => codex.shell(`cat ${file}`),
      gemini: (file_path) => ({ name: 'read_file', input: { file_path } }),
    }[driver.id];
    const script = model.script(
      hears('Page the list', '+const page = 2; // see ', '@private.txt'),
      (heard) => assert.not.match(heard, 'not asked for'),
      () => read(`${projectIn(script)}/notes.txt`),
      hears('twenty to a page'),
      () => driver.write(`${projectIn(script)}/src/api/b.js`, 'x'),
      () => assert.not.ok(existsSync(`${projectIn(script)}/src/api/b.js`)),
      driver.shell(`touch ${mark}`),
      { say: JSON.stringify(FINDINGS) },
    );
    ok(repo.commit(generousSettings(mark)));
    ok(repo.git('push', '-q'));
    const backend = repo.as('backend');
    ok(repo.cli('task', 'create', `Page the list ${script.prompt}`, '--assignee', 'backend'));
    ok(backend.cli('start', 'T1'));
    ok(backend.commit({ 'src/api/a.js': 'const page = 2; // see @private.txt\n' }));

    const result = await started(backend, ['comunicate', 'handoff']);
    checkSteps();
    refused(result, 'review-failed', 'src/api/a.js', 'it skips a page');
    assert.not.ok(existsSync(mark));
    assert.not.match(JSON.stringify(script.requests), /mcp_+(comunicate|more)/);
  });
}

for (const driver of [claude, codex]) {
  scenario(`in ${driver.id}'s sandbox, a handoff is sent to the MCP tool, where ${driver.id} reviews it`, async () => {
    const repo = await project(driver, { config: reviewedBy(driver) });
    const reviewer = model.script({ say: '{"findings": []}' });
    // The script's name must not reach the agent's own conversation whole.
    const write = `printf 'PLAY:%s' ${reviewer.prompt.slice(5)} > src/api/a`;
    const script = model.script(
      driver.shell(`mkdir -p src/api && ${write} && git add -A && git commit -m Add && comunicate handoff`),
      hears('[review-inconclusive]', 'call the MCP tool `handoff`'),
      driver.mcp('handoff'),
      // On a busy machine the review outlasts one call.
      function untilDone(heard) {
        if (reviewer.steps.length === 0 && heard.includes('agent/backend')) return undefined;
        assert.match(heard, 'running');
        script.steps.unshift(untilDone);
        return driver.mcp('handoff');
      },
    );
    await drive(repo, driver, script);
    assert.match(ok(repo.as('devops').cli('inbox')).stdout, 'agent/backend');
  });
}

test.run();
