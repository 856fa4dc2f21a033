// Carries out the plan of `setup`. Each step is safe to repeat, so a run that was cut short is finished by the next.
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { logIgnored } from '../base/debug.js';
import { undecided, usage } from '../base/failure.js';
import { type Outcome, refuse, shellWord } from '../base/refusal.js';
import { connectClient } from '../clients/connect.js';
import { MARKS, recordReceipts } from '../commits/receipts.js';
import { subjectOf } from '../git/history.js';
import { commitIndex, copyOutOfIndex, resetIndex, stagedAmong, stageFiles, unstageFiles } from '../git/index-files.js';
import { editProjectFiles } from '../git/project-files.js';
import { currentBranch, emptyTree, type GitPlace, isIgnored, resolveName } from '../git/run.js';
import { readBlob } from '../git/trees.js';
import { editedPath } from '../git/typed-path.js';
import { worktreeStatus } from '../git/uncommitted.js';
import { placeGuard } from '../hooks/install-guard.js';
import { addLefthookStep, configWithoutStep, lefthookConfig } from '../hooks/lefthook.js';
import { oldLauncherFile } from '../policy/clients/client.js';
import { clientNamed } from '../policy/clients/index.js';
import { parseConfig } from '../policy/config.js';
import { clientFiles, lefthookConfigs } from '../policy/protected-rules.js';
import { asAdmin } from '../team/caller.js';
import { driftNotice } from '../team/drift.js';
import { isPersonInCharge, judgeAdmin } from '../team/identity-rules.js';
import { applyPolicy, initialise } from '../team/init.js';
import { type CallContext, within } from '../team/workspace.js';
import { type Diagnosis, diagnose } from './doctor/index.js';
import { type Planned, planSetup, type SetupPlan } from './plan.js';
import { type Choices, isSetUp } from './proposal-rules.js';
import { withUnionLines } from './sharing-rules.js';

interface Written {
  clients: string[];
  /** The config file, if it is to be committed. The whole file goes in, since all of it is in force. */
  config?: string;
  /** lefthook's config, if it has our step. */
  lefthook?: string;
  /** The changelogs whose lines in `.gitattributes` are to be committed. */
  union: string[];
}

export interface SetUp extends SetupPlan {
  applied: true;
  /** The project files that were made or changed. */
  written: string[];
  committed: string[];
  /** Only the first time. */
  adminToken?: string;
  doctor: Diagnosis;
}

function unionEdits(union: string[]): { file: string; edit(text: string): string }[] {
  return union.length > 0 ? [{ file: '.gitattributes', edit: (text) => withUnionLines(text, union) }] : [];
}

/** Repeats the edits of the clients' and lefthook's files in copies of what `index` holds, and puts those of `files` back into it. */
function writeInto(
  context: CallContext,
  index: GitPlace,
  { clients, config, lefthook, union }: Written,
  files: string[],
  folder: string,
): void {
  const { repository } = context;
  mkdirSync(folder);
  const wanted = [
    ...files,
    ...clients.flatMap((id) => clientFiles(clientNamed(id))),
    ...lefthookConfigs(),
    'package.json',
  ];
  const held = new Set(copyOutOfIndex(index, wanted, folder));
  for (const id of clients) connectClient({ ...context, repository: { ...repository, root: folder } }, id);
  if (lefthook) addLefthookStep({ ...repository, root: folder });
  editProjectFiles({ ...repository, root: folder }, unionEdits(union));
  if (config) {
    mkdirSync(dirname(join(folder, config)), { recursive: true });
    copyFileSync(join(repository.root, config), join(folder, config));
  }
  const copies = { root: folder, env: { ...index.env, GIT_DIR: repository.gitDir, GIT_WORK_TREE: folder } };
  const present = files.filter((file) => held.has(file) || existsSync(join(folder, file)));
  stageFiles(copies, present);
}

/** Hooks such as commitlint refuse a subject that is not in the project's own form. */
function subjectAfter(place: GitPlace, head?: string): string {
  return head && /^[a-z]+(\(.*\))?!?: /.test(subjectOf(place, head)) ? 'chore: set up comunicate' : 'Set up comunicate';
}

/** The project's own hooks run, as for any commit of the person's. */
function commit({ evidence }: CallContext, index: GitPlace, subject: string, files: string[]): void {
  const reason = commitIndex(index, subject, evidence.atTerminal)?.slice(-1000);
  if (reason === undefined) return;
  const named = files.map(shellWord).join(' ');
  throw undecided(
    `everything is in place, but git did not make the commit${reason && `: ${reason}`}`,
    `remove the cause and run \`comunicate setup\` again, or commit by hand: git add -- ${named} && git commit -- ${named}`,
  );
}

