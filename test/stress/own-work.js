// A team of scripted agents whose work is landed while the ground moves: a colleague forces commits out of the base and
// reverts landings, parents are amended, tasks are cancelled, and a person has private commits. The seed decides all.
// The judge asks only git, and the notes that the script itself took.
import * as assert from 'uvu/assert';
import { landingTeam, mail, through } from '../support/land.js';
import { ok } from '../support/sandbox.js';
import { randomFrom } from './landing.js';

const KINDS = ['private', 'parent', 'stacked', 'cancelled', 'stacked', 'plain', 'plain'];

class Story {
  tasks = [];
  /** Each commit that a task has handed off as its own. */
  handedOff = new Set();
  /** Files that no commit which the base gains from now on may bring. */
  banned = new Set();
  totals = { passes: 0, purges: 0, reverts: 0, amends: 0, cancels: 0, refusals: {} };

  constructor({ agents, seed, method }) {
    this.random = randomFrom(seed);
    const ids = Array.from({ length: agents }, (_, n) => `a${n}`);
    const everyone = Object.fromEntries([...ids, 'devops'].map((id) => [id, {}]));
    this.team = landingTeam({ agents: everyone, land: { method }, config: { conflicts: 'warn' } });
    const { repo } = this.team;
    Object.assign(this, { repo, origin: repo.in('../origin.git'), colleague: this.team.colleague() });
    this.workers = ids.map((id) => ({ shell: repo.worktree(id).as(id) }));
    this.judged = this.team.tip();
  }

  /** A task's commits are known by their subject, which a rebase keeps. */
  commit(shell, task, files, ...flags) {
    ok(shell.stage(files).git('commit', '-q', '-m', `Task ${task.n}`, ...flags));
  }

  async begin(worker, n) {
    const { shell } = worker;
    const kind = KINDS[n] ?? KINDS[Math.floor(this.random() * KINDS.length)];
    const others = this.workers.flatMap(({ task }) => (task?.step === 'written' ? task : []));
    const on = kind === 'stacked' ? others.at(-1)?.branch : undefined;
    const { task: made, branch } = await through(shell, (workspace) => workspace.start(`Task ${n}`, { on }));
    const task = { n, kind, branch, id: made.id, step: 'written', file: `src/done/${n}` };
    this.tasks.push(task);
    worker.task = task;
    this.commit(shell, task, { [task.file]: 'good\n', ...(kind === 'parent' && { [`src/mistake/${n}`]: 'x\n' }) });
    if (kind === 'parent') this.banned.add(`src/mistake/${n}`);
    if (kind === 'cancelled') this.banned.add(task.file);
    if (kind !== 'private') return;
    this.banned.add(`private/${n}`);
    ok(this.repo.commit({ [`private/${n}`]: 'mine\n' }));
    ok(shell.git('merge', '-q', '--no-edit', 'main'));
  }

  /** Does what each refusal says. Gives whether the work is in the queue. */
  async handOff(shell, task) {
    for (let tries = 0; tries < 2; tries++) {
      const outcome = await through(shell, (workspace) => workspace.handoff());
      if (outcome.ok) {
        const rows = shell.out('log', '--format=%H %P%x09%s', 'HEAD', '--not', 'origin/main').split('\n');
        for (const [ids, subject] of rows.map((row) => row.split('\t')))
          if (
            subject === `Task ${task.n}` ||
            subject.endsWith(`into ${task.branch}`) ||
            /^Merge origin\/main into/.test(subject)
          )
            this.handedOff.add(ids.split(' ')[0]);
        return true;
      }
      const [{ rule, remedy }] = outcome.violations;
      this.totals.refusals[rule] = (this.totals.refusals[rule] ?? 0) + 1;
      // It may have to wait for the work under it to be synced.
      if (shell.run('sh', ['-c', remedy]).code !== 0) break;
    }
    return false;
  }

