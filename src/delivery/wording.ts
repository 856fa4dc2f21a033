// The report of `land`, in words.
import kleur from 'kleur';
import type { CallerShell } from '../base/refusal.js';
import { safeBlock, withProgram } from '../base/terminal.js';
import { counted, safe } from '../base/text.js';
import type { Handoff } from '../records/handoffs.js';
import type { LandReport } from './landing.js';

function evidence({ output = [], log }: { output?: string[]; log?: string }): string[] {
  return [
    ...output.map((line) => safeBlock(line, '  | ').trimEnd()),
    ...(log ? [`  the whole log: ${safe(log)}`] : []),
  ];
}

const address = (pullRequest?: string): string => (pullRequest ? ` ${pullRequest}` : '');

export function landText(report: LandReport, shell: CallerShell): string {
  const { base, landed, returned, held, waiting, stopped, checks, runs, flakes, rehearsed, dryRun } = report;
  const line = (text: string): string => safe(withProgram(text, shell));
  const passed = `${checks.map((name) => `\`${name}\``).join(', ')} passed, in ${counted(runs, 'run')} of the checks.`;
  const lines = [
    ...landed.map(({ branch, commit, pullRequest }) =>
      line(
        `${dryRun ? 'Would land' : 'Landed'} \`${branch}\` at ${commit.slice(0, 12)} in ${base}.${address(pullRequest)}`,
      ),
    ),
    ...(rehearsed && !stopped ? [line(`Nothing is ready to land, so ${base} itself was tried.`)] : []),
    ...((landed.length > 0 || (rehearsed && !stopped)) && checks.length > 0 && runs > 0
      ? [kleur.dim(line(passed))]
      : []),
    ...flakes.flatMap((one) => [
      kleur.yellow(line(`Flaky: ${one.summary}, and then passed on the same tree.`)),
      ...evidence(one),
    ]),
    ...held.map(({ branch, taskId, summary, pullRequest }) =>
      kleur.yellow(
        line(
          `${dryRun ? 'Would hold' : 'Held'} \`${branch}\`: it ${summary}. A person may run \`comunicate approve ${taskId}\`.${address(pullRequest)}`,
        ),
      ),
    ),
    ...returned.flatMap((one) => [
      `${kleur.red(line(`${dryRun ? 'Would return' : 'Returned'} \`${one.branch}\` to ${one.agentId ?? 'its author'}: it ${one.summary}`))} ${kleur.dim(`[${one.reason}]`)}`,
      ...evidence(one),
    ]),
    ...(stopped
      ? [kleur.red(line(`Nothing can land in ${base}, and nobody is blamed: ${stopped.summary}`)), ...evidence(stopped)]
      : []),
    ...waiting.map(({ branch, why, pullRequest }) => line(`\`${branch}\` waits: ${why}.${address(pullRequest)}`)),
  ];
  return lines.join('\n') || 'No handoff is waiting.';
}

export function handoffText({ branch, commit, taskId, stage }: Handoff): string {
  const what = `\`${safe(branch)}\` at ${commit.slice(0, 12)}`;
  return stage === 'shipped' ? `${what} is shipped already.` : `Handed off ${what}, as task ${safe(taskId)}.`;
}

export function shippedText(
  { branch, commit, pushedTo = '', pullRequest, stage }: Handoff,
  did: string[],
  requests: LandReport | undefined,
  shell: CallerShell,
): string {
  if (requests && requests.landed.length + requests.returned.length + requests.waiting.length > 0)
    return landText(requests, shell);
  const what = `\`${safe(branch)}\` at ${commit.slice(0, 12)}`;
  const first =
    did.length > 0
      ? `Shipped ${what} to ${safe(pushedTo)}.`
      : `${what} ${stage === 'shipped' ? 'is shipped' : 'has landed'} already.`;
  return pullRequest ? `${first}\nPull request: ${safe(pullRequest)}` : first;
}
