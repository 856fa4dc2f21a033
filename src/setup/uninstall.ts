// `uninstall`: takes out all that could refuse anything, and deletes no work.

import { asFailure } from '../base/failure.js';
import type { Outcome } from '../base/refusal.js';
import { checkReadable } from '../branches/survey.js';
import { forgetPlaceholders } from '../clients/placeholders.js';
import { disconnectEdits } from '../clients/settings.js';
import { unlandedIn } from '../clients/worktree-removal.js';
import { localBase, requireBase } from '../commits/base.js';
import { removeLandCheckout } from '../delivery/checkout.js';
import { localBranches, readHead } from '../git/history.js';
import { landedCommits } from '../git/landed-commits.js';
import { editProjectFiles, type FileChange, readUserFile } from '../git/project-files.js';
import { homeOf, type Repository, requireGit } from '../git/repository.js';
import { listedWorktrees, readBinding, type Worktree, worktreesOf, writeBinding } from '../git/worktrees.js';
import type { HookUninstall } from '../hooks/install.js';
import { takeOutStep, uninstallGuard } from '../hooks/install-guard.js';
import { CLIENTS } from '../policy/clients/index.js';
import { SETUP_FILES } from '../policy/protected-rules.js';
import { landingsIn } from '../records/tasks.js';
import { removeKeptFolders } from '../review/kept-folders.js';
import { handoffsOnTheirWay } from '../tasks/handoffs.js';
import { readTasks } from '../tasks/stored.js';
import { asAdmin } from '../team/caller.js';
import { isPersonInCharge } from '../team/identity-rules.js';
import { type CallContext, type Workspace, within } from '../team/workspace.js';

interface Unlanded {
  branch?: string;
  path?: string;
  /** What is there, or why that could not be found out. */
  what: string;
}

export interface Uninstalled {
  /** False if some client's files could not be changed, or `land`'s checkout could not be deleted. A notice names each. */
  complete: boolean;
  hooks: HookUninstall;
  worktrees: { path: string; changes: FileChange[]; unbound?: string }[];
  store: string;
  unlanded: Unlanded[];
  notices: string[];
}

function resultOrError(find: () => string | undefined): string | undefined {
  try {
    return find();
  } catch (error) {
    return asFailure(error).message;
  }
}

/** Lists unlanded handoffs and agent branches, with a fixed number of git calls. */
async function unlandedBranches(workspace: Workspace): Promise<Unlanded[]> {
  const { repository, store } = workspace;
  const handedOff = (await handoffsOnTheirWay(workspace)).map(({ branch }) => branch);
  const ofAgents = (branches: Map<string, string>) => [...branches].filter(([branch]) => branch.startsWith('agent/'));
  const listed = (branches: [name: string, tip: string][], what: string): Unlanded[] =>
    [...new Set([...handedOff, ...branches.map(([name]) => name)])].map((branch) => ({ branch, what }));
  try {
    const base = requireBase(localBase(workspace));
    const landings = landingsIn(await readTasks(store, 'all'));
    const landed = new Set([
      ...landings.map(({ tip }) => tip),
      ...landedCommits(repository, undefined, base.commit).map((one) => one.landed.commit),
    ]);
    const unmerged = ofAgents(localBranches(repository, `--no-merged=${base.commit}`)).filter(
      ([, tip]) => !landed.has(tip),
    );
    return listed(unmerged, `commits that \`${base.name}\` lacks`);
  } catch (error) {
    return listed(ofAgents(localBranches(repository)), asFailure(error).message);
  }
}

/** In worktrees, on agents' other branches, and in handoffs. */
async function unlandedWork(workspace: Workspace): Promise<Unlanded[]> {
  const { repository } = workspace;
  const inWorktrees = listedWorktrees(repository).map((worktree) => ({
    branch: /^refs\/heads\/(.*)/.exec(readHead(worktree.gitDir))?.[1],
    path: worktree.root,
    what: resultOrError(() => unlandedIn(workspace, worktree, (file) => SETUP_FILES.includes(file))),
  }));
  const elsewhere = (await unlandedBranches(workspace)).filter(
    ({ branch }) => !inWorktrees.some((one) => one.branch === branch),
  );
  return [...inWorktrees, ...elsewhere].flatMap(({ what, ...where }) => (what ? { ...where, what } : []));
}

/** A file that cannot be changed is a fault, and stops no other client or worktree. */
function disconnectWorktree(
  repository: Repository,
  worktree: Worktree,
  faults: string[],
): Uninstalled['worktrees'][number] {
  const { root, gitDir } = worktree;
  const unbound = readBinding(gitDir);
  writeBinding(gitDir, undefined);
  const isThere = resultOrError(() => void checkReadable(repository, worktree)) === undefined;
  const changes = (isThere ? CLIENTS : []).flatMap((client) => {
    try {
      const edits = disconnectEdits(client).filter(
        ({ file }) => file.includes('comunicate') || readUserFile(root, file).includes('comunicate'),
      );
      return editProjectFiles({ ...repository, root, gitDir }, edits);
    } catch (error) {
      faults.push(`${client.title} stays connected in ${root}: ${asFailure(error).message}`);
      return [];
    }
  });
  return { path: root, changes, unbound };
}

async function takeOut(context: CallContext): Promise<Outcome<Uninstalled>> {
  const { repository, clone } = context;
  const nothingKnown = { store: homeOf(repository), unlanded: [] };
  // A person must be able to get out even when the policy or the store is damaged.
  const staying = clone.hasPolicy()
    ? await within(context, async (workspace) => ({
        store: workspace.store.location,
        unlanded: await unlandedWork(workspace),
      })).catch((error) => ({
        ...nothingKnown,
        unlanded: [{ path: repository.mainRoot, what: asFailure(error).message }],
      }))
    : nothingKnown;
  const outcome = await uninstallGuard(context);
  if (!outcome.ok) return outcome;
  const { ok, ...hooks } = outcome;
  const faults: string[] = [];
  const worktrees = listedWorktrees(repository).map((worktree) => disconnectWorktree(repository, worktree, faults));
  // In a sandbox a review keeps its snapshot in its worktree's git dir.
  for (const { gitDir } of listedWorktrees(repository)) removeKeptFolders({ ...repository, gitDir });
  faults.push(...removeLandCheckout(repository));
  forgetPlaceholders(repository);
  const others = worktreesOf(repository).filter(({ root }) => root !== repository.root);
  const notices = [...hooks.notices, ...others.flatMap((other) => takeOutStep({ ...repository, ...other })), ...faults];
  if (/comunicate (install-hooks|setup)/.test(readUserFile(repository.root, 'package.json'))) {
    notices.push('a script in package.json installs the hooks again: take it out');
  }
  return { ok, complete: faults.length === 0, hooks, worktrees, ...staying, notices };
}

export function uninstall(context: CallContext): Promise<Outcome<Uninstalled>> {
  requireGit(context.repository);
  if (isPersonInCharge(context.evidence)) return takeOut(context);
  return within(context, (workspace) => asAdmin(workspace, { action: 'uninstall' }, () => takeOut(context)));
}
