// Makes the candidate: a commit for each handoff, on top of the base. Only a generated file needs a checkout for that.
import { conflictingCommits } from '../branches/compare.js';
import { committedIn } from '../decisions/read.js';
import { commitTree } from '../git/branches.js';
import { asAuthor, authoredCommits } from '../git/landed-commits.js';
import { conflictsBetween, mergeCommits, scaffold, withSquashed } from '../git/merges.js';
import { editsBetween, treeWithEdits } from '../git/trees.js';
import { generatedBy } from '../policy/land-settings.js';
import type { Breakage } from '../toolchain/commands.js';
import { regenerate, rulesFor, runRules } from '../toolchain/regenerate.js';
import type { Side } from '../toolchain/regenerate-rules.js';
import type { Ready } from './gather.js';
import { type Hold, holdSummary } from './hold-rules.js';
import { holdFacts, judgeHolds } from './holds.js';
import { type Landing, Stopped, sendBack } from './landing.js';
import { conflictFault, mergeMessage, type ReturnCause, squashMessage, unguardedFault } from './message-rules.js';

export interface Link {
  entry: Ready;
  /** The base with this handoff and those before it. */
  commit: string;
  tree: string;
  /** The files whose conflict was settled by generating them again. */
  regenerated: string[];
  /** Why the handoff must wait for a person once it has passed. */
  holds: Hold[];
}

/** `breakage` says that the conflict was only in generated files, and their command failed or lost a change. */
type Conflicted = { conflicted: string[]; breakage?: Breakage };
type Merged = Pick<Link, 'tree' | 'regenerated'> | Conflicted;

/** `squashed` are commits of the handoff whose change `tip` has under another id. Git merges only what came after them. */
export async function mergeOnto(landing: Landing, tip: string, commit: string, squashed: string[]): Promise<Merged> {
  const { workspace, settings, base } = landing;
  const { repository } = workspace;
  const ours = withSquashed(repository, tip, squashed);
  const { tree, conflicted, sides } = mergeCommits(repository, ours, commit, tip);
  if (conflicted.length === 0) return { tree, regenerated: [] };
  const rules = rulesFor(settings.regenerate, conflicted, repository.ignoreCase);
  // A split folder leaves no sides to start from.
  if (rules.length === 0 || sides.size === 0) return { conflicted: conflictsBetween(repository, ours, commit, tip) };

  const { checkout } = landing;
  const controls = landing.timedControls();
  let shown = tree;
  const takeSide = (side: Side): void => {
    const edits = editsBetween(repository, tree, side === 'base' ? tip : commit);
    shown = treeWithEdits(
      repository,
      tree,
      edits.filter(({ path }) => conflicted.includes(path)),
    );
    checkout.restore(scaffold(repository, shown, [tip]), base);
  };
  const blobs = new Map([...sides].map(([path, [ancestor, base, author]]) => [path, { ancestor, base, author }]));
  // The setup cannot run among conflicts, and the command may need its tools. If it fails, the checks will say so.
  await checkout.prepare(tip, base, controls);
  const breakage = await regenerate(checkout, { rules, blobs, takeSide }, controls);
  if (breakage) return { conflicted, breakage };
  const isGenerated = generatedBy(rules, repository.ignoreCase);
  return { tree: treeWithEdits(repository, shown, checkout.editsOf(isGenerated)), regenerated: conflicted };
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
async function conflictWithBase(
  landing: Landing,
  entry: Ready,
  { conflicted, breakage }: Conflicted,
): Promise<ReturnCause> {
  const { workspace, settings, base } = landing;
  const { repository, shell } = workspace;
  const others = conflictingCommits(
    repository,
    { ...entry.comparison, base: base.commit, squashed: entry.squashed },
    conflicted,
  );
  const cause = conflictFault(base.name, conflicted, others, shell);
  if (!breakage) return cause;
  const explained = {
    ...cause,
    summary: `${cause.summary}, and ${breakage.summary}`,
    output: breakage.output,
    log: breakage.log,
  };
  if (breakage.reason === 'merge-conflict') return explained;
  const controls = landing.timedControls();
  await landing.checkout.prepare(base.commit, base, controls);
  const onBase = await runRules(
    landing.checkout,
    rulesFor(settings.regenerate, conflicted, repository.ignoreCase),
    controls,
  );
  if (onBase) throw new Stopped({ ...onBase, kind: 'no-verdict', summary: `on the base itself, ${onBase.summary}` });
  return explained;
}

/**
 * A handoff that conflicts with the base goes back to its author. A handoff that conflicts only with another of the
 * batch is left for the next batch, since that other may yet fail, and so are those that build on either. A handoff
 * that must wait for a person is checked by itself, since nothing may land on top of it.
 */
export async function buildBatch(landing: Landing, ready: Ready[]): Promise<Link[]> {
  const { workspace, settings, base, options } = landing;
  const links: Link[] = [];
  const records = await committedIn(workspace, base.commit);
  const facts = await holdFacts(workspace, base.commit);
  for (const entry of ready) {
    options.signal?.throwIfAborted();
    const { handoff, comparison, commits, after, squashed, unguarded } = entry;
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
    const merged = entry.head
      ? await mergeOnto(landing, tip, entry.head, [])
      : await mergeOnto(landing, tip, handoff.commit, [...squashed, ...inBatch]);
    if ('tree' in merged) {
      const own = [...commits].filter((id) => !sharing.some((link) => link.entry.commits.has(id)));
      const { holds, open } = await judgeHolds(
        workspace,
        handoff,
        { from: tip, to: merged.tree, base: base.commit },
        facts,
      );
      const mustWait = open.length > 0 && landing.isHeldToRules(handoff);
      if (mustWait && links.length > 0) continue;
      if (open.length > 0 && !mustWait) landing.notice(`warning: \`${handoff.branch}\` ${holdSummary(open)}`);
      links.push({
        ...merged,
        entry,
        commit: commitFor(landing, entry, merged.tree, tip, own),
        holds: mustWait ? open : [],
      });
      // Those that follow must be judged by the scripts and the decision records that this one brings.
      if (mustWait || holds.some(({ isListed }) => !isListed) || records.mayBeAlteredBy(comparison.paths)) break;
    } else if (sharing.length === 0) {
      const alone = links.length > 0 ? await mergeOnto(landing, base.commit, handoff.commit, squashed) : merged;
      if (!('tree' in alone)) await sendBack(landing, handoff, await conflictWithBase(landing, entry, alone));
    }
  }
  return links;
}
