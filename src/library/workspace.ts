// Every use case, as promises. What is here is public for ever, so each is named and picked on purpose.

import { z } from 'zod';
import { readAudit } from '../app/audit.js';
import { forceRelease, listClaims, releasePaths, renewPaths } from '../app/claims/claims.js';
import { resolvePaths } from '../app/claims/edits.js';
import type { ClaimOptions } from '../app/claims/take.js';
import { listDecisions, showDecision, validateRecords } from '../app/decisions/browse.js';
import { analyzeImpact, type ImpactQuery } from '../app/decisions/impact.js';
import { verifyArchitecture } from '../app/decisions/verify.js';
import { diagnose } from '../app/doctor/index.js';
import { canEdit, claimPaths } from '../app/gates/edit.js';
import { handOff } from '../app/handoff/handoff.js';
import { ship } from '../app/handoff/ship.js';
import { withdrawHandoff } from '../app/handoff/withdraw.js';
import { land } from '../app/land/land.js';
import { clearRead, countUnread, readInbox } from '../app/mail/inbox.js';
import { sendMessage } from '../app/mail/send.js';
import { waitForMessages } from '../app/mail/waiting.js';
import { allowPaths, revokeAllowances } from '../app/person/allow.js';
import { approveCommits } from '../app/person/approve.js';
import { dismissNeed, listNeeds } from '../app/person/needs.js';
import { acceptFinding, resetReviews, revokeWaiver } from '../app/review/clear.js';
import { runReview } from '../app/review/on-demand.js';
import { setUpProject } from '../app/setup/accept.js';
import { installGuard, uninstallGuard } from '../app/setup/install-hooks.js';
import { applyPolicy, initialise } from '../app/setup/setup.js';
import { uninstall } from '../app/setup/uninstall.js';
import { getBriefing } from '../app/status/briefing.js';
import { upkeep } from '../app/status/upkeep.js';
import * as agents from '../app/team/agents.js';
import { whoIsActing } from '../app/team/caller.js';
import { removeAgent } from '../app/team/remove.js';
import { listAgents } from '../app/team/roster.js';
import { getContext, setContext } from '../app/teamwork/context.js';
import { createTask, listTasks } from '../app/teamwork/tasks.js';
import { watchBase } from '../app/work/base-watch.js';
import { findConflicts } from '../app/work/forecast.js';
import { startTask } from '../app/work/start.js';
import { syncBranch } from '../app/work/sync.js';
import { updateTask } from '../app/work/task-work.js';
import type { Visit, Workspace } from '../app/workspace.js';
import { asFailure, usage } from '../core/answers/failure.js';
import type { Evidence } from '../core/team/identity.js';
import { settingValue } from '../core/team/tokens.js';
import { AGENT_FIELDS, checked, listOf, type Paths, SETUP_OPTIONS } from './checked.js';
import { LastingWorkspace, type Place } from './lasting-workspace.js';

const asThrown = (error: unknown): never => {
  throw asFailure(error);
};

