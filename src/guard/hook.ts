import { guardToolCall, guardVisit, type ToolVerdict } from '../app/clients/guard.js';
import { type Visit, within } from '../app/workspace.js';
import { asFailure } from '../core/answers/failure.js';
import type { Answer, Client } from '../core/clients/client.js';
import { type HookPayload, parsePayload } from '../formats/clients/payload.js';
import { actorText, failureText, noticeText, refusalText } from '../text/refusal.js';
import { safe } from '../text/terminal.js';
import { conversationStart, newMail } from './conversation.js';

/** Claude Code cuts context off at 10,000 characters. */
const MAX_CONTEXT = 9500;

function verdictAnswer(
  { actor, violations, warnings, advice = [] }: ToolVerdict,
  tool: string,
  { shell }: Visit,
): Answer {
  if (violations.length > 0) {
    const text = refusalText(`${actorText(actor)} cannot make this \`${tool}\` call`, violations);
    // A remedy that repeats the agent's own command runs only with its line breaks.
    const repeats = violations.filter(({ rule, remedy }) => rule === 'hook-bypass' && remedy !== safe(remedy));
    return { deny: repeats.reduce((whole, { remedy }) => whole.replace(safe(remedy), () => remedy), text) };
  }
  const warned = warnings.length > 0 ? [refusalText('this call goes ahead', warnings, { warning: true })] : [];
  return { context: [...warned, ...advice.map((line) => noticeText(line, shell))].join('\n') };
}

async function decide(client: Client, { moment, tool, folders }: HookPayload, visit: Visit): Promise<Answer> {
  if (tool)
    return verdictAnswer(
      await within(visit, (workspace) => guardToolCall(workspace, client, tool, folders[0])),
      tool.name,
      visit,
    );
  // These moments stop nothing, and a failure here would only hide a tool's result. The next tool call is blocked.
  const told = within(visit, moment === 'start' ? conversationStart : newMail);
  return { context: await told.catch((error) => failureText(asFailure(error), visit.shell)) };
}

/** What to print in answer to a client's payload. */
export async function answerHook(client: Client, input: string): Promise<string> {
  const payload = parsePayload(input);
  const { event, moment, sender = client } = payload;
  const visit = moment && guardVisit(client, payload, process.cwd(), process.env);
  const { deny, context } = visit ? await decide(client, payload, visit) : ({} as Answer);
  const answer = { deny, context: context?.slice(0, MAX_CONTEXT) || undefined };
  const document = (moment === 'before-tool' ? client : sender).answer(answer, event, moment);
  return document ? `${JSON.stringify(document)}\n` : '';
}
