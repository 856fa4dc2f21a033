// What a person can do on the board. Each is the use case of a command, which decides and writes the log.
import { z } from 'zod';
import { forceRelease } from '../app/claims/claims.js';
import { withdrawHandoff } from '../app/handoff/withdraw.js';
import { sendMessage } from '../app/mail/send.js';
import { allowPaths, revokeAllowances } from '../app/person/allow.js';
import { approveCommits } from '../app/person/approve.js';
import { dismissNeed } from '../app/person/needs.js';
import { acceptFinding, resetReviews } from '../app/review/clear.js';
import { updateTask } from '../app/work/task-work.js';
import { call } from './calls.js';

const name = z.string().min(1);
const text = z.string();

export const ACTIONS = {
  reply: call({ to: name, replyTo: name, text }, (draft, workspace) => sendMessage(workspace, draft)),
  dismiss: call({ id: name }, ({ id }, workspace) => dismissNeed(workspace, id)),
  allow: call({ agentId: name, paths: z.array(name), minutes: z.number() }, ({ agentId, paths, minutes }, workspace) =>
    allowPaths(workspace, agentId, paths, { minutes }),
  ),
  revoke: call({ agentId: name, path: name }, ({ agentId, path }, workspace) =>
    revokeAllowances(workspace, agentId, [path]),
  ),
  approve: call({ range: name }, ({ range }, workspace) => approveCommits(workspace, range)),
  reset: call({ agentId: name }, ({ agentId }, workspace) => resetReviews(workspace, agentId)),
  waive: call({ findingId: name, reason: text }, ({ findingId, reason }, workspace) =>
    acceptFinding(workspace, findingId, reason),
  ),
  // The holder is always named: the path may have changed hands since the page showed it.
  release: call({ agentId: name, paths: z.array(name) }, ({ agentId, paths }, workspace) =>
    forceRelease(workspace, paths, { agentId }),
  ),
  withdraw: call({ handoff: name }, ({ handoff }, workspace) => withdrawHandoff(workspace, handoff)),
  unblock: call({ id: name, status: z.enum(['open', 'in_progress']), note: text }, ({ id, ...change }, workspace) =>
    updateTask(workspace, id, change),
  ),
};
