// The library. See docs/library.md.

export { Failure } from './core/answers/failure.js';
export type { Outcome, RuleId, Violation } from './core/answers/violation.js';
export type { Claim } from './core/claims/claim-index.js';
export type { Message, MessageType, Priority } from './core/mail/messages.js';
export type { Allowance } from './core/person/allowances.js';
export type { Need } from './core/person/needs.js';
export type { AuditEntry } from './core/records/audit.js';
export type { Agent } from './core/team/agents.js';
export type { ContextEntry, ContextSection } from './core/teamwork/context.js';
export type { Task, TaskStatus } from './core/teamwork/tasks.js';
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
