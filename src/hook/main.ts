// The door for git hooks: `hook <event> <git dir> <pending receipt, or the remote>`. Only hooks/guard.sh starts it.
import { fstatSync, readFileSync, realpathSync } from 'node:fs';
import { guardCommit } from '../app/gates/commit.js';
import { guardPush } from '../app/gates/push.js';
import type { Verdict } from '../app/gates/verdict.js';
import { callPerson } from '../app/status/tick.js';
import type { Workspace } from '../app/workspace.js';
import { type CallContext, callContext, within } from '../app/workspace.js';
import { counted } from '../core/answers/duration.js';
import { asFailure } from '../core/answers/failure.js';
import { actorName, isPerson } from '../core/team/identity.js';
import { whereCommitted } from '../system/git/in-progress.js';
import { repositoryAt } from '../system/git/repository.js';
import { withSlashes } from '../system/program.js';
import { writePendingReceipt } from '../system/receipts.js';
import { actorText, failureText, noticeText, refusalText } from '../text/refusal.js';
import { chooseColour } from '../text/terminal.js';
import { parseCommitFacts, parsePushedRefs } from './input.js';

/** Not 1, which the shell could not tell from a crash. */
const REFUSED = 65;

const [event, gitDir = '.git', argument = ''] = process.argv.slice(3);
// Asking `process.stderr` sets up a stream, which a pass never needs.
const isTerminal = fstatSync(2).isCharacterDevice() && process.stderr.isTTY === true;

let hasSpoken = false;

function say(text: string): void {
  hasSpoken = true;
  console.error(text);
}

function contextOf(ignoreCase?: boolean): CallContext {
  const [cwd, env] = [realpathSync.native('.'), process.env];
  const repository = repositoryAt({ root: cwd, env }, realpathSync.native(gitDir), ignoreCase);
  const visit = callContext({ cwd, env, door: 'hook', terminal: { stdin: false, stderr: isTerminal }, repository });
  if (!env.GIT_PREFIX) return visit;
  // Git was called in a subfolder, or with `-C` from anywhere, and a remedy must run in both cases.
  return { ...visit, shell: Object.assign(visit.shell, { root: withSlashes(cwd) }) };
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
function reportFailure(error: unknown, visit: CallContext): boolean {
  say(failureText(asFailure(error), visit.shell));
  const passes = isPerson(visit.evidence);
  if (passes) say('  you are not an agent, so git goes on');
  return passes;
}

/** A refusal may have halted a review, or asked for an approval. */
function decide<Found extends Verdict>(
  visit: CallContext,
  gate: (workspace: Workspace) => Promise<Found>,
): Promise<Found> {
  return within(visit, async (workspace) => {
    const verdict = await gate(workspace);
    if (verdict.violations.length > 0) await callPerson(workspace);
    return verdict;
  });
}

async function commit(input: string): Promise<boolean> {
  const { ignoreCase, staged } = parseCommitFacts(input);
  const visit = contextOf(ignoreCase);
  const options = { canRestage: event === 'pre-commit' };
  let pending = { ...staged, actor: actorName({ kind: 'person' }) };
  try {
    const verdict = await decide(visit, (workspace) => guardCommit(workspace, staged, options));
    if (!report(verdict, visit, 'commit', 'file')) return false;
    pending = { ...staged, tree: verdict.tree, actor: actorName(verdict.actor) };
  } catch (error) {
    if (!reportFailure(error, visit)) return false;
  }
  writePendingReceipt(visit.repository, argument, { ...pending, ...whereCommitted(visit.repository) });
  return true;
}

async function push(input: string): Promise<boolean> {
  const visit = contextOf();
  const verdict = await decide(visit, (workspace) => guardPush(workspace, argument, parsePushedRefs(input)));
  return report(verdict, visit, 'push', 'ref');
}

async function main(): Promise<void> {
  chooseColour(process.env, isTerminal);
  // Should the process run out of work before it has decided, that must not read as a pass.
  process.exitCode = 70;
  const passes = await (event === 'pre-push' ? push : commit)(readFileSync(0, 'utf8')).catch((error) =>
    reportFailure(error, contextOf()),
  );
  process.exitCode = passes ? 0 : REFUSED;
  // With no output to flush, Node's orderly shutdown would only make git wait.
  if (!hasSpoken) process.exit();
}

void main();
