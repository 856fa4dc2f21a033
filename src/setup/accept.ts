// Carries out the plan of `setup`. Each step is safe to repeat, so a run that was cut short is finished by the next.
import { logIgnored } from '../base/debug.js';
import { asFailure, Failure, undecided, usage } from '../base/failure.js';
import { type Marks, marksIn } from '../base/private-files.js';
import { type Outcome, refuse } from '../base/refusal.js';
import { connectClient } from '../clients/connect.js';
import { cloneState } from '../git/places.js';
import { editProjectFiles } from '../git/project-files.js';
import { currentBranch, isIgnored } from '../git/run.js';
import { readBlob } from '../git/trees.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { placeGuard } from '../hooks/install-guard.js';
import { configWithoutStep, lefthookConfig } from '../hooks/lefthook.js';
import { clientNamed } from '../policy/clients/index.js';
import { parseConfig } from '../policy/config.js';
import { editConfig } from '../policy/config-edit.js';
import { clientFiles } from '../policy/protected-rules.js';
import { readConfigFile } from '../policy/sources.js';
import { failingReviewers } from '../review/health.js';
import { reviewerOf } from '../review/plan-rules.js';
import { newToken } from '../team/agents.js';
import { asAdmin } from '../team/caller.js';
import { driftNotice } from '../team/drift.js';
import { hashToken, isPersonInCharge, judgeAdmin } from '../team/identity-rules.js';
import { applyPolicy, initialise } from '../team/init.js';
import { type CallContext, within } from '../team/workspace.js';
import { commitWritten, unionEdits } from './commit.js';
import { type Diagnosis, diagnose } from './doctor/index.js';
import { type Planned, planSetup, type SetupPlan } from './plan.js';
import { type Choices, isSetUp } from './proposal-rules.js';

export interface SetUp extends SetupPlan {
  applied: true;
  /** The project files that were made or changed. */
  written: string[];
  committed: string[];
  /** Only from the first run that gets as far as showing it. */
  adminToken?: string;
  doctor: Diagnosis;
}

function isCommitted({ repository }: CallContext, file: string): boolean {
  try {
    return isSetUp(parseConfig(file, `${readBlob(repository, `HEAD:${file}`)}`));
  } catch (error) {
    // No config is committed, or a faulty one that the one on disk has fixed.
    logIgnored(error);
    return false;
  }
}

function checkCanCommit({ repository }: CallContext, { config }: SetupPlan): void {
  const { operation } = worktreeStatus(repository, [config.file]);
  if (operation) throw usage(`a ${operation} is in progress here`, `finish it, or end it: git ${operation} --abort`);
  if (config.adds.length > 0 && !currentBranch(repository))
    throw usage('HEAD is on no branch, so the commit would be left behind', 'switch to the branch that work is for');
}

/** The hashes of the admin tokens that a run has made and not yet shown. */
function unshownTokens({ repository }: CallContext): Marks {
  return marksIn(cloneState(repository, 'setup'), 'unshown-');
}

/** Makes the admin token if there is none, or if the run that made it was killed before it could show it. */
async function putInForce(context: CallContext, isEdited: boolean): Promise<Outcome<{ adminToken?: string }>> {
  const [adminToken, unshown] = [newToken(), unshownTokens(context)];
  const adminTokenHash = hashToken(adminToken);
  unshown.add(adminTokenHash);
  if (!context.clone.hasPolicy()) return initialise(context, adminToken);
  const drift = await within(context, async (workspace) => driftNotice(workspace));
  const applied = isEdited || drift ? await applyPolicy(context) : { ok: true as const };
  if (!applied.ok) return applied;
  const found = await within(context, ({ store }) =>
    store.agents.update<'none' | 'shown' | 'replaced'>((registry) => {
      if (!registry.adminTokenHash) return { result: 'none' };
      if (!unshown.has(registry.adminTokenHash)) return { result: 'shown' };
      return { state: { ...registry, adminTokenHash }, result: 'replaced' };
    }),
  );
  if (found === 'none') return initialise(context, adminToken);
  return { ok: true, adminToken: found === 'replaced' ? adminToken : undefined };
}