  async act(worker) {
    const { shell, task } = worker;
    for (const message of await mail(shell)) {
      if (message.startsWith(`Branch ${task.branch} has landed`)) worker.task = undefined;
      if (message.startsWith(`Branch ${task.branch} was returned`)) {
        this.totals.refusals.returned = (this.totals.refusals.returned ?? 0) + 1;
        shell.cli('sync');
        task.step = 'ready';
      }
    }
    if (!worker.task || task.step === 'queued') return;
    if (task.kind === 'cancelled') {
      ok(this.repo.cli('task', 'update', task.id, '--status', 'cancelled'));
      this.totals.cancels++;
      worker.task = undefined;
      return;
    }
    if (task.step === 'written' && task.kind === 'parent') {
      ok(shell.git('rm', '-q', `src/mistake/${task.n}`));
      this.commit(shell, task, { [task.file]: 'good\n' }, '--amend');
      this.totals.amends++;
    }
    if (this.random() < 0.3) shell.cli('sync');
    task.step = (await this.handOff(shell, task)) ? 'queued' : 'ready';
  }

  asColleague(change) {
    const { colleague } = this;
    ok(colleague.git('fetch', '-q'));
    ok(colleague.git('reset', '-q', '--hard', 'origin/main'));
    change(colleague);
    ok(colleague.git('push', '-qf'));
    this.judged = this.team.tip();
  }

  /** The colleague pushes a leak before agents start, and later takes it out, or reverts the newest landing. */
  meddle(pass) {
    if (this.leak) {
      this.asColleague((colleague) =>
        ok(colleague.git('rebase', '-q', '--rebase-merges', '--onto', `${this.leak.commit}~`, this.leak.commit)),
      );
      this.banned.add(this.leak.file);
      this.leak = undefined;
      this.totals.purges++;
    } else if (pass === 0 || this.random() < 0.25) {
      const file = `leak/${pass}`;
      this.asColleague((colleague) => ok(colleague.commit({ [file]: 'x\n' })));
      this.leak = { file, commit: this.judged };
    } else if (
      (this.totals.reverts === 0 || this.random() < 0.3) &&
      this.origin.out('log', '-1', '--format=%b', 'main').includes('Handoff:')
    ) {
      this.asColleague((colleague) => ok(colleague.git('revert', '--no-edit', '-m', '1', 'HEAD')));
      this.totals.reverts++;
    }
  }

  /** Every commit that the base has gained was handed off by its task, or is `land`'s for one that was. */
  judgeGain() {
    const range = `${this.judged}..main`;
    const rows = this.origin
      .out('log', '--format=%H %(trailers:key=Handoff,valueonly,separator=%x20)', range)
      .split('\n');
    for (const [id, named] of rows.filter(Boolean).map((row) => row.split(' ')))
      assert.ok(
        this.handedOff.has(named || id),
        `nobody handed off ${this.origin.out('log', '-1', '--format=%h %s', id)}`,
      );
    for (const file of this.origin
      .out('log', '--format=', '--name-only', '--diff-merges=first-parent', range)
      .split('\n'))
      assert.not.ok(this.banned.has(file), `${file} was published`);
    this.judged = this.team.tip();
  }

  /** The base has the change of each task that is called landed, and of no other. Gives the count for each stage. */
  judgeTasks() {
    ok(this.repo.git('fetch', '-q'));
    const listed = new Map(this.repo.json('task', 'list', '--all').tasks.map((task) => [task.id, task]));
    const files = new Set(this.origin.out('ls-tree', '-r', '--name-only', 'main').split('\n'));
    const counts = {};
    for (const { id, file } of this.tasks) {
      const { status, stage = status } = listed.get(id);
      assert.is(files.has(file), stage === 'landed', `${id} is ${stage}`);
      assert.is(status === 'done', stage === 'landed', `${id} is ${status} and ${stage}`);
      counts[stage] = (counts[stage] ?? 0) + 1;
    }
    assert.is(listed.size, this.tasks.length);
    return counts;
  }
}

export async function runOwnWork({ agents, tasks: count, seed, method = seed % 2 ? 'merge' : 'squash' }) {
  const story = new Story({ agents, seed, method });
  const { workers, totals, tasks } = story;
  for (; tasks.length < count || workers.some(({ task }) => task); totals.passes++) {
    const waiting = workers.flatMap(({ task }) => (task ? `${task.branch} (${task.step})` : []));
    assert.ok(totals.passes < 20 + 3 * count, `no end for ${waiting}`);
    story.meddle(totals.passes);
    for (const worker of workers) {
      if (worker.task) await story.act(worker);
      else if (tasks.length < count) await story.begin(worker, tasks.length);
    }
    const { code, all } = story.team.devops.cli('land');
    assert.ok(code < 2, all);
    story.judgeGain();
    story.judgeTasks();
  }
  return { ...totals, stages: story.judgeTasks(), method };
}
