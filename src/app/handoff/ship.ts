// Pushes a handoff, opens its pull request and closes its task. Each step is recorded, so a second run does what is left.
import { timestamp } from '../../core/answers/duration.js';
import { undecided, usage } from '../../core/answers/failure.js';
import { shellWord } from '../../core/answers/remedy.js';
import { type Outcome, refuse, type Violation } from '../../core/answers/violation.js';
import { type Handoff, isWaiting } from '../../core/handoff/handoff.js';
import { judgeOperation } from '../../core/rules/operations.js';
import { judgePusher } from '../../core/rules/push-rule.js';
import type { Actor } from '../../core/team/identity.js';
import { unpackBundle } from '../../system/git/bundles.js';
import { listRemotes, pushRemote } from '../../system/git/remotes.js';
import { requireGit } from '../../system/git/repository.js';
import { currentBranch, resolveName } from '../../system/git/run.js';
import { fetchRemote, pushCommit, remoteTip } from '../../system/git/transfer.js';
import { receiptFinder, recordReceipts } from '../../system/receipts.js';
import { audit } from '../audit.js';
import { guardPush, mainBranchesOf } from '../gates/push.js';
import { whoIsActing } from '../team/caller.js';
import type { Workspace } from '../workspace.js';
import { openPullRequest } from './pull-request.js';
import { closeTask, tell } from './shippers.js';

export interface ShipOptions {
  /** By default the only one that waits, or else the one that is checked out. */
  branch?: string;
  remote?: string;
  pullRequest?: boolean;
  draft?: boolean;
  /** Replaces what the remote's branch holds, for a branch that was rebased since it was last shipped. */
  force?: boolean;
  onProgress?: (step: string) => void;
}

/** `did` lists the steps of this run. `notices` is what the push's own guard had to say. */
export type Shipped = {
  handoff: Handoff;
  did: ('push' | 'pull-request' | 'close')[];
  notices: string[];
  warnings: Violation[];
};

async function chooseHandoff({ store, repository }: Workspace, branch: string | undefined): Promise<Handoff> {
  const { handoffs } = await store.handoffs.read();
  const waiting = handoffs.filter(isWaiting);
  const of = (list: Handoff[], name: string | undefined): Handoff | undefined =>
    list.find((one) => one.branch === name);
  const byDefault = (): Handoff | undefined =>
    waiting.length > 1 ? of(waiting, currentBranch(repository)) : (waiting[0] ?? handoffs.at(-1));
  const chosen = branch === undefined ? byDefault() : of(handoffs, branch);
  if (chosen) return chosen;
  const names = waiting.map((one) => `\`${one.branch}\``).join(', ');
  if (branch !== undefined) throw usage(`\`${branch}\` was not handed off`, names ? `these were: ${names}` : undefined);
  if (names) throw usage(`several branches wait: ${names}`, 'name one: `comunicate ship <branch>`');
  throw usage('nothing was handed off', 'the author of a branch does that with `comunicate handoff`');
}

/** Brings in what was handed off in another clone. */
async function receive({ repository, store }: Workspace, handoff: Handoff, remote: string): Promise<void> {
  const { id, commit, branch, receipts, agentId } = handoff;
  const isHere = (): boolean => resolveName(repository, `${commit}^{commit}`) !== undefined;
  if (!isHere()) {
    // The bundle leaves out what the remote has.
    await fetchRemote(repository, remote);
    const bundle = await store.bundles.get(id);
    const { fault } = bundle ? unpackBundle(repository, bundle) : {};
    if (!isHere()) {
      throw undecided(
        `the commit of \`${branch}\` is not in this clone${fault ? `: ${fault}` : ''}`,
        'ask its author to run `comunicate handoff` again',
      );
    }
  }
  const receiptsOf = receiptFinder(repository);
  const lacking = receipts.filter((one) => !receiptsOf(one).some(({ head }) => head === 'none'));
  recordReceipts(
    repository,
    lacking.map((one) => ({ commit: one, actor: agentId ?? '(person)', head: 'none' })),
  );
}

