// One call of a tool: its arguments, its caller, its time limit, the audit log and the line on unread mail.

import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult, ServerNotification, ServerRequest } from '@modelcontextprotocol/sdk/types.js';
import { audit, isAudited } from '../app/audit.js';
import { announceMail } from '../app/mail/messages.js';
import { upkeep } from '../app/status/upkeep.js';
import { whoIsActing } from '../app/team/caller.js';
import { watchBase } from '../app/work/base-watch.js';
import type { Workspace } from '../app/workspace.js';
import { counted } from '../core/answers/duration.js';
import { undecided, usage, withArgumentName } from '../core/answers/failure.js';
import { type Outcome, refuse } from '../core/answers/violation.js';
import { type Actor, identityViolation } from '../core/team/identity.js';
import { callerWorkspace } from './identity.js';
import { failureResult, toolResult } from './results.js';
import { parseArguments } from './schema.js';
import type { Call, Tool } from './tool.js';

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

export interface Serving {
  workspace: Workspace;
  timeoutSeconds: number;
  /** Set for a remote caller. */
  bearer?: string;
  ending?: AbortSignal;
  /** Said with the first result. */
  opening: string[];
  /** The work that comes before a call. Calls that arrive meanwhile wait for it too, and so keep their order. */
  catchingUp?: Promise<void>;
  caughtUpAt?: number;
}

/** Calls this close together share one catching up. */
const BURST_MS = 10;

/** What is known of a call so far. It may fail or time out at any step. */
interface Progress {
  actor?: Actor;
  workspace?: Workspace;
  ignored?: string;
  isPeek?: boolean;
  timedOut?: boolean;
  /** Made only for a tool that asks for it: an `AbortController` costs as much as a quick call. */
  stopper?: AbortController;
}

const text = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function signalOf(progress: Progress, request: Request): AbortSignal {
  if (!progress.stopper) {
    const stopper = new AbortController();
    if (progress.timedOut || request.signal.aborted) stopper.abort();
    request.signal.addEventListener('abort', () => stopper.abort());
    progress.stopper = stopper;
  }
  return progress.stopper.signal;
}

function reporter(request: Request): Call['progress'] {
  const progressToken = request._meta?.progressToken;
  let steps = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++steps, message };
    // The client may have left, and the work goes on.
    request.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  };
}

async function perform(
  serving: Serving,
  tool: Tool,
  given: Record<string, unknown>,
  request: Request,
  progress: Progress,
): Promise<Outcome<object>> {
  const { workspace: own, timeoutSeconds, bearer, ending } = serving;
  const deadline = Date.now() + timeoutSeconds * 1000;
  const remote = bearer !== undefined;
  const workspace = callerWorkspace(own, { token: text(given.token), adminToken: text(given.adminToken) }, bearer);
  const actor = await whoIsActing(workspace);
  Object.assign(progress, { actor, workspace });
  if (remote && tool.needsWorktree) {
    throw usage(`${tool.name} works on your own working tree`, 'use the command line there, or `comunicate mcp`');
  }
  const { args, ignored } = parseArguments(tool, given);
  progress.ignored = ignored;
  progress.isPeek = tool.isPeek?.(args);
  if (actor.kind === 'invalid-token' && tool.access === 'agent') {
    const violations = [identityViolation(actor, tool.name, workspace.shell)];
    await audit(workspace, actor, { action: tool.name, violations });
    return refuse(...violations);
  }
  if (!progress.isPeek && performance.now() - (serving.caughtUpAt ?? -Infinity) > BURST_MS) {
    serving.catchingUp ??= watchBase(workspace)
      .then(() => upkeep(workspace))
      .finally(() => {
        Object.assign(serving, { catchingUp: undefined, caughtUpAt: performance.now() });
      });
    await serving.catchingUp;
  }
  if (progress.timedOut || request.signal.aborted) throw undecided('the call was cancelled before it began');
  return tool.run(args, {
    workspace,
    actor,
    deadline,
    ending,
    progress: reporter(request),
    get signal(): AbortSignal {
      return signalOf(progress, request);
    },
  });
}

export async function callTool(
  serving: Serving,
  tool: Tool,
  given: Record<string, unknown>,
  request: Request,
): Promise<CallToolResult> {
  const { workspace, timeoutSeconds, bearer } = serving;
  const progress: Progress = {};
  const ended = await new Promise<{ outcome: Outcome<object> } | { error: unknown }>((resolve) => {
    const timer = setTimeout(() => {
      progress.timedOut = true;
      progress.stopper?.abort();
      const help = tool.effect === 'reads' ? 'try again' : 'it may still take effect, so check before you try again';
      resolve({ error: undecided(`${tool.name} timed out after ${counted(timeoutSeconds, 'second')}`, help) });
    }, timeoutSeconds * 1000);
    const end: typeof resolve = (how) => {
      clearTimeout(timer);
      resolve(how);
    };
    perform(serving, tool, given, request, progress).then(
      (outcome) => end({ outcome }),
      (error) => end({ error: withArgumentName(error, (argument) => tool.names?.[argument]) }),
    );
  });

  const { actor, isPeek, ignored, timedOut } = progress;
  // A use case logs its own writes and refusals, with more detail. A store that has just timed out is not waited for.
  if (actor && ('error' in ended || (ended.outcome.ok && !isAudited(progress.workspace ?? workspace)))) {
    const logged = audit(workspace, actor, { action: tool.name, outcome: 'error' in ended ? 'failed' : 'allowed' });
    if (!timedOut) await logged;
  }
  // A cancelled call gets no reply, so it must not use up the one mention of a message.
  const mayAnnounce = actor?.kind === 'agent' && !isPeek && !timedOut && !request.signal.aborted;
  const mail = mayAnnounce ? await announceMail(workspace, actor.agent.id) : undefined;
  const { token, adminToken } = workspace.evidence;
  const wording = {
    shell: workspace.shell,
    secrets: [text(given.token), text(given.adminToken), token, adminToken, bearer],
    notice: [...serving.opening.splice(0), ignored, mail].filter(Boolean).join(' ') || undefined,
  };
  return 'error' in ended ? failureResult(ended.error, wording) : toolResult(tool.name, ended.outcome, wording);
}
