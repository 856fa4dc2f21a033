// Every collection that a store holds. Both stores, export and import, `doctor` and the watchers work from this.
import { type Archiving, CONTEXT_ARCHIVING, TASK_ARCHIVING } from './archive.js';
import { ALLOWANCE, CLAIM, isLive, isWaiting, lasts, REFUSED_PATH, TURN } from './claims.js';
import { DROPPED, HANDOFF, RUN, STOP } from './handoffs.js';
import { APPROVAL, KEPT_CLAIMS, NOTIFIED, REQUEST } from './needs.js';
import { ATTEMPTS, WAIVER } from './reviews.js';
import { AGENT_RUN, SUPERVISOR } from './runs.js';
import { count, type Fields, optional, type RecordOf, record, type Shape, text } from './shape.js';
import { CONTEXT_ENTRY, CONTEXT_SECTIONS, type ContextSection, TASK } from './tasks.js';
import { AGENT_RECORD } from './team.js';

export interface List<Item = object> {
  shape: Shape<Item>;
  /** What no two items share, and what stays the same when one changes. */
  keyOf(item: Item): string;
  /** An export leaves out the items that are not live. */
  isLive?(item: Item, now: number): boolean;
  /** For at most one list of a collection, whose items have an `updatedAt`. */
  archive?: Archiving<Item>;
  /** For counting, where the list's name without its `s` will not do. */
  nouns?: [one: string, many: string];
  /** Only for the lists that the PostgreSQL schema has a table for. */
  table?: string;
}

/** A new collection gives only `lists`. The rest is how version 1 laid out its own. */
interface Declaration {
  /** By their names in an export, which no two collections may share. */
  lists: Record<string, List>;
  values?: Fields;
  file?: string;
  topic?: string;
}

export function list<Of extends Fields>(
  fields: Of,
  keyOf: (item: RecordOf<Of>) => string,
  more?: Omit<List<RecordOf<Of>>, 'shape' | 'keyOf'>,
): List<RecordOf<Of>> {
  return { shape: record(fields), keyOf, ...more };
}

export const CATALOGUE = {
  agents: {
    file: 'registry/agents.json',
    values: { adminTokenHash: optional(text) },
    lists: { agents: list(AGENT_RECORD, ({ id }) => id, { table: 'agents' }) },
  },
  claims: {
    file: 'registry/claims.json',
    values: { sequence: count },
    lists: { claims: list(CLAIM, ({ sequence }) => String(sequence), { table: 'claims', isLive }) },
  },
  tasks: {
    file: 'registry/tasks.json',
    lists: { tasks: list(TASK, ({ id }) => id, { table: 'tasks', archive: TASK_ARCHIVING }) },
  },
  reviews: {
    file: 'review/reviews.json',
    lists: {
      attempts: list(ATTEMPTS, ({ agentId, branch }) => `${agentId} ${branch}`, {
        table: 'review_attempts',
        nouns: ['failed review', 'failed reviews'],
      }),
      waivers: list(WAIVER, ({ finding }) => finding.id, { table: 'waivers' }),
    },
  },
  handoffs: {
    file: 'review/handoffs.json',
    topic: 'reviews',
    lists: { handoffs: list(HANDOFF, ({ id }) => id, { table: 'handoffs' }) },
  },
  needs: {
    lists: {
      requests: list(REQUEST, ({ id }) => id),
      approvals: list(APPROVAL, ({ id }) => id),
      keptClaims: list(KEPT_CLAIMS, ({ agentId }) => agentId, { nouns: ['ended run', 'ended runs'] }),
      notified: list(NOTIFIED, ({ id }) => id, { nouns: ['notification', 'notifications'] }),
    },
  },
  waits: {
    lists: {
      turns: list(TURN, ({ id }) => id, { isLive: isWaiting }),
      refusedPaths: list(REFUSED_PATH, ({ agentId, path }) => `${agentId} ${path}`, {
        nouns: ['refused path', 'refused paths'],
      }),
    },
  },
  allowances: {
    lists: { allowances: list(ALLOWANCE, ({ agentId, path }) => `${agentId} ${path}`, { isLive: lasts }) },
  },
  landing: {
    lists: {
      dropped: list(DROPPED, ({ commit }) => commit, { nouns: ['withdrawn commit', 'withdrawn commits'] }),
      stops: list(STOP, ({ base }) => base),
      runs: list(RUN, ({ id }) => id, { isLive: () => false }),
    },
  },
  runs: {
    lists: {
      agentRuns: list(AGENT_RUN, ({ id }) => id, { isLive: () => false, nouns: ['run', 'runs'] }),
      supervisors: list(SUPERVISOR, ({ id }) => id, { isLive: () => false }),
    },
  },
} satisfies Record<string, Declaration>;

export type CollectionName = keyof typeof CATALOGUE;

export type StateOf<Name extends CollectionName, Of extends Declaration = (typeof CATALOGUE)[Name]> = {
  [Part in keyof Of['lists']]: ReturnType<Of['lists'][Part]['shape']>[];
} & (Of['values'] extends Fields ? RecordOf<Of['values']> : unknown);

export interface CollectionSpec extends Required<Declaration> {
  name: string;
  /** Shared context is a collection for each section. They share a table, and a list in an export. */
  section?: ContextSection;
}

export function collectionSpecs(): CollectionSpec[] {
  const lists = { entries: list(CONTEXT_ENTRY, ({ key }) => key, { table: 'context', archive: CONTEXT_ARCHIVING }) };
  return [
    ...Object.entries(CATALOGUE).map(([name, declared]) => ({ name, ...(declared as Declaration) })),
    ...CONTEXT_SECTIONS.map((section) => {
      return { name: `context/${section}`, file: `context/${section}.json`, topic: 'context', section, lists };
    }),
  ].map((spec) => ({ file: `collections/${spec.name}.json`, topic: spec.name, values: {}, ...spec }));
}

/** One page of a collection's archive. To a store it is one more collection, with the list `items`. */
export function pageSpec({ name: owner, lists }: CollectionSpec, page: number): CollectionSpec {
  const { shape, keyOf } = Object.values(lists).find(({ archive }) => archive) as List;
  const name = `archive/${owner}/${page}`;
  return { name, file: `${name}.json`, topic: 'archive', values: {}, lists: { items: { shape, keyOf } } };
}