/**
 * Commits what `setup` wrote, and nothing else: not what the person has staged, nor their own edits to the same files.
 * Returns the committed files, or none if HEAD already has the edits. Safe to retry after a failed commit.
 */
function commitWritten(context: CallContext, written: Written): string[] {
  const { repository } = context;
  const real = (file: string): string => editedPath(repository, repository.root, file) ?? file;
  const config = written.config && real(written.config);
  const ofClients = written.clients
    .map((id) => clientNamed(id))
    .flatMap((one) => [...clientFiles(one), oldLauncherFile(one)]);
  const edited = [
    ...ofClients,
    ...(written.lefthook ? [written.lefthook] : []),
    ...unionEdits(written.union).map(({ file }) => file),
  ].map(real);
  const files = [...new Set([...(config ? [config] : []), ...edited])].filter((file) => !isIgnored(repository, file));
  if (files.length === 0) return [];

  const head = resolveName(repository, 'HEAD');
  const tree = head ?? emptyTree(repository);
  const scratch = realpathSync.native(mkdtempSync(join(repository.gitDir, 'comunicate-commit-')));
  try {
    const index = { root: repository.root, env: { ...repository.env, GIT_INDEX_FILE: join(scratch, 'index') } };
    // From a copy of the real index git knows which files are unchanged, and need not read them all.
    if (existsSync(join(repository.gitDir, 'index')))
      copyFileSync(join(repository.gitDir, 'index'), index.env.GIT_INDEX_FILE);
    resetIndex(index, tree);
    writeInto(context, index, { ...written, config }, files, join(scratch, 'committed'));
    const changed = stagedAmong(index, tree, files);
    if (changed.length === 0) return [];

    const staged = stagedAmong(repository, tree, changed).filter((file) => file !== config);
    commit(context, index, subjectAfter(repository, head), changed);
    recordReceipts(repository, [{ commit: resolveName(repository, 'HEAD') ?? '', actor: MARKS.setup, head: 'none' }]);
    // Left as it was, the real index would undo this commit with the next one.
    const unstaged = changed.filter((file) => !staged.includes(file));
    if (unstaged.length > 0) unstageFiles(repository, unstaged);
    if (staged.length > 0)
      writeInto(context, repository, { ...written, config: undefined }, staged, join(scratch, 'staged'));
    return changed;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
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

async function putInForce(context: CallContext, isEdited: boolean): Promise<Outcome<{ adminToken?: string }>> {
  if (!context.clone.hasPolicy()) return initialise(context);
  const { drift, hasAdmin } = await within(context, async (workspace) => ({
    drift: driftNotice(workspace),
    hasAdmin: (await workspace.store.agents.read()).adminTokenHash !== undefined,
  }));
  const applied = isEdited || drift ? await applyPolicy(context) : { ok: true as const };
  return applied.ok && !hasAdmin ? initialise(context) : applied;
}

async function carryOut(context: CallContext, { plan, editConfig }: Planned): Promise<Outcome<SetUp>> {
  const { repository } = context;
  const { file } = plan.config;
  checkCanCommit(context, plan);
  const edited = editProjectFiles(repository, [...unionEdits(plan.union), { file, edit: editConfig }]);
  const inForce = await putInForce(context, edited.length > 0);
  if (!inForce.ok) return inForce;
  const { notices, edited: withStep } = await placeGuard(context, { addStep: true });
  const connections = plan.clients.map((id) => connectClient(context, id));
  const config = edited.length > 0 || !isCommitted(context, file) ? file : undefined;
  const lefthook = configWithoutStep(repository.root) ? undefined : lefthookConfig(repository.root);
  const committed = commitWritten(context, {
    clients: plan.clients,
    config,
    lefthook,
    union: config ? plan.union : [],
  });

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
    doctor: await diagnose(context),
    notices: [...plan.notices, ...notices, ...connections.flatMap((one) => one.notices)],
  };
}

export async function acceptPlan(context: CallContext, planned: Planned): Promise<Outcome<SetUp>> {
  const { evidence, clone, shell } = context;
  if (isPersonInCharge(evidence)) return carryOut(context, planned);
  // Before the first policy there is no admin token to compare with, and no log to write to.
  const violation = !clone.hasPolicy() && judgeAdmin(evidence, [], 'setup', shell);
  if (violation) return refuse(violation);
  return within(context, (workspace) => asAdmin(workspace, { action: 'setup' }, () => carryOut(context, planned)));
}

/** Without `yes`, returns the plan and changes nothing. */
export async function setUpProject(
  context: CallContext,
  { yes, ...choices }: Choices & { yes?: boolean },
): Promise<Outcome<SetUp | (SetupPlan & { applied: false })>> {
  const planned = await planSetup(context, choices);
  return yes ? acceptPlan(context, planned) : { ok: true, ...planned.plan, applied: false };
}
