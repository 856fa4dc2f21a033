// The thread behind the synchronous functions, which keeps the workspace of the last folder and environment open.
import { runAsWorker } from 'synckit';
import { withArgumentName } from '../../base/failure.js';
import { type Outcome, refuse, remedy } from '../../base/refusal.js';
import { quoted, settingValue } from '../../base/text.js';
import { release } from '../../claims/operations.js';
import { canEdit, claim } from '../../gates/operations.js';
import { send } from '../../mail/operations.js';
import { listTeam, whoIsActing } from '../../team/caller.js';
import { identityViolation } from '../../team/identity-rules.js';
import type { Workspace } from '../../team/workspace.js';
import { perform } from '../perform.js';
import { LastingWorkspace, type WorkspaceOptions } from './lasting-workspace.js';

const NAMES: Record<string, string> = { to: 'recipientId', paths: 'path' };

/** The name is believed, unless the process is known to be somebody else: by a token, a binding, or as a fixer. */
async function actFor(own: Workspace, agentId: string, work: (workspace: Workspace) => Promise<Outcome<object>>) {
  const { shell, evidence } = own;
  const { token, binding, reviewChild } = evidence;
  const actor = await whoIsActing({ ...own, evidence: { token, binding, reviewChild } });
  const action = `act for ${quoted(String(agentId))}`;
  if (actor.kind !== 'agent' && actor.kind !== 'person') return refuse(identityViolation(actor, action, shell));
  if (actor.kind === 'agent' && actor.agent.id !== agentId) {
    const reason = `this process is \`${actor.agent.id}\` (known by ${actor.source}), and cannot ${action}`;
    return refuse({ rule: 'operation-not-allowed', reason, remedy: remedy(shell, 'whoami') });
  }
  if ((await listTeam(own)).some(({ id }) => id === agentId)) return work({ ...own, evidence: { binding: agentId } });
  const reason = `there is no agent ${quoted(String(agentId))}`;
  return refuse({ rule: 'unidentified-agent', reason, remedy: remedy(shell, 'list-agents') });
}

const FUNCTIONS = {
  sendMessage(own: Workspace, given: string, draft: object) {
    const token = settingValue(given) ?? own.evidence.token;
    // With no token the sender is whoever the process is, but never a person: the argument was meant to name an agent.
    return perform(send, { ...own, evidence: { ...own.evidence, token, marker: 'a call with no token' } }, draft);
  },
  async canEditFile(own: Workspace, agentId: string, input: object) {
    const { allowed, violations } = await perform(canEdit, own, { ...input, agentId: String(agentId) });
    return allowed ? { ok: true } : { ok: false, violations };
  },
  claimFile: (own: Workspace, agentId: string, input: object) =>
    actFor(own, agentId, (workspace) => perform(claim, workspace, input)),
  releaseFile: (own: Workspace, agentId: string, input: object) =>
    actFor(own, agentId, (workspace) => perform(release, workspace, input)),
  updateAgentHeartbeat: (own: Workspace, agentId: string) =>
    actFor(own, agentId, ({ store }) => store.presence.touch(agentId).then(() => ({ ok: true }))),
};

export type FunctionName = keyof typeof FUNCTIONS;

let last: { key: string; lasting: LastingWorkspace } | undefined;

async function workspaceAt(place: WorkspaceOptions): Promise<LastingWorkspace> {
  const key = JSON.stringify(place);
  if (last?.key === key) return last.lasting;
  await last?.lasting.close();
  last = undefined;
  last = { key, lasting: new LastingWorkspace(place) };
  return last.lasting;
}

runAsWorker(async (place: WorkspaceOptions, name: FunctionName, caller: string, input: object) => {
  try {
    const workspace = await (await workspaceAt(place)).workspace();
    return await FUNCTIONS[name](workspace, caller, input);
  } catch (error) {
    const { kind, message, help } = withArgumentName(error, (argument) => NAMES[argument]);
    // The next call starts afresh: the policy may have come to name another store.
    if (last && kind === 'undecided') last.key = '';
    // An error loses its class between threads.
    return { failure: { kind, message, help } };
  }
});
