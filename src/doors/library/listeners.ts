import { asFailure, usage } from '../../base/failure.js';
import { followInbox } from '../../mail/inbox.js';
import { tickDuring } from '../../person/tick.js';
import type { Message } from '../../records/messages.js';
import { LastingWorkspace } from './lasting-workspace.js';
import { updateAgentHeartbeat } from './sync.js';

export interface ListenerOptions {
  /** Gets each unread message once: those waiting now, then each as it comes. */
  onMessage(message: Message): unknown;
  /** Gets what `onMessage` throws, and failures of the store. Listening goes on. By default, a process warning. */
  onError?(error: unknown): void;
  /** By default false, so that the agent still finds the message in its inbox. */
  markAsRead?: boolean;
}

export interface Listener {
  /** Until then, the listener keeps the process alive. */
  stop(): void;
}

const warn = (error: unknown): void => process.emitWarning(asFailure(error).message, 'comunicate');

function listen(agentId: string, options: ListenerOptions, everyMs?: number): Listener {
  const { onMessage, onError = warn, markAsRead } = options;
  if (typeof onMessage !== 'function') throw usage('`onMessage` must be a function');
  const first = updateAgentHeartbeat(agentId);
  if (!first.success) throw usage(first.error);
  const lasting = new LastingWorkspace({});
  const stopper = new AbortController();
  const following = { onMessage, onError, markAsRead, everyMs, signal: stopper.signal };
  lasting
    .workspace()
    .then((workspace) => tickDuring(workspace, followInbox(workspace, agentId, following)))
    .finally(() => lasting.close())
    .catch(onError);
  return { stop: () => stopper.abort() };
}

/** Throws at once for an agent that does not exist, or that this process may not act for. */
export function startNotificationListener(agentId: string, options: ListenerOptions): Listener {
  return listen(agentId, options);
}

/** Like `startNotificationListener`, and also looks every `interval` milliseconds (default 1000). */
export function startPolling(agentId: string, options: ListenerOptions & { interval?: number }): Listener {
  const { interval = 1000 } = options;
  if (!(interval >= 1)) throw usage(`\`interval\` must be 1 or more milliseconds, not ${interval}`);
  return listen(agentId, options, interval);
}
