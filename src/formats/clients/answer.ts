// A hook's answer, in each client's own shape. Clients reject each other's keys, so the shapes are never merged.
import type { Client, HookPayload } from './payload.js';

/** Claude Code cuts context off at 10,000 characters. */
const MAX_CONTEXT = 9500;

export interface Answer {
  deny?: string;
  /** Something for the agent to know, which stops nothing. */
  context?: string;
}

function shape(client: Client, { event, moment, fromCursor }: HookPayload, answer: Answer): object | undefined {
  const { deny } = answer;
  const context = answer.context?.slice(0, MAX_CONTEXT) || undefined;
  const beforeTool = moment === 'before-tool';
  if (client === 'cursor' || (fromCursor && !beforeTool)) {
    if (deny) return { permission: 'deny', user_message: deny, agent_message: deny };
    return beforeTool ? { permission: 'allow', agent_message: context } : { additional_context: context };
  }
  if (client === 'gemini') {
    if (deny) return { decision: 'deny', reason: deny };
    if (!context || beforeTool) return { systemMessage: context };
  }
  if (deny) {
    return {
      hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: deny },
    };
  }
  // Never `allow`: that would skip the user's own permission prompt.
  return context ? { hookSpecificOutput: { hookEventName: event, additionalContext: context } } : undefined;
}

/** What to print, with exit code 0. */
export function writeAnswer(client: Client, payload: HookPayload, answer: Answer): string {
  const document = shape(client, payload, answer);
  return document ? `${JSON.stringify(document)}\n` : '';
}
