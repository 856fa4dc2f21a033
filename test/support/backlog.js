// A team with a backlog, and a scripted agent for `work`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';
import { landingTeam } from './land.js';
import { ok, PROGRAM, setUp } from './sandbox.js';

/**
 * Keeps its prompt, and plays the task's script for this start. With none, it adds a file and hands off.
 * `say` and what follows print Claude Code's events.
 */
const AGENT = `#!/bin/sh
NOTES="$HOME/notes"; T=$COMUNICATE_TASK
[ -n "$T" ] || exit 0
echo "$T $COMUNICATE_AGENT" >> "$NOTES/starts"
N=$(grep -c "^$T " "$NOTES/starts")
cat > "$NOTES/$T.$N.prompt"
echo "$*" > "$NOTES/$T.$N.args"
finish() { git add -A && git commit -qm "$T" && comunicate handoff; }
usual() { echo "$T" > "src/$T.txt" && finish; }
await() { until [ -e "$NOTES/$1" ] || [ ! -d "$NOTES" ]; do sleep 0.1; done; }
mark() { echo "\${2:-x}" > "$NOTES/$1.tmp" && mv "$NOTES/$1.tmp" "$NOTES/$1"; }
hang() { await never; }
say() { echo "{\\"session_id\\":\\"session-$T\\",$1}"; }
costs() { say '"type":"result","result":"done","usage":{"input_tokens":100},"total_cost_usd":'$1; }
fails() { say '"type":"assistant","error":"'$1'","message":{"content":[{"text":"API error"}]}'; exit 1; }
limited() {
  say '"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":'$(($(date +%s) + $1))'}'
  fails rate_limit
}
for script in "$NOTES/$T.$N.sh" "$NOTES/every.sh"; do [ ! -e "$script" ] || { . "$script"; exit; }; done
usual
`;

/** On a busy machine, a rehearsal and a few attempts take minutes. */
const LONGEST_WAIT_MS = 600_000;

export async function patiently(condition) {
  for (const end = Date.now() + LONGEST_WAIT_MS; !condition(); await sleep(200))
    assert.ok(Date.now() < end, `never true: ${condition}`);
}

/** Each task is `[title, scripts, ...flags]`, with one line of shell for each start. `name` is the agent's program. */
export function backlogTeam(tasks, { name = 'agent', ...options } = {}) {
  const team = landingTeam(options);
  const { repo, notes } = team;
  const program = path.join(repo.env.HOME, 'bin', name);
  mkdirSync(path.dirname(program));
  writeFileSync(program, AGENT, { mode: 0o755 });
  if (name === 'claude') {
    setUp(repo, 'connect', name);
    for (const args of [
      ['add', '-A'],
      ['commit', '-qm', 'Connect'],
      ['push', '-q'],
    ])
      ok(repo.git(...args));
  }
  const note = (file) => readFileSync(path.join(notes, file), 'utf8');
  const args = (flags) => ['work', '--json', ...flags, '--', program];
  const add = (title, scripts = [], ...flags) => {
    const { id } = setUp(repo, 'task', 'create', title, ...flags).task;
    for (const [at, script] of scripts.entries()) writeFileSync(path.join(notes, `${id}.${at + 1}.sh`), script);
  };
  for (const task of tasks) add(...task);
  return {
    ...team,
    program,
    add,
    note,
    starts: () => team.lines('starts'),
    task: (id) => repo.json('task', 'show', id).task,
    mark: (file) => writeFileSync(path.join(notes, file), ''),
    /** Gives the mark's text, once an agent has made it. */
    async marked(file) {
      await patiently(() => existsSync(path.join(notes, file)));
      return note(file).trim();
    },
    /** Gives the report, with the exit code and the lines of news. */
    work(...flags) {
      const { code, stdout, stderr } = repo.run(process.execPath, [PROGRAM, ...args(flags)], {
        timeout: LONGEST_WAIT_MS,
      });
      assert.ok(stdout.includes('"tasks"'), stdout + stderr);
      return { ...JSON.parse(stdout), code, news: stderr };
    },
    /** Starts `work` in the background. `ended` gives what `work` does. */
    begin(...flags) {
      const child = spawn(process.execPath, [PROGRAM, ...args(flags)], { cwd: repo.cwd, env: repo.env });
      const end = () => child.kill();
      process.once('exit', end);
      child.once('exit', () => process.off('exit', end));
      const ended = Promise.all([text(child.stdout), text(child.stderr).catch(() => ''), once(child, 'exit')]).then(
        ([stdout, news, [code]]) => ({ ...(stdout && JSON.parse(stdout)), code, news }),
      );
      return { child, ended };
    },
  };
}

export const stages = ({ tasks }) => tasks.map(({ id, stage, attempts }) => `${id} ${stage} ${attempts}`);
export const endings = ({ attempts }) => attempts.map(({ ending }) => ending);