async function push(
  workspace: Workspace,
  handoff: Handoff,
  { remote, force, again, onProgress }: ShipOptions & { remote: string; again: string },
): Promise<Outcome<Pick<Shipped, 'notices' | 'warnings'>>> {
  const { repository } = workspace;
  const { branch, commit } = handoff;
  if (!listRemotes(repository).includes(remote))
    throw usage(`there is no remote \`${remote}\``, 'name one with `--remote`');
  await receive(workspace, handoff, remote);
  const ref = `refs/heads/${branch}`;
  const from = await remoteTip(repository, remote, ref);
  if (from === commit) return { ok: true, notices: [], warnings: [] };

  // The hook asks the same, but this clone may have none, and its answer would come as text.
  const { allowed, violations, notices } = await guardPush(workspace, remote, [{ ref, to: commit, from }]);
  if (!allowed) return { ok: false, violations };
  const pushed = await pushCommit(
    repository,
    { remote, ref, commit, force: force ? { from } : undefined },
    { onProgress },
  );
  if (pushed === 'pushed') return { ok: true, notices, warnings: violations };
  const isMain = mainBranchesOf(workspace, remote).includes(branch);
  throw undecided(
    `\`${remote}\` has commits on \`${branch}\` that the handoff lacks`,
    isMain
      ? 'ask its author to run `comunicate sync` and hand off again'
      : `ask its author to merge them and hand off again, or replace them: \`${again} --force\``,
  );
}

async function shipAs(workspace: Workspace, actor: Actor, options: ShipOptions): Promise<Outcome<Shipped>> {
  const { store, policy, shell } = workspace;
  const usual = pushRemote(workspace.repository);
  const { remote = usual, pullRequest = true, draft = false, force = false, onProgress } = options;
  const pusherViolation = judgePusher(actor, policy, shell);
  if (pusherViolation) return refuse(pusherViolation);
  let handoff = await chooseHandoff(workspace, options.branch);
  const shipped: Omit<Shipped, 'handoff'> = { did: [], notices: [], warnings: [] };
  if (!isWaiting(handoff)) return { ok: true, handoff, ...shipped };
  const wantsPullRequest = pullRequest && handoff.branch !== handoff.baseBranch && handoff.pullRequest === undefined;
  const lacking =
    wantsPullRequest && judgeOperation(actor, ['gh', 'pr', 'create', ...(draft ? ['--draft'] : [])], policy, shell);
  if (lacking) return refuse(lacking);

  const flags = [
    ...(remote === usual ? [] : ['--remote', remote]),
    ...(pullRequest ? [] : ['--no-pr']),
    ...(draft ? ['--draft'] : []),
  ];
  const again = ['comunicate', 'ship', handoff.branch, ...flags].map(shellWord).join(' ');
  const record = async (step: Shipped['did'][number], done: Partial<Handoff>): Promise<void> => {
    handoff = { ...handoff, ...done };
    shipped.did.push(step);
    await store.handoffs.update(({ handoffs }) => ({
      state: { handoffs: handoffs.map((one) => (one.id === handoff.id ? { ...one, ...done } : one)) },
      result: undefined,
    }));
  };
  if (handoff.pushedTo !== remote) {
    onProgress?.(`pushing ${handoff.branch}`);
    const pushed = await push(workspace, handoff, { remote, force, again, onProgress });
    if (!pushed.ok) return pushed;
    Object.assign(shipped, { notices: pushed.notices, warnings: pushed.warnings });
    await record('push', { pushedTo: remote });
  }
  if (wantsPullRequest) {
    onProgress?.('opening the pull request');
    await record('pull-request', { pullRequest: await openPullRequest(workspace, handoff, { draft, again }) });
  }
  await closeTask(workspace, handoff.taskId, 'done');
  await record('close', { shippedAt: timestamp(await store.now()), hasBundle: false, receipts: [] });
  await store.bundles.remove(handoff.id);
  const text = `Branch ${handoff.branch} is shipped at commit ${handoff.commit}. ${handoff.pullRequest ?? ''}`.trim();
  const from = actor.kind === 'agent' ? actor.agent.id : undefined;
  await tell(workspace, handoff.agentId && handoff.agentId !== from ? [handoff.agentId] : [], {
    text,
    priority: 'normal',
    from,
  });
  return { ok: true, handoff, ...shipped };
}

export async function ship(workspace: Workspace, options: ShipOptions = {}): Promise<Outcome<Shipped>> {
  requireGit(workspace.repository);
  const actor = await whoIsActing(workspace);
  const outcome = await shipAs(workspace, actor, options);
  const event = outcome.ok
    ? { subjects: [outcome.handoff.branch, outcome.handoff.commit] }
    : { violations: outcome.violations };
  await audit(workspace, actor, { action: 'ship', ...event });
  return outcome;
}
