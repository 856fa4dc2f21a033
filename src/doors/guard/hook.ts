// Answers a client's hook: judges a tool call, or tells the agent what is new.
import { asFailure } from '../../base/failure.js';
import { safe } from '../../base/text.js';
import { guardToolCall, type ToolVerdict } from '../../clients/guard.js';
import { withSettingRead } from '../../clients/hooks-on.js';
import { type HookPayload, parsePayload } from '../../clients/payload.js';
import { guardContext } from '../../clients/placement.js';
import { hasHooks } from '../../hooks/scripts.js';
import type { Client, HookAnswer } from '../../policy/clients/client.js';
import { actorText, failureText, noticeText, refusalText } from '../../team/wording.js';
import { type CallContext, within } from '../../team/workspace.js';
import { converse, reasonToWake } from './conversation.js';

/** Claude Code cuts context off at 10,000 characters. */
const MAX_CONTEXT = 9500;

function verdictAnswer(
  { actor, violations, warnings, advice = [] }: ToolVerdict,
  tool: string,
  { shell }: CallContext,
): HookAnswer {
  if (violations.length > 0) {
    const text = refusalText(`${actorText(actor)} cannot make this \`${tool}\` call`, violations);
    // A remedy that repeats the agent's own command runs only with its line breaks.
    const repeats = violations.filter(({ rule, remedy }) => rule === 'hook-bypass' && remedy !== safe(remedy));
    return { deny: repeats.reduce((whole, { remedy }) => whole.replace(safe(remedy), () => remedy), text) };
  }
  const warned = warnings.length > 0 ? [refusalText('this call goes ahead', warnings, { warning: true })] : [];
  return { context: [...warned, ...advice.map((line) => noticeText(line, shell))].join('\n') };
}

async function decide(client: Client, payload: HookPayload, call: CallContext): Promise<HookAnswer> {
  const { moment, tool, folders, sender } = payload;
  if (tool) {
    const toolCall = client.turnsGitHooksOff ? withSettingRead(call.repository, tool) : tool;
    return verdictAnswer(
      await within(call, (workspace) => guardToolCall(workspace, client, toolCall, folders[0])),
      tool.name,
      call,
    );
  }
  // A client that also runs another's hooks is told once, by its own.
  if (sender !== client && hasHooks(call.repository.root, sender)) return {};
  // These moments stop nothing, and a failure here would only hide a tool's result. The next tool call is blocked.
  return within(call, (workspace) => converse(workspace, payload)).catch((error) =>
    moment === 'stop' ? {} : { context: failureText(asFailure(error), call.shell) },
  );
}

export function printed(document: object | undefined): string {
  return document ? `${JSON.stringify(document)}\n` : '';
}

/** What to print in answer to a client's payload. */
export async function answerHook(client: Client, input: string): Promise<string> {
  const payload = parsePayload(input, client, process.env);
  const { event, moment, sender } = payload;
  const call = moment && guardContext(client, payload, process.cwd(), process.env);
  const { deny, context } = call ? await decide(client, payload, call) : ({} as HookAnswer);
  const answer = { deny, context: context?.slice(0, MAX_CONTEXT) || undefined };
  return printed((moment === 'before-tool' ? client : sender).answer(answer, event, moment));
}

/** For the hook that waits beside an idle client: what should wake it, if anything. */
export async function answerWaker(client: Client, input: string): Promise<string | undefined> {
  const payload = parsePayload(input, client, process.env);
  const idle = payload.sender.idleProcess?.(process.env, payload.session);
  const call = idle && !payload.isSubagent && guardContext(client, payload, process.cwd(), process.env);
  return call ? within(call, (workspace) => reasonToWake(workspace, idle)) : undefined;
}
