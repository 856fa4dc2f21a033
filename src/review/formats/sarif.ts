// Reads SARIF, as Biome, Ruff and semgrep write it.
import { unescape as percentDecode } from 'node:querystring';
import { z } from 'zod';
import { undecided } from '../../base/failure.js';
import type { RawFinding } from '../../records/reviews.js';
import { lineNumber, readJson } from './json.js';
import { excerpt, type ParsedOutput } from './output.js';

/** The rules under which Biome and Ruff report a file that they could not read or parse. */
export const UNREADABLE_RULES = ['parse', 'internalError/io', 'invalid-syntax', 'E902', 'E999'];
const NO_FAULT = ['pass', 'notApplicable'];
/** semgrep gives these the level `warning` in some releases, though it has then skipped a file. */
const GAVE_UP = /^(timeout|out of memory|stack overflow)/i;
const MOST_NESTED_BASES = 10;

const text = z.string().nullish();
const index = z.int().nullish();
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).nullish();

const artifact = z.object({ uri: text, uriBaseId: text, index });
const message = z.object({ text, id: text });
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: text }).nullish() });
const component = z.object({ name: text, rules: listOf(rule) });
const physicalLocation = z.object({
  artifactLocation: artifact.nullish(),
  region: z.object({ startLine: lineNumber, endLine: lineNumber }).nullish(),
});
const result = z.object({
  ruleId: text,
  ruleIndex: index,
  rule: z.object({ id: text, index, toolComponent: z.object({ name: text, index }).nullish() }).nullish(),
  kind: text,
  level: text,
  message,
  locations: listOf(z.object({ physicalLocation: physicalLocation.nullish() })),
  suppressions: listOf(z.object({ status: text })),
});
const notifications = listOf(
  z.object({ level: text, message: message.nullish(), descriptor: z.object({ id: text }).nullish() }),
);
const invocation = z.object({
  executionSuccessful: z.boolean().nullish(),
  toolExecutionNotifications: notifications,
  toolConfigurationNotifications: notifications,
});
const run = z.object({
  tool: z.object({ driver: component.nullish(), extensions: listOf(component) }).nullish(),
  invocations: listOf(invocation),
  originalUriBaseIds: z.record(z.string(), artifact).nullish(),
  artifacts: listOf(z.object({ location: artifact.nullish() })),
  // A run without this list scanned nothing.
  results: z.array(result),
});
const log = z.object({ runs: z.array(run).min(1) });

type SarifRun = z.output<typeof run>;
type Result = z.output<typeof result>;
type Artifact = z.output<typeof artifact>;

function checkInvocation(one: z.output<typeof invocation>): void {
  const notices = [...(one.toolExecutionNotifications ?? []), ...(one.toolConfigurationNotifications ?? [])];
  const fault = notices.find(({ level, descriptor }) => level === 'error' || GAVE_UP.test(descriptor?.id ?? ''));
  if (!fault && one.executionSuccessful !== false) return;
  const said = excerpt(fault?.message?.text ?? fault?.descriptor?.id ?? '');
  throw undecided(`it reports that its own run failed${said && `: ${said}`}`);
}

/** Ruff writes `file:///repo/a%20b.py`, Biome `/repo/a b.js`, and semgrep `a%20b.py` under a base that it names. */
function pathOf(
  location: Artifact | null | undefined,
  { artifacts, originalUriBaseIds }: SarifRun,
): string | undefined {
  let { uri, uriBaseId } = (location?.uri ? location : artifacts?.[location?.index ?? -1]?.location) ?? {};
  if (!uri) return undefined;
  if (/^(\/|[a-z]:[\\/])/i.test(uri)) return uri;
  for (let depth = 0; uriBaseId && !/^(file:|\/)/i.test(uri) && depth < MOST_NESTED_BASES; depth++) {
    const base: Artifact | undefined = originalUriBaseIds?.[uriBaseId];
    if (base?.uri) uri = `${base.uri.replace(/\/$/, '')}/${uri}`;
    uriBaseId = base?.uriBaseId;
  }
  return percentDecode(uri.replace(/^file:(\/\/(localhost)?)?(\/(?=[a-z](:|%3A)))?/i, ''));
}

/** Gives a function that finds a result's rule, which the tool or one of its extensions describes. */
function ruleFinder({ tool }: SarifRun): (found: Result) => z.output<typeof rule> | undefined {
  const components = [...(tool?.extensions ?? []), tool?.driver];
  const byId = new Map(components.flatMap((one) => one?.rules ?? []).map((described) => [described.id, described]));
  return ({ ruleId, ruleIndex, rule: reference }) => {
    const named = reference?.toolComponent;
    const owner =
      named && (tool?.extensions?.[named.index ?? -1] ?? components.find((one) => one?.name === named.name));
    const atIndex = (owner ?? tool?.driver)?.rules?.[reference?.index ?? ruleIndex ?? -1];
    return (owner && atIndex) ?? byId.get(ruleId ?? reference?.id ?? '') ?? atIndex;
  };
}

function findingsOf(run: SarifRun): RawFinding[] {
  run.invocations?.forEach(checkInvocation);
  const ruleOf = ruleFinder(run);
  return run.results
    .filter(({ kind }) => !NO_FAULT.includes(kind ?? ''))
    .filter(({ suppressions }) => !suppressions?.some(({ status }) => (status ?? 'accepted') === 'accepted'))
    .map((found) => {
      const described = ruleOf(found);
      const id = found.ruleId ?? found.rule?.id ?? described?.id;
      const { artifactLocation, region } = found.locations?.[0]?.physicalLocation ?? {};
      return {
        level: found.level ?? described?.defaultConfiguration?.level ?? 'warning',
        message: found.message.text ?? found.message.id ?? id ?? 'no message',
        rule: id,
        path: pathOf(artifactLocation, run),
        line: region?.startLine,
        endLine: region?.endLine,
        anyLine: UNREADABLE_RULES.includes(id ?? '') || undefined,
      };
    });
}

export function parseSarif(output: string): ParsedOutput {
  return { findings: readJson(log, output, 'SARIF').runs.flatMap(findingsOf) };
}