function useCases(lasting: LastingWorkspace, evidence: Evidence) {
  const use =
    <Args extends unknown[], Result>(work: (workspace: Workspace, ...args: Args) => Promise<Result>) =>
    (...args: Args): Promise<Result> =>
      lasting
        .workspace(evidence)
        .then(async (workspace) => {
          await watchBase(workspace);
          await upkeep(workspace);
          return work(workspace, ...args);
        })
        // The store hands out the objects that it keeps, and a caller may change what it gets.
        .then((result) => structuredClone(result), asThrown);
  const setUp =
    <Args extends unknown[], Result>(work: (visit: Visit, ...args: Args) => Promise<Result>) =>
    (...args: Args): Promise<Result> =>
      lasting.setUp(evidence, (visit) => work(visit, ...args)).catch(asThrown);

  return {
    setup: setUp((visit, options: Parameters<typeof setUpProject>[1] = {}) =>
      setUpProject(visit, checked('options', SETUP_OPTIONS, options)),
    ),
    uninstall: setUp(uninstall),
    init: setUp(initialise),
    apply: setUp(applyPolicy),
    installHooks: setUp(installGuard),
    uninstallHooks: setUp(uninstallGuard),
    doctor: setUp(diagnose),

    createAgent: use((workspace, id: string, fields: agents.AgentFields = {}) =>
      agents.createAgent(workspace, checked('id', z.string(), id), checked('fields', AGENT_FIELDS, fields)),
    ),
    updateAgent: use((workspace, id: string, fields: agents.AgentFields) =>
      agents.updateAgent(workspace, id, checked('fields', AGENT_FIELDS, fields)),
    ),
    removeAgent: use((workspace, id: string) => removeAgent(workspace, checked('id', z.string(), id))),
    rotateToken: use(agents.rotateToken),
    rotateAdminToken: use(agents.rotateAdminToken),
    bind: use((workspace, agentId: string) => agents.bindWorktree(workspace, checked('agentId', z.string(), agentId))),
    unbind: use((workspace) => agents.bindWorktree(workspace)),
    approve: use(approveCommits),
    forceRelease: use((workspace, paths: Paths, options?: { agentId?: string }) =>
      forceRelease(workspace, listOf(paths), options),
    ),
    allow: use((workspace, agentId: string, paths: Paths, options?: { minutes?: number }) =>
      allowPaths(workspace, checked('agentId', z.string(), agentId), listOf(paths), options),
    ),
    revokeAllowances: use((workspace, agentId: string, paths: Paths = []) =>
      revokeAllowances(workspace, checked('agentId', z.string(), agentId), listOf(paths)),
    ),
    needsYou: use((workspace) => listNeeds(workspace)),
    dismiss: use((workspace, id: string) => dismissNeed(workspace, checked('id', z.string(), id))),

    whoami: use(whoIsActing),
    listAgents: use(listAgents),
    listClaims: use(listClaims),
    log: use((workspace, { limit = 50, ...filter }: Partial<Parameters<typeof readAudit>[1]> = {}) =>
      readAudit(workspace, { limit, ...filter }),
    ),
    briefing: use(getBriefing),

    canEdit: use((workspace, paths: Paths) => canEdit(workspace, listOf(paths))),
    claim: use((workspace, paths: Paths, options?: ClaimOptions) => claimPaths(workspace, listOf(paths), options)),
    renew: use((workspace, paths: Paths = [], minutes?: number) => renewPaths(workspace, listOf(paths), minutes)),
    release: use((workspace, paths: Paths = []) => releasePaths(workspace, listOf(paths))),

    send: use(sendMessage),
    inbox: use(readInbox),
    waitForMessages: use(waitForMessages),
    unreadCount: use(countUnread),
    clearRead: use(clearRead),

    createTask: use(createTask),
    updateTask: use(updateTask),
    listTasks: use(listTasks),
    getContext: use(getContext),
    setContext: use(setContext),

    start: use(startTask),
    sync: use(syncBranch),
    conflicts: use(findConflicts),
    review: use(runReview),
    handoff: use(handOff),
    withdraw: use(withdrawHandoff),
    ship: use(ship),
    land: use(land),
    resetReviews: use(resetReviews),
    acceptFinding: use((workspace, id: string, reason: string) =>
      acceptFinding(workspace, id, checked('reason', z.string(), reason)),
    ),
    revokeWaiver: use(revokeWaiver),

    listAdrs: use((workspace, filter?: Parameters<typeof listDecisions>[1]) => listDecisions(workspace, filter)),
    getAdr: use((workspace, name: string) => showDecision(workspace, name)),
    validateAdrs: use((workspace) => validateRecords(workspace)),
    analyzeImpact: use((workspace, query: ImpactQuery = {}) =>
      analyzeImpact(workspace, { ...query, paths: query.paths && resolvePaths(workspace, query.paths) }),
    ),
    verifyArchitecture: use((workspace, query: Parameters<typeof verifyArchitecture>[1] = {}) =>
      verifyArchitecture(workspace, query),
    ),
  };
}

export type UseCases = ReturnType<typeof useCases>;

export interface OpenWorkspace extends UseCases {
  /** The same workspace, for the agent with this token. */
  as(token: string): UseCases;
  /** Ends its connection to the store. */
  close(): Promise<void>;
}

/** A refusal resolves to `{ ok: false, violations }`. Anything else that goes wrong rejects with a `Failure`. */
export async function openWorkspace(place: Place = {}): Promise<OpenWorkspace> {
  const lasting = new LastingWorkspace(place);
  return {
    ...useCases(lasting, {}),
    as(given) {
      const token = typeof given === 'string' && settingValue(given);
      // Falling back on whoever opened the workspace could make an agent a person.
      if (!token) throw usage('`as` needs a token');
      return useCases(lasting, { token, adminToken: undefined });
    },
    close: () => lasting.close(),
  };
}
