// Which table holds what.

import type { Claim, ClaimState } from '../../core/claims/claim-index.js';
import type { Handoff, HandoffState } from '../../core/handoff/handoff.js';
import type { Message } from '../../core/mail/messages.js';
import type { AuditEntry } from '../../core/records/audit.js';
import { KEYS } from '../../core/records/contents.js';
import type { Attempts, ReviewLedger, Waiver } from '../../core/review/attempts.js';
import type { AgentRecord, Registry } from '../../core/team/agents.js';
import {
  CONTEXT_SECTIONS,
  type ContextEntry,
  type ContextSection,
  type ContextState,
} from '../../core/teamwork/context.js';
import type { Task, TaskState } from '../../core/teamwork/tasks.js';
import type { CollectionSpec } from './collection.js';
import { Table } from './rows.js';

const [value, time] = ['value', 'time'] as const;

export const AGENTS: CollectionSpec<Registry> = {
  name: 'agents',
  topic: 'agents',
  parts: {
    adminTokenHash: 'admin_token_hash',
    agents: {
      keyOf: KEYS.agents,
      table: new Table<AgentRecord>('agents', {
        id: value,
        role: value,
        domains: value,
        capabilities: value,
        tokenHash: value,
        runTokens: value,
        declared: value,
        createdAt: time,
      }),
    },
  },
};

export const CLAIMS: CollectionSpec<ClaimState> = {
  name: 'claims',
  topic: 'claims',
  parts: {
    sequence: 'claim_sequence',
    claims: {
      keyOf: KEYS.claims,
      table: new Table<Claim>('claims', {
        path: value,
        agentId: value,
        reason: value,
        claimedAt: time,
        expiresAt: time,
        sequence: value,
      }),
    },
  },
};

export const TASKS: CollectionSpec<TaskState> = {
  name: 'tasks',
  topic: 'tasks',
  parts: {
    tasks: {
      keyOf: KEYS.tasks,
      table: new Table<Task>('tasks', {
        id: value,
        title: value,
        description: value,
        status: value,
        assignee: value,
        dependencies: value,
        createdBy: value,
        createdAt: time,
        updatedAt: time,
      }),
    },
  },
};

export function contextSpec(section: ContextSection): CollectionSpec<ContextState> {
  const fields = { key: value, value, author: value, version: value, updatedAt: time };
  return {
    name: `context/${section}`,
    topic: 'context',
    parts: { entries: { keyOf: ({ key }) => key, table: new Table<ContextEntry>('context', fields), section } },
  };
}

export const REVIEWS: CollectionSpec<ReviewLedger> = {
  name: 'reviews',
  topic: 'reviews',
  parts: {
    attempts: {
      keyOf: KEYS.attempts,
      table: new Table<Attempts>('review_attempts', {
        agentId: value,
        branch: value,
        failures: value,
        findings: value,
        wholeBranch: value,
        haltedAt: time,
      }),
    },
    waivers: { keyOf: KEYS.waivers, table: new Table<Waiver>('waivers', { finding: value, reason: value, at: time }) },
  },
};

export const HANDOFFS: CollectionSpec<HandoffState> = {
  name: 'handoffs',
  topic: 'reviews',
  parts: {
    handoffs: {
      keyOf: KEYS.handoffs,
      table: new Table<Handoff>('handoffs', {
        id: value,
        agentId: value,
        branch: value,
        commit: value,
        baseBranch: value,
        title: value,
        story: value,
        documented: value,
        taskId: value,
        receipts: value,
        hasBundle: value,
        createdAt: time,
        pushedTo: value,
        pullRequest: value,
        shippedAt: time,
      }),
    },
  },
};

export const COLLECTION_NAMES = [AGENTS, CLAIMS, TASKS, ...CONTEXT_SECTIONS.map(contextSpec), REVIEWS, HANDOFFS].map(
  ({ name }) => name,
);

export const MESSAGES = new Table<Message>('messages', {
  id: value,
  senderId: value,
  to: value,
  content: value,
  type: value,
  priority: value,
  threadId: value,
  replyTo: value,
  sentAt: time,
  recipientId: value,
  sequence: value,
  readAt: time,
});

export const AUDIT = new Table<AuditEntry>('audit', {
  at: time,
  actor: value,
  door: value,
  action: value,
  outcome: value,
  subjects: value,
  violations: value,
});