/** A proposed reviewer that fails here would refuse every commit, so it is left out. */
async function withWorkingReviewers({ repository }: CallContext, planned: Planned): Promise<Planned> {
  const { plan } = planned;
  const { file, adds } = plan.config;
  if (!adds.includes('review.reviewers')) return planned;
  const text = planned.editConfig(readConfigFile(repository.root)?.text.replaceAll('\r\n', '\n') ?? '');
  const proposed = parseConfig(file, text).review?.reviewers ?? [];
  const failing = await failingReviewers(repository, proposed.map(reviewerOf));
  if (failing.size === 0) return planned;
  const kept = proposed.filter(({ preset = '' }) => !failing.has(preset));
  const notices = [...failing].map(
    ([name, why]) =>
      `\`${name}\` is no reviewer, since it failed when tried: ${why}. Once it works, add \`{ preset: ${name} }\` to \`review.reviewers\``,
  );
  return {
    ...planned,
    plan: {
      ...plan,
      reviewers: plan.reviewers.filter((name) => !failing.has(name)),
      notices: [...plan.notices, ...notices],
    },
    editConfig: (old) => editConfig(file, planned.editConfig(old), ['review', 'reviewers'], kept),
  };
}

/** The steps after the config is in force. `edited` are the files that were written for that. */
async function connectAndCommit(context: CallContext, plan: SetupPlan, edited: { file: string }[]): Promise<SetUp> {
  const { repository } = context;
  const { file } = plan.config;
  const { notices, edited: withStep } = await placeGuard(context, { addStep: true });
  const connections = plan.clients.map((id) => connectClient(context, id));
  const withConfig = edited.length > 0 || !isCommitted(context, file);
  const lefthook = configWithoutStep(repository.root) ? undefined : lefthookConfig(repository.root);
  const committed = commitWritten(context, {
    clients: plan.clients,
    config: file,
    withConfig,
    lefthook,
    union: plan.union,
  });

  const changed = [...edited, ...connections.flatMap(({ changes }) => changes)].map((one) => one.file);
  const written = [...new Set([...changed, ...withStep])];
  const ours = [file, ...plan.clients.flatMap((id) => clientFiles(clientNamed(id)))];
  const ignored = written.filter((one) => ours.includes(one) && isIgnored(repository, one));
  if (ignored.length > 0) notices.push(`git ignores ${ignored.join(', ')}, so other clones will lack that`);
  return {
    ...plan,
    applied: true,
    written,
    committed,
    doctor: await diagnose(context),
    notices: [...plan.notices, ...notices, ...connections.flatMap((one) => one.notices)],
  };
}

async function carryOut(context: CallContext, proposed: Planned, signal?: AbortSignal): Promise<Outcome<SetUp>> {
  checkCanCommit(context, proposed.plan);
  const planned = await withWorkingReviewers(context, proposed);
  if (signal?.aborted) throw undecided('it was interrupted, and nothing was changed');
  const { plan } = planned;
  const edited = editProjectFiles(context.repository, [
    ...unionEdits(plan.union),
    { file: plan.config.file, edit: planned.editConfig },
  ]);
  const inForce = await putInForce(context, edited.length > 0);
  if (!inForce.ok) return inForce;
  const { adminToken } = inForce;
  try {
    return { ok: true, ...(await connectAndCommit(context, plan, edited)), adminToken };
  } catch (error) {
    if (!adminToken) throw error;
    const { kind, message, help } = asFailure(error);
    throw new Failure(kind, message, `keep the admin token ${adminToken} (shown only now)${help ? `; ${help}` : ''}`);
  } finally {
    unshownTokens(context).keepOnly([]);
  }
}

/** `signal` stops it only before the first change. From there on it finishes, so that the admin token is shown. */
export async function acceptPlan(
  context: CallContext,
  planned: Planned,
  signal?: AbortSignal,
): Promise<Outcome<SetUp>> {
  const { evidence, clone, shell } = context;
  if (isPersonInCharge(evidence)) return carryOut(context, planned, signal);
  // Before the first policy there is no admin token to compare with, and no log to write to.
  const violation = !clone.hasPolicy() && judgeAdmin(evidence, [], 'setup', shell);
  if (violation) return refuse(violation);
  return within(context, (workspace) =>
    asAdmin(workspace, { action: 'setup' }, () => carryOut(context, planned, signal)),
  );
}

/** Without `yes`, returns the plan and changes nothing. */
export async function setUpProject(
  context: CallContext,
  { yes, ...choices }: Choices & { yes?: boolean },
): Promise<Outcome<SetUp | (SetupPlan & { applied: false })>> {
  const planned = await planSetup(context, choices);
  return yes ? acceptPlan(context, planned) : { ok: true, ...planned.plan, applied: false };
}
