import { spawnSync } from 'node:child_process';
import { execa } from 'execa';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { client, PROTOCOLS } from '../support/clients.js';
import { guarded, ok, PROGRAM } from '../support/sandbox.js';

function team() {
  const repo = guarded({ hooks: false, agents: { backend: {}, frontend: {} } });
  const send = (words, priority = 'normal') =>
    ok(repo.as('frontend').cli('send', 'backend', words, '--priority', priority));
  return { backend: repo.as('backend'), send };
}

test('in each client, pressing mail holds the end of a turn once, is shown, and stays unread', () => {
  const { backend, send } = team();
  send('no hurry');
  assert.is(client(backend).stop().stdout, '');
  for (const [at, name] of Object.keys(PROTOCOLS).entries()) {
    send(`for ${name}\nnow`, at % 2 ? 'high' : 'urgent');
    const agent = client(backend, name);
    if (at === 0) assert.match(agent.after().context, 'new unread');
    assert.match(
      agent.stop().hold,
      new RegExp(`user\\.\\n {2}from frontend, \\w+: "for ${name}\\\\nnow"\\nIt is still unread`),
    );
    assert.is(agent.stop().hold, undefined);
  }
  assert.is(backend.json('inbox').messages.length, 7);
});

test('mail is announced with a prompt and after a failed tool, and never to a subagent', () => {
  const { backend, send } = team();
  const hook = (hook_event_name, more) => client(backend).send({ cwd: backend.cwd, hook_event_name, ...more }, 'tell');
  for (const event of ['UserPromptSubmit', 'PostToolUseFailure']) {
    send('hello', 'urgent');
    assert.match(hook('SubagentStart', { agent_id: 'a' }).context, 'You are `backend`');
    for (const its of ['PostToolUse', 'Stop']) assert.is(hook(its, { agent_id: 'a' }).stdout, '');
    assert.match(hook(event).context, '1 new unread message');
  }
  hook('PostToolUse', { agent_id: 'a', tool_response: [{ text: 'You have 1 new unread message from frontend' }] });
  assert.match(hook('PostToolUse').context, 'You have 2 unread messages');
  assert.is(hook('PostToolUse').stdout, '');
});

test("Gemini's briefing follows the first prompt", () => {
  const { backend } = team();
  const hook = (moment) => client(backend, 'gemini').send(PROTOCOLS.gemini[moment](backend.cwd), 'tell').context;
  assert.is(hook('start'), undefined);
  assert.match(hook('prompt'), 'You are `backend`');
  assert.is(hook('prompt'), undefined);
});

test('the waiting hook wakes an idle Claude Code, and ends at once or with its client otherwise', async () => {
  const { backend, send } = team();
  const wait = async (env) => {
    const idle = { CLAUDE_CODE_SESSION_ID: 's1', CLAUDE_PID: String(process.pid), CLAUDE_CODE_ENTRYPOINT: 'cli' };
    const { exitCode, stderr } = await execa(process.execPath, [PROGRAM, 'guard', 'claude', 'wake'], {
      cwd: backend.cwd,
      env: { ...backend.env, ...idle, ...env },
      extendEnv: false,
      input: JSON.stringify(PROTOCOLS.claude.stop(backend.cwd)),
      reject: false,
      timeout: 120_000,
    });
    return [exitCode, /from frontend.*/.exec(stderr)?.[0]];
  };
  const ended = String(spawnSync(process.execPath, ['--version']).pid);
  const others = [{ CLAUDE_CODE_ENTRYPOINT: 'sdk-cli' }, { CLAUDE_CODE_SESSION_ID: 'other' }, { CLAUDE_PID: ended }];
  for (const env of others) assert.equal(await wait(env), [0, undefined]);

  // Of two waits for one client, exactly one gives way.
  const both = [wait(), wait()];
  assert.equal(await Promise.race(both), [0, undefined]);
  send('wake up', 'high');
  assert.equal((await Promise.all(both)).sort().at(-1), [2, 'from frontend, high: "wake up"']);
});

test.run();
