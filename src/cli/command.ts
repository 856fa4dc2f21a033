// What every command shares: `--json`, an example in its help, and one way to answer.

import { type Command, InvalidArgumentError } from 'commander';
import { standingNotices } from '../app/status/notices.js';
import { upkeep } from '../app/status/upkeep.js';
import { watchBase } from '../app/work/base-watch.js';
import { beginVisit, enterWorkspace, type Visit, type Workspace } from '../app/workspace.js';
import { asFailure, withArgumentName } from '../core/answers/failure.js';
import type { Outcome, Violation } from '../core/answers/violation.js';
import { DEFAULT_POLICY } from '../core/policy/compile.js';
import type { Policy } from '../core/policy/policy.js';
import { failureText, noticeText, refusalText } from '../text/refusal.js';
import { withClaimValues } from '../text/teamwork.js';
import { safe } from '../text/terminal.js';

export const EXIT = { done: 0, refused: 1, usage: 2, undecided: 3 } as const;

export interface Reply {
  /** The one document that `--json` prints. A command that has written its own output leaves it out. */
  json?: unknown;
  /** For stdout, already escaped. */
  text?: string;
  /** For stderr, already escaped. Left out with `--json`, where the document says it. */
  complaint?: string;
  /** Single lines for stderr, as plain text. */
  notices?: string[];
  code?: number;
}

export interface Call<Options> {
  args: string[];
  options: Options & { json?: boolean };
  visit(): Visit;
  /** Opened on first use, and closed when the command ends. */
  workspace(): Promise<Workspace>;
}

export interface CommandSpec<Options> {
  /** The name and arguments, such as `claim <path...>`. */
  usage: string;
  summary: string;
  /** Without the program's name. */
  example: string;
  options?: [flags: string, description: string, parse?: (value: string, previous: never) => unknown][];
  /** Leaves out the lines on a changed config and halted reviews. */
  withoutNotices?: boolean;
  run(call: Call<Options>): Promise<Reply>;
}

/** For an option that may be given many times. */
export function repeated(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

export function positiveNumber(value: string): number {
  if (!/^\s*\d*\.?\d+\s*$/.test(value) || Number(value) <= 0) throw new InvalidArgumentError('Give a number above 0.');
  return Number(value);
}

export function onProgress(step: string): void {
  if (process.stderr.isTTY) console.error(`${safe(step)} …`);
}

export function refused(headline: string, violations: Violation[]): Reply {
  return { json: { violations }, complaint: refusalText(headline, violations), code: EXIT.refused };
}

/** Answers with an outcome. By default its fields are the JSON. `action` completes "cannot …". */
export function answer<T>(outcome: Outcome<T>, action: string, describe: (done: T) => Reply): Reply {
  if (!outcome.ok) return refused(`cannot ${action}`, outcome.violations);
  const { ok: _, ...json } = outcome;
  return { json, ...describe(outcome) };
}

export function failed(error: unknown, visit?: Visit): Reply {
  const failure = asFailure(error);
  const { kind, message, help } = failure;
  return { json: { error: { kind, message, help } }, complaint: failureText(failure, visit?.shell), code: EXIT[kind] };
}

export function print(reply: Reply, asJson: boolean, visit?: Visit): void {
  for (const notice of reply.notices ?? []) console.error(noticeText(notice, visit?.shell));
  if (asJson && reply.json !== undefined) {
    // JSON leaves these controls as they are, and a terminal would obey them.
    const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
    console.log(JSON.stringify(reply.json, null, 2).replace(/[\u007f-\u009f]/g, escaped));
  }
  if (!asJson && reply.text) console.log(reply.text);
  if (reply.complaint && (!asJson || (reply.code ?? 0) > EXIT.refused)) console.error(reply.complaint);
  process.exitCode = reply.code ?? EXIT.done;
}

/** What else a library parameter may be called in a command. */
const ALIASES: Record<string, string[]> = {
  id: ['task', 'dismiss', 'agent'],
  agentId: ['agent'],
  agents: ['agent'],
  name: ['record'],
  paths: ['path'],
  threadId: ['thread'],
  dependencies: ['dependsOn'],
  domains: ['domain'],
  capabilities: ['capability'],
};

/** The flag or `<positional>` that stands for a library parameter in this command. */
function typedName(command: Command, argument: string): string | undefined {
  const names = [argument, ...(ALIASES[argument] ?? [])];
  const flag = command.options.find((option) => names.includes(option.attributeName()))?.long;
  const positional = command.registeredArguments.find((one) => names.includes(one.name()));
  return flag ?? (positional && `<${positional.name()}>`);
}

/** Help must print even where the policy cannot be read. */
function policyForHelp(): Policy {
  try {
    return beginVisit({ cwd: process.cwd(), env: process.env, door: 'cli' }).clone.policy().policy;
  } catch {
    return DEFAULT_POLICY;
  }
}

async function execute<Options>(spec: CommandSpec<Options>, command: Command): Promise<void> {
  const { args } = command;
  const options = command.optsWithGlobals() as Call<Options>['options'];
  let visit: Visit | undefined;
  let workspace: Workspace | undefined;
  const terminal = { stdin: process.stdin.isTTY === true, stderr: process.stderr.isTTY === true };
  const call: Call<Options> = {
    args,
    options,
    visit: () => (visit ??= beginVisit({ cwd: process.cwd(), env: process.env, door: 'cli', terminal })),
    async workspace() {
      if (workspace) return workspace;
      workspace = await enterWorkspace(call.visit());
      await watchBase(workspace);
      await upkeep(workspace);
      return workspace;
    },
  };
  let reply: Reply;
  try {
    reply = await spec.run(call);
    // The command's work is done, so a notice that cannot be worked out must not turn it into a failure.
    const standing = workspace && !spec.withoutNotices ? await standingNotices(workspace).catch(() => []) : [];
    reply.notices = [...standing, ...(reply.notices ?? [])];
  } catch (error) {
    reply = failed(
      withArgumentName(error, (argument) => typedName(command, argument)),
      visit,
    );
  }
  print(reply, options.json === true, visit);
  await workspace?.store.close();
}

/** Every command's file is loaded at each start, so `run` reaches what is heavy through `import()`. */
export function defineCommand<Options = object>(parent: Command, spec: CommandSpec<Options>): Command {
  const command = parent.command(spec.usage).description(spec.summary);
  for (const [flags, description, parse] of spec.options ?? []) {
    if (parse) command.option(flags, description, parse as (value: string) => unknown);
    else command.option(flags, description);
  }
  return command
    .configureHelp({
      optionDescription: ({ description }) =>
        description.includes('{claims.') ? withClaimValues(description, policyForHelp()) : description,
    })
    .option('--json', 'print one JSON document')
    .addHelpText('after', `\nExample:\n  comunicate ${spec.example}`)
    .action(() => execute(spec, command));
}
