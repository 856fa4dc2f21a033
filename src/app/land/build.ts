// Makes the candidate: a commit for each handoff, on top of the base. Only a generated file needs a checkout for that.
import { MINUTE } from '../../core/answers/duration.js';
import { mergeMessage, squashMessage } from '../../core/land/commit-message.js';
import { type Breakage, conflictFault, type Fault, unguardedFault } from '../../core/land/returns.js';
import { matcher } from '../../core/paths/patterns.js';
import { commitTree } from '../../system/git/branches.js';
import { conflictingCommits } from '../../system/git/culprits.js';
import { conflictsBetween, mergeCommits, scaffold, withSquashed } from '../../system/git/merges.js';
import { editsBetween, treeWithEdits } from '../../system/git/trees.js';
import { asAuthor, authoredCommits } from '../../system/land/commits.js';
import { regenerate, rulesFor, runRules } from '../../system/land/regenerate.js';
import { committedIn } from '../decisions/committed.js';
import type { Ready } from './gather.js';
import { type Landing, Stopped } from './landing.js';
import { sendBack } from './send-back.js';

export interface Link {
  entry: Ready;
  /** The base with this handoff and those before it. */
  commit: string;
  tree: string;
}

/** `breakage` says that the conflict was only in generated files, and their command failed. */
type Conflicted = { conflicted: string[]; breakage?: Breakage };
type Merged = { tree: string } | Conflicted;

/** `squashed` are commits of the handoff whose change `tip` has under another id. Git merges only what came after them. */
export async function mergeOnto(landing: Landing, tip: string, commit: string, squashed: string[]): Promise<Merged> {
  const { workspace, settings, base, options } = landing;
  const { repository } = workspace;
  const ours = withSquashed(repository, tip, squashed);
  const { tree, conflicted } = mergeCommits(repository, ours, commit);
  if (conflicted.length === 0) return { tree };
  const rules = rulesFor(settings.regenerate, conflicted, repository.ignoreCase);
  if (rules.length === 0) return { conflicted: conflictsBetween(repository, ours, commit) };

  const { checkout } = landing;
  const controls = { ...options, deadline: AbortSignal.timeout(settings.timeoutMinutes * MINUTE) };
  const show = (shown: string): void => checkout.restore(scaffold(repository, shown, [tip]), base);
  const takeBaseSide = (): void => {
    const edits = editsBetween(repository, tree, tip).filter(({ path }) => conflicted.includes(path));
    show(treeWithEdits(repository, tree, edits));
  };
  // The setup cannot run among conflicts, and the command may need its tools. If it fails, the checks will say so.
  await checkout.prepare(tip, base, controls);
  show(tree);
  const breakage = await regenerate(checkout, { rules, conflicted, takeBaseSide }, controls);
  const isGenerated = matcher(
    rules.flatMap(({ paths }) => paths),
    repository.ignoreCase,
  );
  return breakage ? { conflicted, breakage } : { tree: checkout.treeWith(isGenerated) };
}

function commitFor({ workspace, settings }: Landing, entry: Ready, tree: string, tip: string, own: string[]): string {
  const { repository } = workspace;
  const { handoff } = entry;
  if (own.length === 0) return tip;
  if (settings.method === 'merge') return commitTree(repository, tree, [tip, handoff.commit], mergeMessage(handoff));
  const commits = authoredCommits(repository, own);
  return commitTree(asAuthor(repository, commits[0]?.author), tree, [tip], squashMessage(handoff, commits));
}

/** A command that fails on the base as well is no verdict on the author, whose handoff then keeps its place. */
async function conflictWithBase(landing: Landing, entry: Ready, { conflicted, breakage }: Conflicted): Promise<Fault> {
  const { workspace, settings, base, options } = landing;
  const { repository, shell } = workspace;
  const others = conflictingCommits(
    repository,
    { ...entry.standing, base: base.commit, squashed: entry.squashed },
    conflicted,
  );
  const fault = conflictFault(base.name, conflicted, others, shell);
  if (!breakage) return fault;
  const controls = { ...options, deadline: AbortSignal.timeout(settings.timeoutMinutes * MINUTE) };
  await landing.checkout.prepare(base.commit, base, controls);
  const onBase = await runRules(
    landing.checkout,
    rulesFor(settings.regenerate, conflicted, repository.ignoreCase),
    controls,
  );
  if (onBase) throw new Stopped({ ...onBase, kind: 'no-verdict', summary: `on the base itself, ${onBase.summary}` });
  return { ...fault, summary: `${fault.summary}, and ${breakage.summary}`, output: breakage.output, log: breakage.log };
}

/**
 * A handoff that conflicts with the base goes back. One that conflicts only with another of the batch is left for the
 * next batch, since that other may yet fail. So are those that build on either.
 */
export async function buildBatch(landing: Landing, ready: Ready[]): Promise<Link[]> {
  const { workspace, settings, base, options } = landing;
  const links: Link[] = [];
  const records = await committedIn(workspace, base.commit);
  for (const entry of ready) {
    options.signal?.throwIfAborted();
    const { handoff, standing, commits, after, squashed, unguarded } = entry;
    if (!after.every(({ id }) => links.some((link) => link.entry.handoff.id === id))) continue;
    if (unguarded.length > 0 && landing.isHeldToRules(handoff)) {
      await sendBack(landing, handoff, unguardedFault(unguarded, workspace.shell));
      continue;
    }
    if (unguarded.length > 0)
      landing.notice(`warning: \`${handoff.branch}\` ${unguardedFault(unguarded, workspace.shell).summary}`);

    const sharing = links.filter((link) => [...commits].some((id) => link.entry.commits.has(id)));
    const inBatch = settings.method === 'squash' ? sharing.map((link) => link.entry.handoff.commit) : [];
    const tip = links.at(-1)?.commit ?? base.commit;
    const merged = await mergeOnto(landing, tip, handoff.commit, [...squashed, ...inBatch]);
    if ('tree' in merged) {
      const own = [...commits].filter((id) => !sharing.some((link) => link.entry.commits.has(id)));
      links.push({ entry, tree: merged.tree, commit: commitFor(landing, entry, merged.tree, tip, own) });
      // Those that follow must be judged by the decision records that this one brings.
      if (records.mayBeAlteredBy(standing.paths)) break;
    } else if (sharing.length === 0) {
      const alone = links.length > 0 ? await mergeOnto(landing, base.commit, handoff.commit, squashed) : merged;
      if (!('tree' in alone)) await sendBack(landing, handoff, await conflictWithBase(landing, entry, alone));
    }
  }
  return links;
}
