// Carries out the plan of `setup`. Each step is safe to repeat, so a run that was cut short is finished by the next.

import { usage } from '../../core/answers/failure.js';
import { type Outcome, refuse } from '../../core/answers/violation.js';
import { clientNamed } from '../../core/clients/index.js';
import { clientFiles } from '../../core/setup/own-files.js';
import { type Choices, isSetUp } from '../../core/setup/proposal.js';
import { isPersonInCharge, judgeAdmin } from '../../core/team/admin.js';
import { parseConfig } from '../../formats/config.js';
import { editProjectFiles } from '../../system/clients/project-files.js';
import { currentBranch, isIgnored } from '../../system/git/run.js';
import { readBlob } from '../../system/git/trees.js';
import { worktreeStatus } from '../../system/git/uncommitted.js';
import { configWithoutStep, lefthookConfig } from '../../system/hooks/lefthook.js';
import { connectClient } from '../clients/connect.js';
import { type Diagnosis, diagnose } from '../doctor/index.js';
import { asAdmin } from '../team/caller.js';
import { type CallContext, within } from '../workspace.js';
import { driftNotice } from './drift.js';
import { placeGuard } from './install-hooks.js';
import { commitWritten } from './own-commit.js';
import { type Planned, planSetup, type SetupPlan } from './plan.js';
import { applyPolicy, initialise } from './setup.js';

export interface SetUp extends SetupPlan {
  applied: true;
  /** The project files that were made or changed. */
  written: string[];
  committed: string[];
  /** Only the first time. */
  adminToken?: string;
  doctor: Diagnosis;
}

function isCommitted({ repository }: CallContext, file: string): boolean {
  try {
    return isSetUp(parseConfig(file, `${readBlob(repository, `HEAD:${file}`)}`));
  } catch {
    // No config is committed, or a faulty one that the one on disk has mended.
    return false;
  }
}

function checkCanCommit({ repository }: CallContext, { config }: SetupPlan): void {
  const { operation } = worktreeStatus(repository, [config.file]);
  if (operation) throw usage(`a ${operation} is in progress here`, `finish it, or end it: git ${operation} --abort`);
  if (config.adds.length > 0 && !currentBranch(repository))
    throw usage('HEAD is on no branch, so the commit would be left behind', 'switch to the branch that work is for');
}

async function putInForce(visit: CallContext, isEdited: boolean): Promise<Outcome<{ adminToken?: string }>> {
  if (!visit.clone.hasPolicy()) return initialise(visit);
  const { drift, hasAdmin } = await within(visit, async (workspace) => ({
    drift: driftNotice(workspace),
    hasAdmin: (await workspace.store.agents.read()).adminTokenHash !== undefined,
  }));
  const applied = isEdited || drift ? await applyPolicy(visit) : { ok: true as const };
  return applied.ok && !hasAdmin ? initialise(visit) : applied;
}

async function carryOut(visit: CallContext, { plan, editConfig }: Planned): Promise<Outcome<SetUp>> {
  const { repository } = visit;
  const { file } = plan.config;
  checkCanCommit(visit, plan);
  const edited = editProjectFiles(repository, [{ file, edit: editConfig }]);
  const inForce = await putInForce(visit, edited.length > 0);
  if (!inForce.ok) return inForce;
  const { notices, edited: withStep } = await placeGuard(visit, { addStep: true });
  const connections = plan.clients.map((id) => connectClient(visit, id));
  const config = edited.length > 0 || !isCommitted(visit, file) ? file : undefined;
  const lefthook = configWithoutStep(repository.root) ? undefined : lefthookConfig(repository.root);
  const committed = commitWritten(visit, { clients: plan.clients, config, lefthook });

  const changed = [...edited, ...connections.flatMap(({ changes }) => changes)].map((one) => one.file);
  const written = [...new Set([...changed, ...withStep])];
  const ours = [file, ...plan.clients.flatMap((id) => clientFiles(clientNamed(id)))];
  const ignored = written.filter((one) => ours.includes(one) && isIgnored(repository, one));
  if (ignored.length > 0) notices.push(`git ignores ${ignored.join(', ')}, so other clones will lack that`);
  return {
    ok: true,
    ...plan,
    applied: true,
    written,
    committed,
    adminToken: inForce.adminToken,
    doctor: await diagnose(visit),
    notices: [...plan.notices, ...notices, ...connections.flatMap((one) => one.notices)],
  };
}

export async function acceptPlan(visit: CallContext, planned: Planned): Promise<Outcome<SetUp>> {
  const { evidence, clone, shell } = visit;
  if (isPersonInCharge(evidence)) return carryOut(visit, planned);
  // Before the first policy there is no admin token to compare with, and no log to write to.
  const violation = !clone.hasPolicy() && judgeAdmin(evidence, [], 'setup', shell);
  if (violation) return refuse(violation);
  return within(visit, (workspace) => asAdmin(workspace, { action: 'setup' }, () => carryOut(visit, planned)));
}

/** Without `yes` it gives the plan and changes nothing. */
export async function setUpProject(
  visit: CallContext,
  { yes, ...choices }: Choices & { yes?: boolean } = {},
): Promise<Outcome<SetUp | (SetupPlan & { applied: false })>> {
  const planned = await planSetup(visit, choices);
  return yes ? acceptPlan(visit, planned) : { ok: true, ...planned.plan, applied: false };
}
