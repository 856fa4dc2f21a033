// What each kind of line in an export holds. Unknown fields are refused, since to drop one would be to lose it.
import { z } from 'zod';
import { timestamp } from '../../core/answers/duration.js';
import type { RuleId } from '../../core/answers/violation.js';
import { MESSAGE_TYPES, PRIORITIES } from '../../core/mail/messages.js';
import type { Door } from '../../core/records/audit.js';
import type { Items, ListName } from '../../core/records/contents.js';
import type { Finding } from '../../core/review/finding.js';
import { SEVERITIES } from '../../core/review/settings.js';
import { AGENT_ID, AGENT_ID_RULE } from '../../core/team/agents.js';
import { CONTEXT_SECTIONS } from '../../core/teamwork/context.js';
import { TASK_STATUSES } from '../../core/teamwork/tasks.js';

/** Every field of the type must be named, the optional ones too. */
function record<Item>(fields: { [Field in keyof Required<Item>]: z.ZodType<Item[Field]> }): z.ZodType<Item> {
  return z.strictObject(fields as z.ZodRawShape) as z.ZodType as z.ZodType<Item>;
}

const text = z.string();
const texts = z.array(text);
const count = z.int().nonnegative();
const time = z.iso.datetime({ offset: true }).transform((given) => timestamp(Date.parse(given)));
const agentId = text.regex(AGENT_ID, AGENT_ID_RULE);

const finding = record<Finding>({
  id: text,
  reviewer: text,
  severity: z.enum(SEVERITIES),
  message: text,
  rule: text.optional(),
  path: text.optional(),
  line: z.number().optional(),
});

export const ITEMS: { [Name in ListName]: z.ZodType<Items[Name]> } = {
  agents: record<Items['agents']>({
    id: agentId,
    role: text.optional(),
    domains: texts,
    capabilities: texts,
    tokenHash: text.optional(),
    runTokens: z.array(z.strictObject({ hash: text, expiresAt: time })).optional(),
    declared: z.boolean().optional(),
    createdAt: time,
  }),
  claims: record<Items['claims']>({
    path: text,
    agentId,
    reason: text,
    claimedAt: time,
    expiresAt: time,
    sequence: count,
  }),
  tasks: record<Items['tasks']>({
    id: text,
    title: text,
    description: text,
    status: z.enum(TASK_STATUSES),
    assignee: text.optional(),
    dependencies: texts,
    createdBy: text,
    createdAt: time,
    updatedAt: time,
  }),
  context: record<Items['context']>({
    section: z.enum(CONTEXT_SECTIONS),
    key: text,
    value: text,
    author: text,
    version: count,
    updatedAt: time,
  }),
  messages: record<Items['messages']>({
    id: text,
    senderId: text,
    to: text,
    content: text,
    type: z.enum(MESSAGE_TYPES),
    priority: z.enum(PRIORITIES),
    threadId: text,
    replyTo: text.optional(),
    sentAt: time,
    recipientId: agentId,
    sequence: count,
    readAt: time.optional(),
  }),
  attempts: record<Items['attempts']>({
    agentId: text,
    branch: text,
    failures: count,
    findings: z.array(finding),
    wholeBranch: z.boolean(),
    haltedAt: time.optional(),
  }),
  waivers: record<Items['waivers']>({ finding, reason: text, at: time }),
  handoffs: record<Items['handoffs']>({
    id: text,
    agentId: text.optional(),
    branch: text,
    commit: text,
    baseBranch: text.optional(),
    title: text,
    story: text.optional(),
    documented: z.array(finding),
    taskId: text.optional(),
    receipts: texts,
    hasBundle: z.boolean(),
    createdAt: time,
    pushedTo: text.optional(),
    pullRequest: text.optional(),
    shippedAt: time.optional(),
  }),
  heartbeats: record<Items['heartbeats']>({ agentId, at: time }),
  audit: record<Items['audit']>({
    at: time,
    actor: text,
    door: text as z.ZodType<Door>,
    action: text,
    outcome: z.enum(['allowed', 'refused', 'warned', 'failed']),
    subjects: texts.optional(),
    violations: z.array(z.strictObject({ rule: text as z.ZodType<RuleId>, path: text.optional() })).optional(),
  }),
};

export const STORE = z.strictObject({ adminTokenHash: text.optional(), claimSequence: count });
export const BUNDLE_PART = z.strictObject({ handoffId: text, base64: z.base64() });
export const END = z.strictObject({ records: count });
