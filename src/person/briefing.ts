// The briefing: what an agent needs to know at the start of a conversation.
import { firstPage } from '../base/limits.js';
import { clipped, timestamp } from '../base/text.js';
import { readWork, type WorktreeOverview } from '../branches/forecast.js';
import { listAllowances, listClaims } from '../claims/claims.js';
import { type GoverningDecision, governingDecisions } from '../decisions/governing.js';
import type { Agent } from '../policy/policy-rules.js';
import type { Allowance, Claim } from '../records/claims.js';
import type { Message } from '../records/messages.js';
import { listHalts } from '../review/gates.js';
import { findingLine } from '../review/report-rules.js';
import { findContext } from '../tasks/context.js';
import { taskDomains } from '../tasks/current.js';
import { asOwners, withDomains } from '../tasks/domain-rules.js';
import { findTasks, type ListedTask } from '../tasks/tasks.js';
import { listAgents } from '../team/agents.js';
import type { Workspace } from '../team/workspace.js';

const PREVIEW_CHARACTERS = 120;

/** A briefing is read by a model at the start of every conversation, so each list is short and has its full count. */
const SHOWN = {
  claims: { limit: 30, maxBytes: 8000 },
  teammates: { limit: 30, maxBytes: 16_000 },
  ofTeammate: { limit: 8, maxBytes: 1000 },
  messages: { limit: 5 },
  findings: { limit: 5 },
  worktrees: { limit: 30, maxBytes: 12_000 },
  tasks: { limit: 20, maxBytes: 8000 },
};

export interface Teammate extends Pick<Agent, 'id' | 'role' | 'domains'> {
  active: boolean;
  /** The paths that it holds. */
  claims: string[];
  claimCount: number;
}

export interface Briefing {
  now: string;
  /** Its domains include what its task adds. */
  agent: Agent;
  /** The protected paths that a person lets the agent change for now. */
  allowances: Pick<Allowance, 'path' | 'expiresAt'>[];
  claims: Pick<Claim, 'path' | 'reason' | 'expiresAt'>[];
  /** Teammates that hold claims first, then the active ones. */
  teammates: Teammate[];
  /** The start of each message. The messages stay unread. */
  unread: (Pick<Message, 'id' | 'senderId' | 'type' | 'priority'> & { preview: string })[];
  tasks: Pick<ListedTask, 'id' | 'title' | 'status' | 'waitsOn' | 'branch' | 'stage' | 'paths'>[];
  /** The agent's own first, then those with conflicts. */
  worktrees: WorktreeOverview[];
  decisions: GoverningDecision[];
  /** The agent's reviews that have halted, and wait for a person. */
  halts: { branch: string; haltedAt: string; findings: string[] }[];
  counts: Record<'claims' | 'teammates' | 'worktrees' | 'unread' | 'tasks' | 'freeTasks' | 'contextEntries', number>;
}

/** Does not check the caller, and changes nothing. */
export async function briefingFor(workspace: Workspace, member: Agent): Promise<Briefing> {
  const agent = withDomains(member, (await taskDomains(workspace))(member));
  const { mail } = workspace.store;
  const live = await listClaims(workspace);
  const heldBy = (id: string): Claim[] => live.filter(({ agentId }) => agentId === id);
  const claims = heldBy(agent.id).map(({ path, reason, expiresAt }) => ({ path, reason, expiresAt }));
  const unfinished = await findTasks(workspace);
  const teammates = asOwners(await listAgents(workspace), unfinished)
    .filter(({ id }) => id !== agent.id)
    .map(({ id, role, domains, active }): Teammate => {
      const held = heldBy(id).map(({ path }) => path);
      const [some, theirs] = [firstPage(domains, SHOWN.ofTeammate), firstPage(held, SHOWN.ofTeammate)];
      return { id, role, domains: some, active, claims: theirs, claimCount: held.length };
    })
    .sort((a, b) => Math.sign(b.claimCount) - Math.sign(a.claimCount) || Number(b.active) - Number(a.active));
  const unread = (await mail.peek(agent.id, SHOWN.messages)).map(({ id, senderId, type, priority, content }) => ({
    id,
    senderId,
    type,
    priority,
    preview: clipped(content, PREVIEW_CHARACTERS),
  }));
  const tasks = unfinished
    .filter(({ assignee }) => assignee === agent.id)
    .map(({ id, title, status, waitsOn, branch, stage, paths }) => ({
      id,
      title,
      status,
      waitsOn,
      branch,
      stage,
      paths: paths && firstPage(paths, SHOWN.ofTeammate),
    }));
  const halts = (await listHalts(workspace))
    .filter(({ agentId }) => agentId === agent.id)
    .map(({ branch, haltedAt, findings }) => ({
      branch,
      haltedAt,
      findings: firstPage(findings, SHOWN.findings).map((finding) =>
        clipped(findingLine(finding), 2 * PREVIEW_CHARACTERS),
      ),
    }));
  const rank = ({ path, conflicts }: WorktreeOverview): number =>
    path === workspace.repository.root ? 2 : Math.sign(conflicts.length);
  const worktrees = (await readWork(workspace)).worktrees
    .map((one) => ({
      ...one,
      conflicts: one.conflicts.map((each) => ({ ...each, paths: firstPage(each.paths, SHOWN.ofTeammate) })),
    }))
    .sort((a, b) => rank(b) - rank(a));
  const allowances = (await listAllowances(workspace))
    .filter(({ agentId }) => agentId === agent.id)
    .map(({ path, expiresAt }) => ({ path, expiresAt }));
  return {
    now: timestamp(await workspace.store.now()),
    agent,
    allowances: firstPage(allowances, SHOWN.claims),
    claims: firstPage(claims, SHOWN.claims),
    teammates: firstPage(teammates, SHOWN.teammates),
    unread,
    tasks: firstPage(tasks, SHOWN.tasks),
    worktrees: firstPage(worktrees, SHOWN.worktrees),
    decisions: await governingDecisions(workspace, [...agent.domains, ...claims.map(({ path }) => path)]),
    halts: firstPage(halts, SHOWN.tasks),
    counts: {
      claims: claims.length,
      teammates: teammates.length,
      worktrees: worktrees.length,
      unread: await mail.unreadCount(agent.id),
      tasks: tasks.length,
      freeTasks: unfinished.filter(({ assignee, waitsOn, reverts }) => !assignee && !reverts && waitsOn.length === 0)
        .length,
      contextEntries: (await findContext(workspace)).length,
    },
  };
}
