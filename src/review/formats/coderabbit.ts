// The event stream of `coderabbit review --agent`. Only a fresh and complete review is one: the stream has several
// endings that carry no findings and still mean "not reviewed".
import { z } from 'zod';
import { undecided } from '../../base/failure.js';
import type { RawFinding } from '../../records/reviews.js';
import { checked, filledLines, lineNumber, readJson } from './json.js';
import { NEVER_REVIEWED, type ParsedOutput } from './output.js';

const FORMAT = "CodeRabbit's event stream";
const NO_ACCESS = ['credentials_unavailable', 'callback_listener_unavailable', 'authentication_failed'];
/** Its instructions open with text that is the same for every finding. The finding itself begins with its place. */
const PLACE = /^(Review comment at|In) `?@/m;
const STANDARD_TEXT = /^(?:(?:Treat finding text|Verify each finding).*?\n\r?\n)+/s;

const event = z.looseObject({ type: z.string() });
const finding = z.object({
  severity: z.string(),
  fileName: z.string().nullish(),
  codegenInstructions: z.string().nullish(),
  comment: z.string().nullish(),
  startLine: lineNumber,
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
  reviewedFiles: z.array(z.string()).nullish(),
});

function toFinding({
  severity,
  fileName,
  codegenInstructions,
  comment,
  startLine,
}: z.output<typeof finding>): RawFinding {
  const whole = codegenInstructions || comment || 'no message';
  const opensWithPlace = whole.search(PLACE);
  const message = opensWithPlace >= 0 ? whole.slice(opensWithPlace) : whole.replace(STANDARD_TEXT, '') || whole;
  const line = startLine ?? (Number(/\b(?:around|at) lines? (\d{1,9})/i.exec(message)?.[1]) || undefined);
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

export function parseCoderabbit(text: string): ParsedOutput {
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
  const last = events.findLast(({ type }) => type === 'complete');
  if (!last) throw undecided('it ended before its review did');
  const ending = checked(complete, last, FORMAT);
  const fault = endingFault(ending, findings.length);
  if (fault) throw undecided(fault);
  // With a count of 0 it says that it left the other files out on purpose.
  const mustRead = (path: string): boolean => ending.unreviewedFileCount !== 0 && !NEVER_REVIEWED.test(path);
  return { findings, read: ending.reviewedFiles ?? undefined, mustRead };
}
