// What every command shares: `--json`, an example in its help, and one way to answer.

import type { Command } from 'commander';
import { fallBackTo, logIgnored } from '../../base/debug.js';
import { asFailure, usage, withArgumentName } from '../../base/failure.js';
import { checkLimit } from '../../base/limits.js';
import type { Outcome, Violation } from '../../base/refusal.js';
import { safe } from '../../base/text.js';
import { standingNotices } from '../../gates/notices.js';
import { callPersonIfDue, closeAfterTicks, tick } from '../../person/tick.js';
import { DEFAULT_POLICY, type Policy } from '../../policy/policy-rules.js';
import { withClaimValues } from '../../tasks/wording.js';
import {
  type Controls,
  type InputOf,
  loadInputs,
  type Operation,
  type ResultOf,
  type SiteOf,
} from '../../team/operation.js';
import { failureText, noticeText, refusalText } from '../../team/wording.js';
import { type CallContext, callContext, enterWorkspace, type Workspace } from '../../team/workspace.js';
import { perform } from '../perform.js';

export const EXIT = { done: 0, refused: 1, usage: 2, undecided: 3 } as const;

/** What else an operation's field may be called in a command. */
const ALIASES: Record<string, string[]> = {
  id: ['task', 'dismiss', 'accept', 'revoke'],
  agentId: ['agent'],
  agents: ['agent'],
  branches: ['branch'],
  label: ['github'],
  name: ['record'],
  paths: ['path'],
  threadId: ['thread'],
  dependencies: ['dependsOn'],
  domains: ['domain'],
  capabilities: ['capability'],
  includeRead: ['all'],
  pullRequest: ['pr'],
  refusedOnly: ['refused'],
  timeoutSeconds: ['wait'],
  waitSeconds: ['wait'],
};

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

type Lines = (string | false | null | undefined)[];

export interface Call<Options> {
  args: string[];
  options: Options & { json?: boolean };
  context(): CallContext;
  /** Opened on first use, and closed when the command ends. */
  workspace(): Promise<Workspace>;
  /** Runs an operation on what was typed, with `input` laid over it. By default it runs in the workspace. */
  perform<Op extends Operation>(
    operation: Op,
    input?: Partial<InputOf<Op>>,
    site?: SiteOf<Op>,
    controls?: Controls,
  ): Promise<ResultOf<Op>>;
  /** The store's time. */
  now(): Promise<number>;
}

export type OptionSpec = [flags: string, description: string, parse?: (value: string, previous: never) => unknown];

interface CommandSpec<Options> {
  /** The name and arguments, such as `claim <path...>`. */
  usage: string;
  summary: string;
  /** Without the program's name. */
  example: string;
  options?: OptionSpec[];
  /** Leaves out the lines on a changed config and halted reviews. */
  withoutNotices?: boolean;
  run(call: Call<Options>): Promise<Reply>;
}

/** For an option that may be given many times. */
export function repeated(value: string, previous: string[] = []): string[] {
  return [...previous, value];
}

/** The text as typed, or for `-` what is on stdin, without its final line break. */
export async function textArgument(typed: string): Promise<string> {
  if (typed !== '-') return typed;
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    checkLimit('textBytes', bytes.length - '\r\n'.length, 'the text on stdin');
  }
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes).replace(/\r?\n$/, '');
  } catch {
    throw usage('the text on stdin is not UTF-8');
  }
}

/** Aborts at the first Ctrl-C or request to end. A second one ends the process at once, as it would without this. */
export function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const names = ['SIGINT', 'SIGTERM'];
  const stop = (): void => {
    for (const name of names) process.off(name, stop);
    controller.abort();
  };
  for (const name of names) process.on(name, stop);
  return controller.signal;
}

export function onProgress(step: string): void {
  if (process.stderr.isTTY) console.error(`${safe(step)} …`);
}

export function refused(headline: string, violations: Violation[]): Reply {
  return { json: { violations }, complaint: refusalText(headline, violations), code: EXIT.refused };
}

/**
 * Answers with an outcome. By default its fields are the JSON, and its `notices` or `warnings` go to stderr. `action`
 * completes "cannot …", and `describe` may give only the text, or its lines, of which the absent ones are dropped.
 */
export function answer<T>(outcome: Outcome<T>, action: string, describe: (done: T) => Reply | string | Lines): Reply {
  if (!outcome.ok) return refused(`cannot ${action}`, outcome.violations);
  const { ok: _, ...json } = outcome;
  const { notices, warnings } = json as { notices?: string[]; warnings?: string[] };
  const reply = describe(outcome);
  const isText = typeof reply === 'string' || Array.isArray(reply);
  return {
    json,
    notices: notices ?? warnings,
    ...(isText ? { text: [reply].flat().filter(Boolean).join('\n') } : reply),
  };
}

