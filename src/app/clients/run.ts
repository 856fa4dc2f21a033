// Starts a command as an agent.
import { counted } from '../../core/answers/duration.js';
import { asFailure, usage } from '../../core/answers/failure.js';
import type { Outcome } from '../../core/answers/violation.js';
import { CLIENTS } from '../../core/clients/index.js';
import { judgePusher } from '../../core/rules/push-rule.js';
import type { Agent } from '../../core/team/agents.js';
import { readBinding, writeBinding } from '../../system/binding.js';
import { agentWorktree } from '../../system/clients/agent-worktree.js';
import { runInForeground } from '../../system/clients/foreground.js';
import { hasHooks } from '../../system/clients/launcher.js';
import { agentPort } from '../../system/clients/ports.js';
import { noteRunClaims, openRun } from '../../system/clients/runs.js';
import { writeShims } from '../../system/clients/shims.js';
import { commitsAhead } from '../../system/git/history.js';
import { type Repository, requireGit } from '../../system/git/repository.js';
import { findProgram } from '../../system/programs/find-program.js';
import { endRunClaims, type RunClaims } from '../claims/run-claims.js';
import { restoreHooks } from '../setup/restore-hooks.js';
import { hooksNotice, standingNotices } from '../status/notices.js';
import { callPerson } from '../status/tick.js';
import { findAgent } from '../team/agents.js';
import { asAdmin, listTeam } from '../team/caller.js';
import { baseOf } from '../work/base.js';
import { withUnlandedSetup } from '../work/unlanded-setup.js';
import type { Workspace } from '../workspace.js';
import { clientStart } from './client-start.js';
import { leaseToken } from './lease.js';
import { makeReady } from './ready-worktree.js';

export interface RunRequest {
  agentId: string;
  command: string[];
  worktree?: boolean;
  atTerminal: boolean;
  /** Told before the command starts. */
  notify(notice: string): void;
}

export interface RunResult extends RunClaims {
  agentId: string;
  worktree: string;
  exitCode: number;
}

async function ownWorktree(workspace: Workspace, { agentId, notify }: RunRequest): Promise<Repository> {
  const { repository } = workspace;
  // The person's checkout may hold commits that are not meant to be published. With no base, a handoff refuses those.
  const base = await baseOf(workspace).catch(() => undefined);
  const startingPoint = async (): Promise<string> => (base ? withUnlandedSetup(workspace, base) : 'HEAD');
  const own = await agentWorktree(repository, agentId, { notify, startingPoint });
  writeBinding(own.gitDir, agentId);
  notify(`\`${agentId}\` works in ${own.root}`);
  await makeReady(workspace, own, notify);
  for (const client of CLIENTS.filter((one) => hasHooks(repository.root, one) && !hasHooks(own.root, one))) {
    notify(
      `that worktree lacks our hooks in ${client.hooks.file}: commit what \`comunicate connect\` wrote, and merge it in`,
    );
  }
  const behind = base ? commitsAhead(own, base.commit, 'HEAD') : 0;
  if (behind > 0)
    notify(`its branch lacks ${counted(behind, 'commit')} of the base; \`comunicate sync\` there catches up`);
  return own;
}

export async function runAsAgent(workspace: Workspace, request: RunRequest): Promise<Outcome<RunResult>> {
  const { agentId, command, atTerminal, notify } = request;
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

  const { agent, program } = admitted;
  for (const notice of [hooksNotice(workspace) ?? [], await standingNotices(workspace)].flat()) notify(notice);
  const repository = request.worktree ? await ownWorktree(workspace, request) : workspace.repository;
  const restored = await restoreHooks({ ...workspace, repository });
  if (restored) notify(restored);
  const asked = { command: [program, ...args], cwd: request.worktree ? repository.root : workspace.cwd };
  const { command: started, cwd, detaches } = clientStart(repository, asked, notify);
  const binding = readBinding(repository.gitDir);
  if (detaches && binding !== agentId) {
    const help = `give it a worktree that is bound to it: \`comunicate run ${agentId} --worktree -- …\``;
    throw usage('a conversation in the background outlives the run, and so its token', help);
  }
  const pushes = !judgePusher({ kind: 'agent', agent, source: 'run' }, workspace.policy, workspace.shell);
  const run = openRun(repository, agentId);
  const result: RunResult = { agentId, worktree: repository.root, exitCode: 0, released: [], kept: [] };
  try {
    const shims = writeShims(repository, agentId, { folder: run.folder, blockPushes: !pushes });
    const lease = await leaseToken(workspace, agentId, binding);
    const inherited = Object.entries(repository.env).filter(
      ([name]) => name.toUpperCase() !== 'COMUNICATE_ADMIN_TOKEN',
    );
    // AIOX's own hook lets only the name `devops` push.
    const names = { COMUNICATE_AGENT: agentId, AIOX_ACTIVE_AGENT: pushes ? 'devops' : agentId };
    // A daemon would hand the token on to the next agent's conversation. The binding says who this one is.
    const token = detaches ? undefined : lease.token;
    const own = { COMUNICATE_TOKEN: token, COMUNICATE_PORT: String(agentPort(repository, agentId)), PWD: cwd };
    const env = { ...Object.fromEntries(inherited), ...shims, ...names, ...own };
    try {
      result.exitCode = await runInForeground(started, { cwd, env, atTerminal });
    } finally {
      // The command's exit code stands, whatever becomes of the tidying.
      await lease
        .end()
        .then(async (othersRun) => {
          if (othersRun) noteRunClaims(repository, agentId, run.claimed(), true);
          else Object.assign(result, await endRunClaims(workspace, agent, run.claimed()));
          await callPerson(workspace);
        })
        .catch((error) => notify(`the run's token and claims are left to expire: ${asFailure(error).message}`));
    }
  } finally {
    run.remove();
  }
  return { ok: true, ...result };
}
