// Runs a call of a tool: its arguments, its caller, its timeout, the audit log and the line on unread mail.

import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import { logIgnored } from '../../base/debug.js';
import { undecided, usage, withArgumentName } from '../../base/failure.js';
import { type Outcome, refuse } from '../../base/refusal.js';
import { counted, settingValue } from '../../base/text.js';
import { announceMail } from '../../mail/tell.js';
import { audit, isAudited, whoIsActing } from '../../team/caller.js';
import { type Actor, identityViolation } from '../../team/identity-rules.js';
import { forCall, type Workspace } from '../../team/workspace.js';
import { failureResult, PAGE_BYTES, toolResult } from './results.js';
import { type Args, isRefusal, parseArguments, type Tool } from './tool.js';

/** Whoever speaks MCP is a program, so a caller that shows nothing else is an unidentified agent, never a person. */
const MARKER = 'its MCP connection';

type McpRequest = RequestHandlerExtra<ServerRequest, ServerNotification>;

interface Serving {
  workspace: Workspace;
  timeoutSeconds: number;
  /** Set for a remote caller. */
  bearer?: string;
  ending?: AbortSignal;
  /** Said with the first result. */
  opening: string[];
}

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** The server's own admin token says what is valid, and is never a caller's evidence. */
export function callerWorkspace(workspace: Workspace, given: Args, bearer?: string): Workspace {
  const adminToken = settingValue(text(given.adminToken));
  if (bearer === undefined) {
    const token = settingValue(text(given.token)) ?? workspace.evidence.token;
    return forCall(workspace, { token, adminToken, marker: MARKER, atTerminal: false });
  }
  // An empty token would fall through to `identity.unidentified`.
  const evidence = { token: bearer || '(none)', adminToken: adminToken ?? bearer, marker: MARKER };
  return { ...forCall(workspace), evidence };
}

function reporter(request: McpRequest): (message: string) => void {
  const progressToken = request._meta?.progressToken;
  let steps = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++steps, message };
    // The client may have left, and the work goes on.
    request.sendNotification({ method: 'notifications/progress', params }).catch(logIgnored);
  };
}

export async function callTool(
  serving: Serving,
  tool: Tool,
  given: Args,
  request: McpRequest,
): Promise<CallToolResult> {
  const { workspace: own, timeoutSeconds, bearer, ending } = serving;
  const deadline = Date.now() + timeoutSeconds * 1000;
  const stopper = new AbortController();
  const { signal } = stopper;
  if (request.signal.aborted) stopper.abort();
  request.signal.addEventListener('abort', () => stopper.abort());
  // What is known of the call so far. It may fail or time out at any step.
  const known: { workspace: Workspace; actor?: Actor; ignored?: string; isPeek?: boolean } = { workspace: own };

  async function attempt(): Promise<Outcome<object>> {
    const workspace = callerWorkspace(own, given, bearer);
    const actor = await whoIsActing(workspace);
    Object.assign(known, { actor, workspace });
    if (bearer !== undefined && tool.needsWorktree) {
      throw usage(`${tool.name} works on your own working tree`, 'use the command line there, or `comunicate mcp`');
    }
    const { args, ignored } = parseArguments(tool, given);
    const isPeek = tool.isPeek?.(args);
    Object.assign(known, { ignored, isPeek });
    if (actor.kind === 'invalid-token' && tool.credential === 'token') {
      const violations = [identityViolation(actor, tool.name, workspace.shell)];
      await audit(workspace, actor, { action: tool.name, violations });
      return refuse(...violations);
    }
    const isCancelled = (): boolean => signal.aborted;
    const options = { signal, isCancelled, isPeek, onProgress: reporter(request), maxBytes: PAGE_BYTES };
    const result = await tool.answer(args, { workspace, actor, deadline, ending, options });
    return isRefusal(result) ? result : { ...result, ok: true };
  }

  let timedOut = false;
  const ended = await new Promise<Outcome<object>>((resolve, reject) => {
    const timer = setTimeout(() => {
      timedOut = true;
      stopper.abort();
      const help = tool.effect === 'reads' ? 'try again' : 'it may still take effect, so check before you try again';
      reject(undecided(`${tool.name} timed out after ${counted(timeoutSeconds, 'second')}`, help));
    }, timeoutSeconds * 1000);
    attempt()
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  }).catch((error) => withArgumentName(error, (field) => tool.names[field]));

  const { actor, isPeek, ignored } = known;
  const hasFailed = ended instanceof Error;
  // A use case logs its own writes and refusals, with more detail. A store that has just timed out is not waited for.
  if (actor && (hasFailed || (ended.ok && !isAudited(known.workspace)))) {
    const logged = audit(own, actor, { action: tool.name, outcome: hasFailed ? 'failed' : 'allowed' });
    if (!timedOut) await logged;
  }
  // A cancelled call gets no reply, so it must not use up the one mention of a message.
  const mayAnnounce = actor?.kind === 'agent' && !isPeek && !signal.aborted;
  const mail = mayAnnounce ? await announceMail(own, actor.agent.id) : undefined;
  const { token, adminToken } = own.evidence;
  const wording = {
    shell: own.shell,
    secrets: [text(given.token), text(given.adminToken), token, adminToken, bearer],
    notice: [...serving.opening.splice(0), ignored, mail].filter(Boolean).join(' ') || undefined,
  };
  return hasFailed ? failureResult(ended, wording) : toolResult(tool.name, ended, wording);
}
