// `work`: takes the clone's one turn, rehearses, supervises, and reports.
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { asFailure, badArgument, badValue } from '../base/failure.js';
import { openLock } from '../base/file-lock.js';
import { sha256 } from '../base/hash.js';
import { checkLimit } from '../base/limits.js';
import { type Outcome, refuse, remedy, shellWord } from '../base/refusal.js';
import { timestamp } from '../base/text.js';
import { reportsCost } from '../clients/headless.js';
import { keepRenewing } from '../clients/lease.js';
import { cloneState } from '../git/places.js';
import { requireGit } from '../git/repository.js';
import { shippers } from '../mail/tell.js';
import { landSettings } from '../policy/land-settings.js';
import { isSupervising, type Supervisor } from '../records/runs.js';
import { addAgent } from '../team/agents.js';
import { listTeam } from '../team/caller.js';
import { LEASE_MS } from '../team/liveness-rules.js';
import type { Controls } from '../team/operation.js';
import { forCall, type Workspace } from '../team/workspace.js';
import { withoutSecrets } from '../toolchain/logs.js';
import type { Problem } from './queue.js';
import { rehearse } from './rehearsal.js';
import { readReport } from './report.js';
import type { Report } from './report-rules.js';
import { Supervision } from './supervisor.js';

const DEFAULTS = { agents: 4, attempts: 3, taskMinutes: 60, quietMinutes: 10 };
/** Another clone's `work` that ended this long ago is forgotten. */
const FORGOTTEN_AFTER_MS = 30 * 24 * 3600 * 1000;

export interface WorkOptions extends Partial<typeof DEFAULTS> {
  command: string[];
  budget?: number;
  watch?: boolean;
  allowRedBase?: boolean;
}

function commandLine({ command, ...options }: WorkOptions): string {
  const flags = Object.entries(options).flatMap(([name, value]) => {
    const flag = `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    return value === true ? flag : typeof value === 'number' ? [flag, `${value}`] : [];
  });
  return ['work', ...flags, '--', ...command].map(shellWord).join(' ');
}

/** A team in which nobody may push gets a devops agent. If the config forbids that one too, the queue says so. */
async function landerOf(workspace: Workspace): Promise<string> {
  const [able, team] = [await shippers(workspace), await listTeam(workspace)];
  const devops = team.filter(({ role }) => role === 'devops').map(({ id }) => id);
  const known = devops.find((id) => able.includes(id)) ?? able[0] ?? devops[0];
  if (known) return known;
  const id = team.some((agent) => agent.id === 'devops') ? 'queue' : 'devops';
  await addAgent(workspace, id, { role: 'devops' });
  return id;
}

/** Stores this clone's supervisor, with a new lease. */
function keep(
  { store, repository }: Workspace,
  change: (last: Supervisor | undefined, now: number) => Omit<Supervisor, 'id' | 'until'>,
): Promise<Supervisor> {
  const id = sha256(`${hostname()} ${repository.commonDir}`).slice(0, 16);
  return store.runs.update((state, now) => {
    const others = state.supervisors.filter(
      (one) => one.id !== id && (isSupervising(one, now) || now - Date.parse(one.until) < FORGOTTEN_AFTER_MS),
    );
    const own = {
      ...change(
        state.supervisors.find((one) => one.id === id),
        now,
      ),
      id,
      until: timestamp(now + LEASE_MS),
    };
    return { state: { ...state, supervisors: [...others, own] }, result: own };
  });
}

async function supervise(
  workspace: Workspace,
  options: WorkOptions,
  { signal, onProgress }: Controls,
): Promise<string> {
  const settings = { ...DEFAULTS, watch: false, allowRedBase: false, ...options };
  const { attempts, command } = settings;
  const say = (line: string): void => onProgress?.(line);
  const line = await withoutSecrets(commandLine(options), workspace.repository);
  let own = await keep(workspace, (last, now) => ({
    command: line,
    attempts,
    startedAt: last && !last.endedAt && !last.stop && last.command === line ? last.startedAt : timestamp(now),
  }));
  const store = async (fields: (now: number) => Partial<Supervisor>): Promise<void> => {
    own = await keep(workspace, (last, now) => ({ ...(last ?? own), ...fields(now) }));
  };
  const onStop = async (problem: Problem): Promise<void> => {
    const masked = await withoutSecrets(problem.problem, workspace.repository);
    await store((now) => ({ stop: { ...problem, problem: masked, at: timestamp(now) } }));
    say(`no more agents start: ${masked}`);
  };
  const stopRenewing = keepRenewing(() => store(() => ({})));
  try {
    say('trying the client, the reviewers and the base');
    if (landSettings(workspace.policy).checks.length === 0)
      say('work will land untested, since `land.checks` names no check');
    const problem = await rehearse(workspace, command);
    // A reviewer that Ctrl-C has ended is not broken.
    if (signal?.aborted) return own.startedAt;
    if (problem) await onStop(problem);
    else {
      const lander = await landerOf(workspace);
      await new Supervision(workspace, { ...settings, lander, since: own.startedAt, signal, say, onStop }).run();
    }
  } catch (error) {
    await onStop({ kind: 'work-stopped', problem: asFailure(error).message }).catch(logIgnored);
    throw error;
  } finally {
    await stopRenewing();
    await store((now) => ({ endedAt: timestamp(now) })).catch(logIgnored);
  }
  return own.startedAt;
}

export async function work(workspace: Workspace, given: WorkOptions, controls: Controls): Promise<Outcome<Report>> {
  const { repository, shell, cwd } = workspace;
  requireGit(repository);
  const [typed = '', ...args] = given.command;
  if (typed === '') throw badArgument('command', 'is empty');
  checkLimit('workers', given.agents ?? 0, 'the number of agents');
  if (given.budget !== undefined && !reportsCost(given.command))
    throw badValue(
      'budget',
      `\`${typed}\` reports no cost, so no budget could be kept`,
      'limit `--attempts` and `--task-minutes` instead',
    );
  // The jobs run in another folder.
  const command = [/[\\/]/.test(typed) ? resolve(cwd, typed) : typed, ...args];
  const lock = openLock(cloneState(repository, 'work.lock'));
  try {
    if (!lock.take()) {
      const reason = 'another `work` is running in this clone, and takes up new tasks by itself';
      return refuse({ rule: 'operation-not-allowed', reason, remedy: remedy(shell, 'report') });
    }
    const since = await supervise(workspace, { ...given, command }, controls);
    return { ok: true, ...(await readReport(forCall(workspace), since)) };
  } finally {
    lock.close();
  }
}
