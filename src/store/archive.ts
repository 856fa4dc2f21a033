// Moving items to their archive, and finding them there. An item is copied before it is removed, so a move that is cut
// short loses nothing.
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../base/collections.js';
import { logIgnored } from '../base/debug.js';
import { type Archiving, type Dated, pageWith } from '../records/archive.js';
import { type CollectionSpec, collectionSpecs, type List, pageSpec } from '../records/catalogue.js';
import { type AnyState, type Collection, collectionIn, type StoreData } from './store.js';

export class Archive {
  /** The name of the list in its collection. */
  readonly name: string;
  readonly keyOf: (item: Dated) => string;
  readonly rules: Archiving;

  /** `spec` has a list that declares an `archive`. */
  constructor(
    private readonly store: StoreData,
    private readonly spec: CollectionSpec,
  ) {
    const [name, list] = Object.entries(spec.lists).find(([, { archive }]) => archive) as [string, List];
    [this.name, this.keyOf, this.rules] = [name, list.keyOf, list.archive as Archiving];
  }

  static of(store: StoreData, spec: CollectionSpec): Archive | undefined {
    return Object.values(spec.lists).some(({ archive }) => archive) ? new Archive(store, spec) : undefined;
  }

  private page(number: number): Collection<{ items: Dated[] }> {
    return this.store.archive.page(pageSpec(this.spec, number)) as Collection<{ items: Dated[] }>;
  }

  private byPage(items: Dated[]): Map<number, Dated[]> {
    return groupBy(items, (item) => [this.rules.pageOf(this.keyOf(item))]);
  }

  /** The items with these keys, or all. */
  async read(keys?: string[]): Promise<Dated[]> {
    const numbers = keys ? new Set(keys.map(this.rules.pageOf)) : await this.store.archive.pages(this.spec);
    const found: Dated[][] = [];
    for (const number of [...numbers].sort((a, b) => a - b)) found.push((await this.page(number).read()).items);
    const wanted = new Set(keys);
    return found.flat().filter((item) => !keys || wanted.has(this.keyOf(item)));
  }

  /** Moves what is due in `state`. */
  async tidy(collection: Collection<AnyState>, state: AnyState): Promise<void> {
    const copies = new Map<string, Dated>();
    for (const [number, due] of this.byPage(this.rules.due(state[this.name] as Dated[]))) {
      const stored = await this.page(number).update((page) => {
        const items = pageWith(page.items, due, this.keyOf);
        return { state: { items }, result: items };
      });
      for (const item of stored) copies.set(this.keyOf(item), item);
    }
    if (copies.size === 0) return;
    await collection.update((now) => {
      const items = now[this.name] as Dated[];
      const gone = new Set(
        this.rules.due(items).filter((item) => isDeepStrictEqual(item, copies.get(this.keyOf(item)))),
      );
      return {
        state: gone.size > 0 ? { ...now, [this.name]: items.filter((item) => !gone.has(item)) } : undefined,
        result: undefined,
      };
    });
  }

  /** For an import: replaces the archive with what is due of `items`, and returns the rest. */
  async replace(items: Dated[]): Promise<Dated[]> {
    const due = new Set(this.rules.due(items));
    const pages = this.byPage([...due]);
    for (const number of new Set([...pages.keys(), ...(await this.store.archive.pages(this.spec))])) {
      await this.page(number).update(() => ({ state: { items: pages.get(number) ?? [] }, result: undefined }));
    }
    return items.filter((item) => !due.has(item));
  }
}

/** What the archive of the collection `name` holds under these keys, or all that it holds. */
export async function archived<Item extends Dated>(store: StoreData, name: string, keys?: string[]): Promise<Item[]> {
  if (keys?.length === 0) return [];
  const spec = collectionSpecs().find((each) => each.name === name) as CollectionSpec;
  return (await new Archive(store, spec).read(keys)) as Item[];
}

/** From now on, every change to a list that has an archive moves there what is due. */
export function keepTidy<Store extends StoreData>(store: Store): Store {
  for (const spec of collectionSpecs()) {
    const [archive, collection] = [Archive.of(store, spec), collectionIn(store, spec)];
    if (!archive) continue;
    const plain = { ...collection };
    collection.update = async (decide) => {
      const { state, result } = await plain.update((before, now) => {
        const decision = decide(before, now);
        return { state: decision.state, result: decision };
      });
      // The change stands whatever happens here. The next one tries again, and `doctor` reports a damaged page.
      if (state) await archive.tidy(plain, state).catch(logIgnored);
      return result;
    };
  }
  return store;
}