export function failed(error: unknown, context?: CallContext): Reply {
  const failure = asFailure(error);
  const { kind, message, help } = failure;
  return {
    json: { error: { kind, message, help } },
    complaint: failureText(failure, context?.shell),
    code: EXIT[kind],
  };
}

export function print(reply: Reply, asJson: boolean, context?: CallContext): void {
  for (const notice of reply.notices ?? []) console.error(noticeText(notice, context?.shell));
  if (asJson && reply.json !== undefined) {
    // JSON leaves these controls as they are, and a terminal would obey them.
    const escaped = (character: string): string => `\\u00${character.charCodeAt(0).toString(16)}`;
    console.log(JSON.stringify(reply.json, null, 2).replace(/[\u007f-\u009f]/g, escaped));
  }
  if (!asJson && reply.text) console.log(reply.text);
  if (reply.complaint && (!asJson || (reply.code ?? 0) > EXIT.refused)) console.error(reply.complaint);
  process.exitCode = reply.code ?? EXIT.done;
}

/** The flag or `<positional>` that stands for an operation's field in this command, and what was typed for it. */
function typedFor(command: Command, field: string): { name?: string; value?: unknown } {
  const names = [field, ...(ALIASES[field] ?? [])];
  const flags = command.options.filter((option) => names.includes(option.attributeName()));
  const flag = flags.find((option) => option.attributeName() in command.opts()) ?? flags[0];
  if (flag) return { name: flag.long, value: command.getOptionValue(flag.attributeName()) };
  const positional = command.registeredArguments.find((one) => names.includes(one.name()));
  if (!positional) return {};
  return {
    name: `<${positional.name()}>`,
    value: command.processedArgs[command.registeredArguments.indexOf(positional)],
  };
}

async function typedInput(command: Command, operation: Operation): Promise<object> {
  const fields = operation.input ? Object.keys((await loadInputs()).inputSchema(operation).shape) : [];
  return Object.fromEntries(fields.map((field) => [field, typedFor(command, field).value]));
}

/** Help must print even where the policy cannot be read. */
function policyForHelp(): Policy {
  try {
    return callContext({ cwd: process.cwd(), env: process.env, door: 'cli' }).clone.policy().policy;
  } catch (error) {
    logIgnored(error);
    return DEFAULT_POLICY;
  }
}

async function execute<Options>(spec: CommandSpec<Options>, command: Command): Promise<void> {
  const { args } = command;
  const options = command.optsWithGlobals() as Call<Options>['options'];
  let context: CallContext | undefined;
  let workspace: Workspace | undefined;
  const terminal = { stdin: process.stdin.isTTY === true, stderr: process.stderr.isTTY === true };
  const open = async (): Promise<Workspace> => (workspace ??= await enterWorkspace(call.context()));
  const call: Call<Options> = {
    args,
    options,
    context: () => (context ??= callContext({ cwd: process.cwd(), env: process.env, door: 'cli', terminal })),
    async workspace() {
      if (!workspace) await tick(await open(), { callsPerson: false });
      return open();
    },
    async perform(operation, input, site, controls) {
      const given = { ...(await typedInput(command, operation)), ...input };
      return perform(operation, site ?? ((await open()) as never), given, { onProgress, ...controls });
    },
    // An operation has run by now, so nothing may keep its result from being shown.
    now: async () => (await open()).store.now().catch((error) => logIgnored(error) ?? Date.now()),
  };
  let reply: Reply;
  try {
    reply = await spec.run(call);
    // The command's work is done, so a notice that cannot be worked out must not turn it into a failure.
    const standing = workspace && !spec.withoutNotices ? await standingNotices(workspace).catch(fallBackTo([])) : [];
    reply.notices = [...standing, ...(reply.notices ?? [])];
  } catch (error) {
    reply = failed(
      withArgumentName(error, (argument) => typedFor(command, argument).name),
      context,
    );
  }
  print(reply, options.json === true, context);
  if (!workspace) return;
  await callPersonIfDue(workspace);
  await closeAfterTicks(workspace.store);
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

/** A command with subcommands. With none named, it runs `first`, if there is one. */
export function defineGroup<Options>(
  program: Command,
  { name, summary, example }: { name: string; summary: string; example: string },
  first?: CommandSpec<Options>,
): Command {
  const group = program.command(name).description(summary).addHelpText('after', `\nExample:\n  comunicate ${example}`);
  if (!first) return group;
  // Commander marks a default only as it is added, so this one is defined apart.
  const apart = group.createCommand().copyInheritedSettings(group);
  return group.addCommand(defineCommand(apart, first), { isDefault: true });
}
