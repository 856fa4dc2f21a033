// Keeps the person's open requests in step with the mail.
import type { OutgoingMessage } from '../../core/mail/messages.js';
import { allowablePaths } from '../../core/person/allowances.js';
import type { Request } from '../../core/person/records.js';
import { requestOf, withRequest } from '../../core/person/requests.js';
import type { Workspace } from '../workspace.js';

export async function openRequest(workspace: Workspace, letter: OutgoingMessage): Promise<void> {
  const { store, policy, repository } = workspace;
  const request = requestOf(letter, allowablePaths(policy, repository.ignoreCase));
  await store.needs.update((state) => ({
    state: { ...state, requests: withRequest(state.requests, request) },
    result: undefined,
  }));
}

/** Gives those that it took off the list. */
export async function closeRequests(workspace: Workspace, isSettled: (open: Request) => boolean): Promise<Request[]> {
  const { needs } = workspace.store;
  if (!(await needs.read()).requests.some(isSettled)) return [];
  return needs.update((state) => ({
    state: { ...state, requests: state.requests.filter((one) => !isSettled(one)) },
    result: state.requests.filter(isSettled),
  }));
}
