import { REVIEW_SCOPES } from '../policy/review-settings.js';
import { operation } from '../team/operation.js';

const halts = () => import('./halts.js');

export const review = operation('review', 'by-rule', {
  input: (z) => ({ scope: z.enum(REVIEW_SCOPES).optional(), base: z.text, fix: z.flag, fresh: z.flag }),
  run: async (workspace, options, controls) =>
    (await import('./on-demand.js')).runReview(workspace, { ...options, ...controls }),
});

export const resetReviews = operation('review --reset', 'admin', {
  input: (z) => ({ agentId: z.text }),
  run: async (workspace, { agentId }) => (await halts()).resetReviews(workspace, agentId),
});

export const acceptFinding = operation('review --accept', 'admin', {
  input: (z) => ({ id: z.string(), reason: z.string() }),
  run: async (workspace, { id, reason }) => (await halts()).acceptFinding(workspace, id, reason),
});

export const revokeWaiver = operation('review --revoke', 'admin', {
  input: (z) => ({ id: z.string() }),
  run: async (workspace, { id }) => (await halts()).revokeWaiver(workspace, id),
});
