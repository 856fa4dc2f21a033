import type { Request } from '../../core/person/records.js';
import { approvalRequest } from '../../core/person/requests.js';
import { tell } from '../mail/messages.js';
import type { Workspace } from '../workspace.js';

/** Takes approved commits off the person's list, and tells each agent that has nothing left to wait for. */
export async function afterApproval(workspace: Workspace, approved: string[]): Promise<void> {
  if (approved.length === 0) return;
  const done = new Set(approved);
  const isAnswered = ({ preview }: Request): boolean => approved.some((id) => preview.startsWith(approvalRequest(id)));
  const waiting = await workspace.store.needs.update((state) => {
    const left = state.approvals.map((one) => ({ ...one, commits: one.commits.filter((id) => !done.has(id)) }));
    const approvals = left.filter(({ commits }) => commits.length > 0);
    const settled = left.filter(({ commits }) => commits.length === 0).map(({ agentId }) => agentId);
    return {
      state: { ...state, approvals, requests: state.requests.filter((one) => !isAnswered(one)) },
      result: new Set([...settled, ...state.requests.filter(isAnswered).map(({ senderId }) => senderId)]),
    };
  });
  const more = approved.length > 1 ? ` and ${approved.length - 1} more` : '';
  const text = `A person approved ${approved[0]?.slice(0, 12)}${more}: you may go on.`;
  await tell(
    workspace,
    [...waiting].map((to) => ({ to, text, priority: 'high' })),
  );
}
