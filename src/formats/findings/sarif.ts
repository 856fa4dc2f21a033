import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { undecided } from '../../core/answers/failure.js';
import type { RawFinding } from '../../core/review/finding.js';
import { lineNumber, readJson } from './json.js';

/** The rules under which Biome and Ruff report a file that they could not parse. */
const SYNTAX_RULES = ['parse', 'invalid-syntax'];
const NO_FAULT = ['pass', 'notApplicable'];

const artifact = z.object({ uri: z.string().nullish(), index: z.int().nullish() }).nullish();
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().nullish() }).nullish() });
const physicalLocation = z.object({
  artifactLocation: artifact,
  region: z.object({ startLine: lineNumber, endLine: lineNumber }).nullish(),
});
const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.int().nullish(),
  kind: z.string().nullish(),
  level: z.string().nullish(),
  message: z.object({ text: z.string().nullish(), id: z.string().nullish() }),
  locations: z.array(z.object({ physicalLocation: physicalLocation.nullish() })).nullish(),
  suppressions: z.array(z.object({ status: z.string().nullish() })).nullish(),
});
const run = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(rule).nullish() }).nullish() }).nullish(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().nullish() })).nullish(),
  artifacts: z.array(z.object({ location: artifact })).nullish(),
  // A run without this list scanned nothing.
  results: z.array(result),
});
const log = z.object({ runs: z.array(run).min(1) });

/** Ruff writes `file:///repo/a%20b.py`, Biome `/repo/a b.js`, and semgrep `a%20b.py`. */
function pathOf(uri: string): string {
  if (/^(\/|[a-z]:[\\/])/i.test(uri)) return uri;
  return percentDecode(uri.replace(/^file:(\/\/(localhost)?)?(\/(?=[a-z](:|%3A)))?/i, ''));
}

function findingsOf({ tool, invocations, artifacts, results }: z.output<typeof run>): RawFinding[] {
  if (invocations?.some(({ executionSuccessful }) => executionSuccessful === false)) {
    throw undecided('it reports that its own run failed');
  }
  const rules = tool?.driver?.rules ?? [];
  const rulesById = new Map(rules.map((described) => [described.id, described]));
  return results
    .filter(({ kind }) => !NO_FAULT.includes(kind ?? ''))
    .filter(({ suppressions }) => !suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted'))
    .map(({ ruleId, ruleIndex, level, message, locations }) => {
      const described = rulesById.get(ruleId ?? '') ?? rules[ruleIndex ?? -1];
      const id = ruleId ?? described?.id;
      const { artifactLocation, region } = locations?.[0]?.physicalLocation ?? {};
      const uri = artifactLocation?.uri ?? artifacts?.[artifactLocation?.index ?? -1]?.location?.uri;
      return {
        level: level ?? described?.defaultConfiguration?.level ?? 'warning',
        message: message.text ?? message.id ?? id ?? 'no message',
        rule: id,
        path: uri ? pathOf(uri) : undefined,
        line: region?.startLine,
        endLine: region?.endLine,
        anyLine: SYNTAX_RULES.includes(id ?? '') || undefined,
      };
    });
}

export function parseSarif(text: string): RawFinding[] {
  return readJson(log, text, 'SARIF').runs.flatMap(findingsOf);
}
