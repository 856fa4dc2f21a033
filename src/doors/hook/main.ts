// The door for git hooks: `hook <event> <git dir> <pending receipt, or the remote>`. Only hooks/guard.sh starts it.

import { fstatSync, readFileSync, realpathSync } from 'node:fs';
import { asFailure, undecided } from '../../base/failure.js';
import { chooseColour } from '../../base/terminal.js';
import { counted } from '../../base/text.js';
import type { Staged } from '../../commits/own-change.js';
import { writePendingReceipt } from '../../commits/receipts.js';
import type { PushedRef, Verdict } from '../../commits/verdict.js';
import { guardCommit } from '../../gates/commit.js';
import { guardPush } from '../../gates/push.js';
import { whereCommitted } from '../../git/in-progress.js';
import { withSlashes } from '../../git/program.js';
import { repositoryAt } from '../../git/repository.js';
import { splitLines, splitNul } from '../../git/run.js';
import { lastingEnvironment } from '../../git/worktrees.js';
import { callPerson } from '../../person/tick.js';
import { actorName, isPerson } from '../../team/identity-rules.js';
import { actorText, failureText, noticeText, refusalText } from '../../team/wording.js';
import { type CallContext, callContext, type Workspace, within } from '../../team/workspace.js';

/** What hooks/guard.sh sends first, a line each: core.ignorecase; HEAD and its tree, or `none`; the index's tree. */
const HEADER = /^(true|false)\n(?:none|([0-9a-f]+)\n([0-9a-f]+))\n([0-9a-f]+)\n/;

/** Not 1, which the shell could not tell from a crash. */
const REFUSED = 65;

const [event, gitDir = '.git', argument = ''] = process.argv.slice(3);
// Asking `process.stderr` sets up a stream, which a pass never needs.
const isTerminal = fstatSync(2).isCharacterDevice() && process.stderr.isTTY === true;

let hasSpoken = false;

/** After the header comes each path with a NUL, and then `/end`, which no path can be. */
function parseCommitFacts(input: string): { ignoreCase: boolean; staged: Staged } {
  const [header = '', ignoreCase, head, headTree, tree] = HEADER.exec(input) ?? [];
  const paths = splitNul(input.slice(header.length));
  if (!tree || paths.pop() !== '/end') throw undecided('git could not tell what is staged');
  return { ignoreCase: ignoreCase === 'true', staged: { head, headTree, tree, paths } };
}

/** Git sends `<local ref> <new id> <remote ref> <old id>`. The local ref may hold spaces; zeros mean none. */
function parsePushedRefs(input: string): PushedRef[] {
  const present = (id: string): string | undefined => (/^0+$/.test(id) ? undefined : id);
  return splitLines(input).map((line) => {
    const [, to, ref, from] = / ([0-9a-f]{40,64}) ([^ ]+) ([0-9a-f]{40,64})\r?$/.exec(line) ?? [];
    if (!to || !ref || !from) throw undecided('git sent the pre-push hook a line that names no ref');
    return { ref, to: present(to), from: present(from) };
  });
}

function say(text: string): void {
  hasSpoken = true;
  console.error(text);
}

function contextOf(ignoreCase?: boolean): CallContext {
  const [cwd, env] = [realpathSync.native('.'), process.env];
  const repository = repositoryAt({ root: cwd, env }, realpathSync.native(gitDir), ignoreCase);
  const context = callContext({ cwd, env, door: 'hook', terminal: { stdin: false, stderr: isTerminal }, repository });
  if (!env.GIT_PREFIX) return context;
  // Git was called in a subfolder, or with `-C` from anywhere, and a remedy must run in both cases.
  return { ...context, shell: Object.assign(context.shell, { root: withSlashes(cwd) }) };
}

function report(
  { actor, allowed, violations, notices }: Verdict,
  { shell }: CallContext,
  verb: string,
  noun: string,
): boolean {
  for (const notice of notices) say(noticeText(notice, shell));
  if (violations.length === 0) return true;
  const count = new Set(violations.flatMap((violation) => violation.path ?? [])).size;
  const headline = allowed
    ? `this ${verb} goes ahead, but an agent's would not`
    : `${actorText(actor)} cannot ${verb}${count > 0 ? ` ${counted(count, noun)}` : ''}`;
  say(refusalText(headline, violations, { warning: allowed }));
  return allowed;
}

/** "Could not decide" refuses an agent, and only warns a person. */
function reportFailure(error: unknown, context: CallContext): boolean {
  say(failureText(asFailure(error), context.shell));
  const passes = isPerson(context.evidence);
  if (passes) say('  you are not an agent, so git goes on');
  return passes;
}

/** A refusal may have halted a review, or asked for an approval. */
function decide<Found extends Verdict>(
  context: CallContext,
  gate: (workspace: Workspace) => Promise<Found>,
): Promise<Found> {
  return within(context, async (workspace) => {
    const verdict = await gate(workspace);
    if (verdict.violations.length > 0) await callPerson(workspace);
    return verdict;
  });
}

async function commit(input: string): Promise<boolean> {
  const { ignoreCase, staged } = parseCommitFacts(input);
  const context = contextOf(ignoreCase);
  const options = { canRestage: event === 'pre-commit' };
  let pending = { ...staged, actor: actorName({ kind: 'person' }) };
  try {
    const verdict = await decide(context, (workspace) => guardCommit(workspace, staged, options));
    if (!report(verdict, context, 'commit', 'file')) return false;
    pending = { ...staged, tree: verdict.tree, actor: actorName(verdict.actor) };
  } catch (error) {
    if (!reportFailure(error, context)) return false;
  }
  writePendingReceipt(context.repository, argument, { ...pending, ...whereCommitted(context.repository) });
  return true;
}

async function push(input: string): Promise<boolean> {
  const context = contextOf();
  const verdict = await decide(context, (workspace) => guardPush(workspace, argument, parsePushedRefs(input)));
  return report(verdict, context, 'push', 'ref');
}

/** Not a hook of git's: guard.sh asks for it after one, beside lefthook. */
async function lefthook(): Promise<boolean> {
  (await import('../../hooks/lefthook-stand-in.js')).keepStandIn({
    root: contextOf().cwd,
    env: lastingEnvironment(process.env),
  });
  return true;
}

async function main(): Promise<void> {
  chooseColour(process.env, isTerminal);
  // Should the process run out of work before it has decided, that must not read as a pass.
  process.exitCode = 70;
  const act = event === 'lefthook' ? lefthook : event === 'pre-push' ? push : commit;
  const passes = await act(readFileSync(0, 'utf8')).catch((error) => reportFailure(error, contextOf()));
  process.exitCode = passes ? 0 : REFUSED;
  // With no output to flush, Node's orderly shutdown would only make git wait.
  if (!hasSpoken) process.exit();
}

void main();
