// The event stream of `coderabbit review --agent`. Only a fresh and complete review is one: the stream has several
// endings that carry no findings and still mean "not reviewed".
import { z } from 'zod';
import { undecided } from '../../core/answers/failure.js';
import type { RawFinding } from '../../core/review/finding.js';
import { checked, filledLines, readJson } from './json.js';

const FORMAT = "CodeRabbit's event stream";
const NO_ACCESS = ['credentials_unavailable', 'callback_listener_unavailable', 'authentication_failed'];

const event = z.looseObject({ type: z.string() });
const finding = z.object({
  severity: z.string(),
  fileName: z.string().nullish(),
  codegenInstructions: z.string().nullish(),
  comment: z.string().nullish(),
});
const error = z.object({
  errorType: z.string().nullish(),
  message: z.string().nullish(),
  metadata: z.object({ waitTime: z.union([z.string(), z.number()]).nullish() }).nullish(),
});
const complete = z.object({
  status: z.string(),
  findings: z.int().nullish(),
  message: z.string().nullish(),
  outcome: z.string().nullish(),
  reused: z.boolean().nullish(),
  unreviewedFileCount: z.int().nullish(),
});

function toFinding({ severity, fileName, codegenInstructions, comment }: z.output<typeof finding>): RawFinding {
  const message = codegenInstructions || comment || 'no message';
  const line = Number(/\b(?:around|at) lines? (\d{1,9})/.exec(message)?.[1]) || undefined;
  return { level: severity, message, path: fileName ?? undefined, line, anyLine: true };
}

function errorText({ errorType, message, metadata }: z.output<typeof error>): string {
  if (errorType === 'rate_limit') return `it is rate limited${metadata?.waitTime ? ` for ${metadata.waitTime}` : ''}`;
  if (errorType === 'auth') return 'it is not signed in: a person must run `coderabbit auth login`';
  return `it failed: ${message ?? errorType ?? 'no reason given'}`;
}

function endingFault(ending: z.output<typeof complete>, received: number): string | undefined {
  if (ending.status !== 'review_completed') return `it reviewed nothing, and ended with \`${ending.status}\``;
  if (ending.reused || ending.message?.startsWith('No fresh detailed file review'))
    return 'it reused an earlier review';
  if (ending.unreviewedFileCount) return `it left ${ending.unreviewedFileCount} of the files unreviewed`;
  if (/fail|partial|incomplete|error/i.test(ending.outcome ?? '')) return `its outcome was \`${ending.outcome}\``;
  if ((ending.findings ?? 0) > received) return `it counted ${ending.findings} findings, and sent ${received}`;
  return undefined;
}

export function parseCoderabbit(text: string): RawFinding[] {
  // Tips in plain text may come between the events.
  const lines = filledLines(text).filter((line) => line.startsWith('{'));
  const events = lines.map((line) => readJson(event, line, FORMAT));
  for (const next of events) {
    if (next.type === 'error') throw undecided(errorText(checked(error, next, FORMAT)));
    if (next.type === 'action_required') throw undecided('it asks for consent to spend credits');
    const denied = NO_ACCESS.find((status) => status === next.status);
    if (denied) throw undecided(`it could not sign in (${denied}), as happens in a sandbox`);
  }
  const findings = events
    .filter(({ type }) => type === 'finding')
    .map((one) => toFinding(checked(finding, one, FORMAT)));
  const ending = events.findLast(({ type }) => type === 'complete');
  const fault = ending
    ? endingFault(checked(complete, ending, FORMAT), findings.length)
    : 'it ended before its review did';
  if (fault) throw undecided(fault);
  return findings;
}
