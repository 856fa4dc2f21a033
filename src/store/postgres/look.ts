// One statement gives the clock, the heartbeats, who has new mail, every collection's stamp, and what is in those
// that have changed. A call's reads are all served from it, however many they are.
import { timestamp } from '../../core/answers/duration.js';
import { entry } from '../../core/team/agents.js';
import type { Rows, Statement } from './batch.js';
import type { Database } from './database.js';
import type { Known, Layout, Parts } from './layout.js';
import { SMALL_BYTES } from './list.js';
import { VERSION } from './migrations.js';
import { checkCurrent, noProject } from './schema.js';

/** The database's clock, in milliseconds. */
export const NOW = 'floor(extract(epoch from clock_timestamp()) * 1000)::float8';
/** The stamp of a collection that is newer than its project, until its first change. */
export const UNWRITTEN = 'unwritten';
/** A call that lasts longer, such as one that waits for a reviewer, looks again. */
const GOOD_FOR_MS = 1000;

export interface Look {
  /** The database's clock, carried on by ours. */
  now(): number;
  /** Without those that are large, have changed, and were not asked for. */
  collections: Map<string, Known>;
  /** By agent, in milliseconds. */
  heartbeats: Record<string, number>;
  /** The inboxes that may hold mail which nobody has announced. */
  withNews: Set<string>;
  /** The counts of unread mail that have been asked for since. */
  unread: Map<string, number>;
}

interface Looking {
  statement: Statement;
  read(rows?: Rows): Look;
}

type Found = [
  version: number,
  now: number,
  heartbeats: Record<string, number> | null,
  withNews: string[],
  /** `rest` is empty if it was too large to send. */
  changed: [name: string, stamp: string, rest: string, parts: Parts | null][],
];

/**
 * `$2` gives, by name, the stamp of what the process holds of each collection, and `$3` names one to send whatever its
 * size. Only those in `sent` give more than their stamps. The database sets up every subquery for every run, needed or
 * not, and that is most of its work: so the collections share those that they can.
 */
function lookingAt(sent: Layout[]): string {
  const row = (name: string): string => `from comunicate.collections where project = $1 and name = ${name}`;
  const stamps = `select name, held, coalesce((select stamp ${row('known.name')}), '${UNWRITTEN}') as stamp
    from json_each_text($2) known (name, held) offset 0`;
  const rest = `coalesce((select case when name = $3 || ' rest' or octet_length(stamp) < ${SMALL_BYTES} then stamp else '' end
    ${row("changed.name || ' rest'")}), '{}')`;
  const parts = sent.map(({ name, parts }) => `when '${name}' then ${parts}`).join(' ');
  return `select json_build_array(${VERSION}, ${NOW},
      (select json_object_agg(agent_id, floor(date_part('epoch', seen_at) * 1000 + 0.0005)::bigint)
       from comunicate.heartbeats where project = $1),
      array(select agent_id from comunicate.inboxes where project = $1 and sequence > announced),
      array(select json_build_array(name, stamp, ${rest}, case name ${parts} end) from (${stamps}) changed where stamp <> held)
    ) as found from comunicate.projects where id = $1`;
}

export function lastSeenIn({ heartbeats }: Look, agentId: string): string | undefined {
  const seenAt = entry(heartbeats, agentId);
  return seenAt === undefined ? undefined : timestamp(seenAt);
}

export class Looks {
  /** Until a call begins, every read looks afresh. */
  inCall = false;
  private readonly texts = new Map<string | undefined, string>();
  private readonly latest = new Map<string, Known>();
  /** The stamps at which collections were too large to be sent unasked. */
  private readonly large = new Map<string, string>();
  private held?: { look: Promise<Look>; until: number };
  /** Counts the times that `held` was dropped or replaced. */
  private turns = 0;

  constructor(
    private readonly database: Database,
    private readonly layouts: Layout[],
  ) {}

  forget(): void {
    this.held = undefined;
    this.turns++;
  }

  /**
   * For a caller that sends the statement along with its own. `written` is what those will have stored. With `alone`,
   * no collection but `wanted` is fetched.
   */
  statement(wanted = '', { written, alone }: { written?: Known; alone?: boolean } = {}): Looking {
    const { database, layouts, latest, large, texts } = this;
    const only = alone ? wanted : undefined;
    const text = texts.get(only) ?? lookingAt(layouts.filter(({ name }) => !alone || name === wanted));
    texts.set(only, text);
    const before = layouts.map(({ name }) => (name === wanted && written) || latest.get(name));
    const stamps = Object.fromEntries(
      layouts.map(({ name }, at) => [name, (name !== wanted && large.get(name)) || before[at]?.stamp || '']),
    );
    const read = ([row]: Rows = []): Look => {
      if (!row) throw noProject(database.address(), database.project);
      const [[version, now, heartbeats, withNews, changed], heardAt] = [row.found as Found, performance.now()];
      checkCurrent(database.address(), version);
      const collections = new Map<string, Known>();
      layouts.forEach((layout, at) => {
        const { name } = layout;
        const news = changed.find((one) => one[0] === name);
        const stamp = news ? news[1] : (stamps[name] as string);
        const same = [latest.get(name), before[at]].find((known) => known?.stamp === stamp);
        const known = same ?? (news?.[2] && news[3] ? layout.decoded(stamp, news[2], news[3]) : undefined);
        if (known) latest.set(name, known);
        if (known) collections.set(name, known);
        if (known || !alone) large.set(name, known ? '' : stamp);
      });
      return {
        now: () => now + Math.floor(performance.now() - heardAt),
        collections,
        heartbeats: heartbeats ?? {},
        withNews: new Set(withNews),
        unread: new Map(),
      };
    };
    return { statement: [text, [database.project, stamps, wanted]], read };
  }

  private hold(look: Promise<Look>): Promise<Look> {
    const held = { look, until: Infinity };
    this.held = this.inCall ? held : undefined;
    look.then(
      () => (held.until = performance.now() + GOOD_FOR_MS),
      () => (held.until = 0),
    );
    return look;
  }

  /** Looks now, whatever is held. */
  afresh(wanted?: string): Promise<Look> {
    this.turns++;
    return this.hold(
      this.database.checking(async (sql) => {
        const { statement, read } = this.statement(wanted);
        return read(await sql.query(...statement));
      }),
    );
  }

  /** The call's look, which holds the collection `wanted`. */
  async current(wanted?: string): Promise<Look> {
    const look = this.held && performance.now() < this.held.until ? await this.held.look : undefined;
    return look && (!wanted || look.collections.has(wanted)) ? look : this.afresh(wanted);
  }

  /** Runs a write, which gives the look as it leaves it. If another look was taken meanwhile, either may be behind. */
  async writing<T>(write: () => Promise<[result: T, after: Look | ((before: Look) => Look)]>): Promise<T> {
    const { turns } = this;
    const [result, after] = await write().catch((error) => {
      this.forget();
      throw error;
    });
    if (turns !== this.turns++) this.held = undefined;
    else if (typeof after !== 'function') this.hold(Promise.resolve(after));
    else if (this.held) {
      this.held.look = this.held.look.then(after);
      this.held.look.catch(() => {});
    }
    return result;
  }

  /** So that the next look need not fetch what this process has just written. */
  remember(name: string, known: Known): void {
    this.latest.set(name, known);
  }
}
