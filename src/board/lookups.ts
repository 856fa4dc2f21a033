// What a page can ask for beyond the feed. None of it changes anything.
import { z } from 'zod';
import { commitsToApprove, searchBoard, someRefusals, someThreads, wholeThread } from '../app/board/look.js';
import { listClaims } from '../app/claims/claims.js';
import { findTasks } from '../app/teamwork/tasks.js';
import { some, taskLine } from '../core/board/search.js';
import { call } from './calls.js';

const id = z.string().min(1);
const limit = z.int().min(1);
const agentId = id.optional();

export const LOOKUPS = {
  search: call({ text: z.string().max(4096), limit }, ({ text, limit }, workspace, sources) =>
    searchBoard(workspace, sources, text, limit),
  ),
  thread: call({ id }, ({ id }, workspace, sources) => wholeThread(workspace, sources, id)),
  threads: call({ kind: z.enum(['conversation', 'notice']), agentId, limit }, (wanted, workspace, sources) =>
    someThreads(workspace, sources, wanted),
  ),
  refusals: call({ agentId, limit }, (wanted, workspace, sources) => someRefusals(workspace, sources, wanted)),
  claims: call({ agentId, limit }, async ({ agentId, limit }, workspace) => {
    const held = (await listClaims(workspace)).filter((claim) => !agentId || claim.agentId === agentId);
    held.sort((a, b) => Date.parse(a.expiresAt) - Date.parse(b.expiresAt));
    return some(held, limit, (claim) => claim);
  }),
  task: call({ id }, async ({ id }, workspace) => ({ task: (await findTasks(workspace, { id }))[0] })),
  tasks: call({ status: z.enum(['done', 'cancelled']), limit }, async ({ status, limit }, workspace) => {
    const tasks = (await findTasks(workspace, { status })).filter(({ isShipTask }) => !isShipTask);
    tasks.sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
    return some(tasks, limit, taskLine);
  }),
  commits: call({ range: id, limit }, async ({ range, limit }, workspace) => commitsToApprove(workspace, range, limit)),
};
