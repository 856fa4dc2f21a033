// The library. See docs/library.md.

export { Failure } from './base/failure.js';
export type { Outcome, RuleId, Violation } from './base/refusal.js';
export {
  type Listener,
  type ListenerOptions,
  startNotificationListener,
  startPolling,
} from './doors/library/listeners.js';
export {
  canEditFile,
  claimFile,
  releaseFile,
  type SyncResult,
  sendMessage,
  updateAgentHeartbeat,
} from './doors/library/sync.js';
export { type OpenWorkspace, openWorkspace, type UseCases } from './doors/library/workspace.js';
export type { Need } from './person/needs-rules.js';
export type { Agent } from './policy/policy-rules.js';
export type { Allowance, Claim } from './records/claims.js';
export type { Message, MessageType, Priority } from './records/messages.js';
export type { ContextEntry, ContextSection, Task, TaskStatus } from './records/tasks.js';
export type { AuditEntry } from './records/team.js';
