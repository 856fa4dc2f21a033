// A team whose agents start tasks at desks of their own, for tests of what lands.
import * as assert from 'uvu/assert';
import { handOff, landingTeam, through } from './land.js';
import { ok } from './sandbox.js';

export const TOKEN = `ghp_${'a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8'}`;

/** Sixty numbered lines, with some replaced. */
export const text = (changes = {}) =>
  Array.from({ length: 60 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join('');

export function deskTeam({ method = 'merge', files, config, ...options } = {}) {
  const team = landingTeam({
    land: { method },
    files: { 'src/text': text(), ...files },
    config: { conflicts: 'warn', ...config },
    ...options,
  });
  const { repo } = team;
  const desks = {};
  let colleague;
  return {
    ...team,
    /** Starts a task in the agent's worktree, and commits the files. Gives its shell, with `taskId` and `branch`. */
    async begin(agentId, title, written, on) {
      desks[agentId] ??= repo.worktree(`desk-${agentId}`, '--no-track', 'origin/main').as(agentId);
      const shell = desks[agentId].with({});
      const started = await through(shell, (workspace) => workspace.start(title, { on }));
      assert.ok(started.ok, JSON.stringify(started));
      if (written) ok(shell.commit(written));
      return Object.assign(shell, { taskId: started.task.id, branch: started.branch });
    },
    /** Hands off, and lands the queue. */
    async finish(shell) {
      await handOff(shell);
      return team.land();
    },
    /** Runs shell commands in a colleague's clone of the base as it is now, and pushes the result by force. */
    asColleague(script) {
      colleague ??= team.colleague();
      ok(colleague.run('sh', ['-ec', `git fetch -q; git reset -q --hard origin/main; ${script}; git push -qf`]));
      return colleague.out('rev-parse', 'HEAD');
    },
    task: (id) => repo.json('task', 'show', id).task,
    /** Every file that any commit of the remote's main has added. */
    published: () => repo.out('-C', '../origin.git', 'log', '--format=', '--name-only', 'main').split('\n'),
  };
}

/** Runs the first remedy of a command's refusal, which was printed as JSON. */
export function followRemedy(shell, result) {
  return shell.run('sh', ['-c', JSON.parse(result.stdout).violations[0].remedy]);
}

/** Runs the steps of a return's message. */
export function followSteps(shell, message) {
  for (const step of message.split('To go on:\n')[1].split('\n')) ok(shell.run('sh', ['-c', step]));
}
