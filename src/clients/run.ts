// `comunicate run`: starts a command as an agent, with its own token, ports and shims.
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { asFailure, usage } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { counted } from '../base/text.js';
import { withUnlandedSetup } from '../branches/own-commits.js';
import type { RunClaims } from '../claims/run-claims.js';
import { endRunClaims } from '../claims/run-claims.js';
import {
  isRunning,
  newRunId,
  noteRunClaims,
  openRun,
  readRun,
  removeRun,
  runFolder,
  runMark,
  runsOfClone,
} from '../claims/runs.js';
import { baseOf } from '../commits/fetch-base.js';
import { hooksNotice, standingNotices } from '../gates/notices.js';
import { commitsAhead } from '../git/history.js';
import { cloneState } from '../git/places.js';
import type { Repository } from '../git/repository.js';
import { requireGit } from '../git/repository.js';
import { readBinding, writeBinding } from '../git/worktrees.js';
import { restoreHooks } from '../hooks/restore.js';
import { hasHooks } from '../hooks/scripts.js';
import { callPerson } from '../person/tick.js';
import { CLIENTS } from '../policy/clients/index.js';
import type { Agent } from '../policy/policy-rules.js';
import { findProgram } from '../process/find-program.js';
import type { AgentRun } from '../records/runs.js';
import { findAgent } from '../team/agents.js';
import { asAdmin, listTeam } from '../team/caller.js';
import { judgePusher } from '../team/role-rules.js';
import type { Workspace } from '../team/workspace.js';
import { leaseToken } from './lease.js';
import { writeShims } from './shims.js';
import { clientStart, runInForeground } from './start.js';
import { agentWorktree, makeReady } from './worktree.js';

/** Below the ports that systems hand out by themselves, and above those that tools take by default. */
const FIRST_PORT = 20_000;
const BLOCKS = 1000;
const BLOCK_SIZE = 10;

type Notify = (notice: string) => void;

interface RunRequest {
  agentId: string;
  command: string[];
  worktree?: boolean;
  atTerminal: boolean;
  /** Stdin is a terminal. */
  canAsk: boolean;
  /** Shows a notice at once, without waiting for the command to end. */
  notify: Notify;
}

interface RunResult extends RunClaims {
  agentId: string;
  worktree: string;
  exitCode: number;
}

/**
 * COMUNICATE_PORT: the start of the agent's block of ports, which stays the same when the team changes. Each clone
 * starts at a block of its own, so that two projects' agents seldom meet.
 */
function agentPort(repository: Repository, agentId: string): number {
  const file = cloneState(repository, 'ports');
  mkdirSync(dirname(file), { recursive: true });
  // The first line numbers the clone's first block, and each other is an agent. Lines are only appended, so racing runs need no lock.
  const lines = (): string[] => [
    ...new Set(readFileSync(file, { encoding: 'utf8', flag: 'a+' }).split('\n').filter(Boolean)),
  ];
  const known = lines();
  const seed = `#${createHash('sha256').update(repository.commonDir).digest().readUInt32BE()}`;
  if (!known.includes(agentId)) appendFileSync(file, `${known.length === 0 ? `${seed}\n` : ''}${agentId}\n`);
  const [first = '', ...agents] = lines();
  return FIRST_PORT + (((Number(first.slice(1)) || 0) + agents.indexOf(agentId)) % BLOCKS) * BLOCK_SIZE;
}

/** The agent's worktree, made if need be, and bound to it. */
export async function boundWorktree(workspace: Workspace, agentId: string, notify: Notify): Promise<Repository> {
  const { repository } = workspace;
  // The person's checkout may hold commits that are not meant to be published. With no base, a handoff refuses those.
  const base = await baseOf(workspace).catch(logIgnored);
  const startingPoint = async (): Promise<string> => (base ? withUnlandedSetup(workspace, base) : 'HEAD');
  const own = await agentWorktree(repository, agentId, { notify, startingPoint });
  writeBinding(own.gitDir, agentId);
  notify(`\`${agentId}\` works in ${own.root}`);
  return own;
}

async function ownWorktree(workspace: Workspace, { agentId, notify }: RunRequest): Promise<Repository> {
  const { repository } = workspace;
  const own = await boundWorktree(workspace, agentId, notify);
  await makeReady(workspace, own, notify);
  for (const client of CLIENTS.filter((one) => hasHooks(repository.root, one) && !hasHooks(own.root, one))) {
    notify(
      `that worktree lacks our hooks in ${client.hooks.file}: commit what \`comunicate connect\` wrote, and merge it in`,
    );
  }
  const base = await baseOf(workspace).catch(logIgnored);
  const behind = base ? commitsAhead(own, base.commit, 'HEAD') : 0;
  if (behind > 0)
    notify(`its branch lacks ${counted(behind, 'commit')} of the base; \`comunicate sync\` there catches up`);
  return own;
}

/**
 * Writes the run's shims, and returns the environment of its command. `repository` is where it works. The shims' folder
 * is on the PATH of all that the command starts, which `runMark` relies on.
 */
