// The library. See docs/library.md.
export type { Agent } from './core/agents.js';
export type { AuditEntry } from './core/audit.js';
export type { Claim } from './core/claim-index.js';
export type { ContextEntry, ContextSection } from './core/context.js';
export { Failure } from './core/failure.js';
export type { Message, MessageType, Priority } from './core/messages.js';
export type { Task, TaskStatus } from './core/tasks.js';
export type { Outcome, RuleId, Violation } from './core/violation.js';
export { type Listener, type ListenerOptions, startNotificationListener, startPolling } from './library/listeners.js';
export {
  canEditFile,
  claimFile,
  releaseFile,
  type SyncResult,
  sendMessage,
  updateAgentHeartbeat,
} from './library/sync.js';
export { type OpenWorkspace, openWorkspace, type UseCases } from './library/workspace.js';
