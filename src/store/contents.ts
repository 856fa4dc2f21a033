// Reading all that a store holds, and putting it into another.
import { isLive } from '../core/claims/claim-index.js';
import { type Contents, type Lists, lackingFrom } from '../core/records/contents.js';
import { CONTEXT_SECTIONS, type ContextSection, type ContextState } from '../core/teamwork/context.js';
import type { Collection } from './collection.js';
import type { StoreData, WholeStore } from './whole.js';

function inSection(section: ContextSection, { entries }: ContextState): Lists['context'] {
  return entries.map((entry) => ({ section, ...entry }));
}

/** `declared` are the config's agents, which can have a heartbeat and no record. Expired claims are left out. */
export async function readContents(store: StoreData, declared: string[]): Promise<Contents> {
  const { adminTokenHash, agents } = await store.agents.read();
  const [{ sequence, claims }, now] = [await store.claims.read(), await store.now()];
  const { handoffs } = await store.handoffs.read();
  const lastSeen = await store.presence.read();
  const context: Lists['context'][] = [];
  for (const section of CONTEXT_SECTIONS) context.push(inSection(section, await store.context[section].read()));
  const bundles: Contents['bundles'] = new Map();
  for (const { id } of handoffs) {
    const bundle = await store.bundles.get(id);
    if (bundle) bundles.set(id, bundle);
  }
  return {
    adminTokenHash,
    claimSequence: sequence,
    agents,
    claims: claims.filter((claim) => isLive(claim, now)),
    ...(await store.tasks.read()),
    context: context.flat(),
    messages: await store.mail.everything(),
    ...(await store.reviews.read()),
    handoffs,
    bundles,
    heartbeats: [...new Set([...agents.map(({ id }) => id), ...declared])].flatMap((agentId) => {
      const at = lastSeen(agentId);
      return at ? [{ agentId, at }] : [];
    }),
    audit: await store.audit.recent(Infinity),
  };
}

export interface Writing {
  /** What the store held a moment ago. */
  held: Contents;
  /** Is shown each list under its lock, just before it is replaced, and throws to stop the import. */
  admit(current: Partial<Lists>): void;
  clearMail: boolean;
}

/** Running it again finishes one that was cut short. The agents go last, so that none works on half of the data. */
export async function writeContents(store: WholeStore, contents: Contents, writing: Writing): Promise<void> {
  const { held, admit, clearMail } = writing;
  const { agents, claims, tasks, attempts, waivers, handoffs } = contents;
  const put = <State>(
    collection: Collection<State>,
    listsOf: (state: State, now: number) => Partial<Lists>,
    next: (state: State) => State,
  ): Promise<void> =>
    collection.update((state, now) => {
      admit(listsOf(state, now));
      return { state: next(state), result: undefined };
    });

  await store.appendAudit(lackingFrom(held.audit, contents.audit));
  if (clearMail) await store.clearMail();
  await store.mail.load(contents.messages);
  for (const [id, bundle] of contents.bundles) await store.bundles.put(id, bundle);
  await put(
    store.handoffs,
    (state) => state,
    () => ({ handoffs }),
  );
  for (const id of held.bundles.keys()) if (!contents.bundles.has(id)) await store.bundles.remove(id);
  await put(
    store.reviews,
    (state) => state,
    () => ({ attempts, waivers }),
  );
  await put(
    store.tasks,
    (state) => state,
    () => ({ tasks }),
  );
  for (const section of CONTEXT_SECTIONS) {
    const entries = contents.context
      .filter((entry) => entry.section === section)
      .map(({ section: _, ...entry }) => entry);
    await put(
      store.context[section],
      (state) => ({ context: inSection(section, state) }),
      () => ({ entries }),
    );
  }
  const highest = claims.reduce((most, { sequence }) => Math.max(most, sequence), contents.claimSequence);
  await put(
    store.claims,
    (state, now) => ({ claims: state.claims.filter((claim) => isLive(claim, now)) }),
    (state) => ({ sequence: Math.max(state.sequence, highest), claims }),
  );
  const lastSeen = await store.presence.read();
  for (const { agentId, at } of contents.heartbeats) {
    if (at > (lastSeen(agentId) ?? '')) await store.setLastSeen(agentId, at);
  }
  await put(
    store.agents,
    (state) => state,
    (state) => ({ adminTokenHash: state.adminTokenHash ?? contents.adminTokenHash, agents }),
  );
}