export function runEnvironment(
  { repository, policy, shell }: Workspace,
  { agent, runId, token, cwd }: { agent: Agent; runId: string; token?: string; cwd: string },
): NodeJS.ProcessEnv {
  const pushes = !judgePusher({ kind: 'agent', agent, source: 'run' }, policy, shell);
  const inherited = Object.entries(repository.env).filter(([name]) => name.toUpperCase() !== 'COMUNICATE_ADMIN_TOKEN');
  return {
    ...Object.fromEntries(inherited),
    ...writeShims(repository, agent.id, { folder: runFolder(repository, runId), blockPushes: !pushes }),
    COMUNICATE_AGENT: agent.id,
    // AIOX's own hook lets only the name `devops` push.
    AIOX_ACTIVE_AGENT: pushes ? 'devops' : agent.id,
    COMUNICATE_TOKEN: token,
    COMUNICATE_PORT: String(agentPort(repository, agent.id)),
    PWD: cwd,
  };
}

/** Call it once the run's token has ended. If another run of the agent goes on, the claims become that one's. */
export async function releaseRunClaims(
  workspace: Workspace,
  { agent, runId, othersRun }: { agent: Agent; runId: string; othersRun: boolean },
): Promise<RunClaims> {
  const claimed = (await readRun(workspace, runId))?.claims ?? [];
  if (!othersRun) return endRunClaims(workspace, agent, claimed);
  await noteRunClaims(workspace, agent.id, claimed, true);
  return { released: [], kept: [] };
}

/** An attempt of `work` has its worktree to itself: when it ends, it commits what is there and leaves the branch. */
async function checkNoAttempt(workspace: Workspace, { agentId, worktree }: RunRequest): Promise<void> {
  const isThere = (run: AgentRun): boolean =>
    worktree ? run.agentId === agentId : run.worktree === basename(workspace.repository.gitDir);
  const attempt = (await runsOfClone(workspace)).find((run) => run.taskId && isThere(run) && isRunning(run.pid));
  if (attempt)
    throw usage(
      `\`work\` has \`${attempt.agentId}\` on ${attempt.taskId} in that worktree`,
      'wait until that attempt has ended, or stop `work`',
    );
}

export async function runAsAgent(workspace: Workspace, request: RunRequest): Promise<Outcome<RunResult>> {
  const { agentId, command, atTerminal, canAsk, notify } = request;
  const [typed = '', ...args] = command;
  requireGit(workspace.repository);
  const admitted = await asAdmin<{ agent: Agent; program: string }>(
    workspace,
    { action: 'run', subjects: [agentId.slice(0, 64)] },
    async () => {
      const agent = findAgent(await listTeam(workspace), agentId);
      // A bare name is looked up again later, so that `git` and `gh` find their shims.
      const found = findProgram(typed, workspace.cwd, workspace.repository.env);
      if (!found && typed !== 'gh')
        throw usage(`the program \`${typed}\` was not found`, 'give the command after `--`, with each word apart');
      return { ok: true, agent, program: found && /[\\/]/.test(typed) ? found : typed };
    },
  );
  if (!admitted.ok) return admitted;

  await checkNoAttempt(workspace, request);
  const { agent, program } = admitted;
  for (const notice of [hooksNotice(workspace) ?? [], await standingNotices(workspace)].flat()) notify(notice);
  const repository = request.worktree ? await ownWorktree(workspace, request) : workspace.repository;
  const restored = await restoreHooks({ ...workspace, repository });
  if (restored) notify(restored);
  const asked = { command: [program, ...args], cwd: request.worktree ? repository.root : workspace.cwd, canAsk };
  const { command: started, cwd, detaches } = clientStart(repository, asked, notify);
  const binding = readBinding(repository.gitDir);
  if (detaches && binding !== agentId) {
    const help = `give it a worktree that is bound to it: \`comunicate run ${agentId} --worktree -- …\``;
    throw usage('a conversation in the background outlives the run, and so its token', help);
  }
  const run = await openRun(workspace, { id: newRunId(), agentId, worktree: basename(repository.gitDir) });
  const result: RunResult = { agentId, worktree: repository.root, exitCode: 0, released: [], kept: [] };
  try {
    const lease = await leaseToken(workspace, run, binding);
    try {
      // A daemon would hand the token on to the next agent's conversation. The binding says who this one is.
      const token = detaches ? undefined : lease.token;
      const env = runEnvironment({ ...workspace, repository }, { agent, runId: run.id, token, cwd });
      // A daemon serves other agents too, so it is not ended with the run.
      const mark = detaches ? undefined : runMark(repository, run.id);
      result.exitCode = await runInForeground(started, { cwd, env, atTerminal, mark });
    } finally {
      // The command's exit code stands, whatever becomes of the tidying.
      await lease
        .end()
        .then(async (othersRun) => {
          Object.assign(result, await releaseRunClaims(workspace, { agent, runId: run.id, othersRun }));
          await callPerson(workspace);
        })
        .catch((error) => notify(`the run's token and claims are left to expire: ${asFailure(error).message}`));
    }
  } finally {
    await removeRun(workspace, run.id).catch(logIgnored);
  }
  return { ok: true, ...result };
}
