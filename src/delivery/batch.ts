// Takes one batch as far as it goes: lands what passes, and finds who is to blame for what does not.
import { counted } from '../base/text.js';
import { compareWithBase } from '../git/comparison.js';
import { type BaseCommit, baseCommits } from '../git/landed-commits.js';
import { scaffold } from '../git/merges.js';
import type { Breakage } from '../toolchain/commands.js';
import { buildBatch, type Link, mergeOnto } from './build.js';
import type { Ready } from './gather.js';
import { hold, type Landing, sendBack } from './landing.js';
import { breakageFault } from './message-rules.js';
import { type PublishResult, publish } from './publish.js';
import { nextPartnerStep, nextStep, type Trial } from './search-rules.js';
import { checkCandidate, redBase, reviewCandidate } from './trial.js';

/** `links` lie on the base as it is now. With none, it is the base that is tried. */
async function tryLinks(landing: Landing, links: Link[]): Promise<Breakage | undefined> {
  const handoffs = links.map(({ entry }) => entry.handoff);
  const last = links.at(-1);
  if (last?.entry.head && last.tree === last.entry.handoff.request?.passed) return undefined;
  const commit = last?.commit ?? landing.base.commit;
  const what = handoffs.length > 1 ? counted(handoffs.length, 'handoff') : (handoffs[0]?.branch ?? landing.base.name);
  return (await reviewCandidate(landing, commit, handoffs)) ?? checkCandidate(landing, commit, what, handoffs);
}

/** What is done with a handoff that has passed by itself, in place of a push to the base. */
type Deliver = (link: Link) => Promise<PublishResult>;

/** For links that have passed the checks. A handoff that must wait for a person is always a batch by itself. */
async function landOrHold(landing: Landing, links: Link[], deliver?: Deliver): Promise<PublishResult> {
  const [first] = links;
  if (first && deliver) return deliver(first);
  if (!first?.holds.length) return publish(landing, links);
  await hold(landing, first.entry.handoff, first.holds);
  return 'made';
}

/** The commits of the base that a culprit may collide with. None if it fails alone. */
async function partnersOf(landing: Landing, { handoff, comparison }: Ready, spent: number): Promise<BaseCommit[]> {
  const { repository } = landing.workspace;
  const gained = baseCommits(repository, comparison.fork, landing.base.commit);
  const beforeBatch = gained.findIndex(({ id }) => id === comparison.base) + 1;
  for (const trials: Trial[] = []; ; ) {
    const step = nextPartnerStep({ gained: gained.length, beforeBatch, spent }, trials);
    if ('suspects' in step) return step.suspects.flatMap((place) => gained[place - 1] ?? []);
    const tip = gained[step.count - 1]?.id ?? comparison.fork;
    const { squashed } = compareWithBase(repository, handoff.commit, tip);
    const merged = await mergeOnto(landing, tip, handoff.commit, squashed);
    const commit = 'tree' in merged && scaffold(repository, merged.tree, [tip, handoff.commit]);
    const what = `what ${handoff.branch} collides with`;
    trials.push({
      count: step.count,
      passed: commit !== false && !(await checkCandidate(landing, commit, what, [handoff])),
    });
  }
}

/** On a red base, each handoff is tried by itself, the newest first: that is the likeliest to be the fix. */
async function landFix(landing: Landing, ready: Ready[], onBase: Breakage, deliver?: Deliver): Promise<PublishResult> {
  for (const { handoff, after } of ready.toReversed()) {
    const group = ready.filter((one) => [handoff, ...after].some(({ id }) => id === one.handoff.id));
    if (group.some((one) => landing.decided.has(one.handoff.id))) continue;
    const links = await buildBatch(landing, group);
    const tree = links.at(-1)?.tree;
    if (!tree || landing.memory.failedTrees.has(tree)) continue;
    if (!(await tryLinks(landing, links))) return landOrHold(landing, links, deliver);
    landing.memory.failedTrees.add(tree);
  }
  throw redBase(landing, onBase);
}

/** `doubtsBase` says that the base was red in the last run. */
export async function landBatch(
  landing: Landing,
  ready: Ready[],
  doubtsBase: boolean,
  deliver?: Deliver,
): Promise<PublishResult> {
  const links = await buildBatch(landing, ready);
  if (links.length === 0) return 'made';
  const trials: (Trial & { breakage?: Breakage })[] = [];
  let landed = 0;
  for (;;) {
    const step = nextStep(links.length, trials, doubtsBase);
    if (step.kind === 'all-passed') return 'made';
    if (step.kind === 'check') {
      const tried = links.slice(landed, step.count);
      const breakage = await tryLinks(landing, tried);
      trials.push({ count: step.count, passed: !breakage, breakage });
      if (breakage || tried.length === 0) continue;
      if ((await landOrHold(landing, tried, deliver)) === 'moved') return 'moved';
      landed = step.count;
      continue;
    }
    const { breakage } = trials.findLast(({ count }) => count === (step.kind === 'blame' ? step.count : landed)) ?? {};
    if (!breakage) throw new Error('the search ended on a candidate that did not fail');
    if (step.kind === 'red-base') {
      for (const { count } of trials.filter(({ passed }) => !passed))
        landing.memory.failedTrees.add(links[count - 1]?.tree ?? '');
      return landFix(landing, ready, breakage, deliver);
    }
    const { entry } = links[landed] as Link;
    const partners = breakage.reason === 'checks-failed' ? await partnersOf(landing, entry, trials.length) : [];
    await sendBack(
      landing,
      entry.handoff,
      breakageFault(landing.base.name, breakage, partners, landing.workspace.shell),
    );
    return 'made';
  }
}
