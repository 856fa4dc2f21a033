// Divides a project's parts among agents, by where its recent changes were made.
import { posix } from 'node:path';
import { groupBy } from '../base/collections.js';
import { isWithin, patternFault, selfAndFolders } from '../base/paths.js';
import { isBookkeeping, isTestFolder, type Layout, type Part, patternsFor } from './layout-rules.js';

export interface Member {
  id: string;
  role: string;
  domains: string[];
  capabilities?: string[];
}

/** The paths of each recent change. */
export type History = string[][];

const LARGEST_TEAM = 8;
const RESERVED_IDS = ['devops', 'person'];
/** With fewer changes to the source, as in a shallow clone, the parts' sizes stand in for the history. */
const TELLING_HISTORY = 20;
/** A part is worth an agent with this share of the recent work, or this share of the source. */
const [BUSY, LARGE] = [0.04, 0.15];
/** A part joins an agent if this share of its work also touched that agent's parts. The second is for small parts. */
const [COUPLED, RELATED] = [0.5, 0.25];
/** Parts count as changed together only after this many changes, each to no more than this many parts. */
const [FEWEST_TOGETHER, WIDEST_CHANGE] = [3, 5];
/** While more than this share of the changes needs several agents, two are joined, down to this many. */
const [MOST_CROSSING, SMALLEST_JOINED_TEAM] = [0.2, 4];

/** Parts that go to one agent. The first gives the name. */
interface Group {
  parts: Part[];
  /** The changes that touched the parts, each with its weight. A change to n parts weighs 1/n for each. */
  work: Map<number, number>;
  /** The group holds what no other agent has. */
  isRest?: boolean;
}

const sum = (numbers: Iterable<number>): number => [...numbers].reduce((total, one) => total + one, 0);
const workOf = ({ work }: Group): number => sum(work.values());
const sizeOf = ({ parts }: Group): number => sum(parts.map(({ size }) => size));
const folderOf = ({ parts }: Group): string => parts[0]?.folder ?? '.';
const ownersOf = ({ parts }: Group): string => parts[0]?.owners ?? '';
const busiestFirst = (a: Group, b: Group): number => workOf(b) - workOf(a) || sizeOf(b) - sizeOf(a);

function join(group: Group, other: Group): Group {
  group.parts.push(...other.parts);
  for (const [change, weight] of other.work) group.work.set(change, (group.work.get(change) ?? 0) + weight);
  return group;
}

/** The first of the groups with the highest score, if that score is `least` or more. */
function best(groups: Group[], score: (group: Group) => number, least: number): Group | undefined {
  const scores = groups.map(score);
  const highest = Math.max(...scores);
  return highest >= least ? groups[scores.indexOf(highest)] : undefined;
}

/** For each change to the parts, the ones that it touched. A file that is gone counts for the folder that it was in. */
function partsChanged(parts: Part[], history: History): Part[][] {
  const byFolder = new Map(parts.map((part) => [part.folder, part]));
  const partOf = (path: string): Part[] => {
    const folders = path.includes('/') ? selfAndFolders(path).slice(1) : ['.'];
    const part = byFolder.get(folders.find((folder) => byFolder.has(folder)) ?? '');
    return part && (!part.isLoose || part.files.includes(path)) ? [part] : [];
  };
  const changes = history.map((paths) => [...new Set(paths.flatMap(partOf))]).filter(({ length }) => length > 0);
  return changes.length < TELLING_HISTORY ? [] : changes;
}

/** One group for each part, except that those with the same code owners are together. */
function firstGroups(parts: Part[], history: History): Group[] {
  const groups = new Map(parts.map((part): [Part, Group] => [part, { parts: [part], work: new Map() }]));
  const work = history.map((paths) => paths.filter((path) => !isBookkeeping(path)));
  for (const [change, touched] of partsChanged(parts, work).entries()) {
    for (const part of touched) groups.get(part)?.work.set(change, 1 / touched.length);
  }
  const byOwners = groupBy([...groups.values()].sort(busiestFirst), (group): unknown[] => [ownersOf(group) || group]);
  return [...byOwners.values()].map((same) => same.reduce(join)).sort(busiestFirst);
}

/** The share of a group's work that also touched the other. */
function coupling(group: Group, other: Group): number {
  const together = [...group.work].filter(([change, weight]) => other.work.has(change) && weight >= 1 / WIDEST_CHANGE);
  return together.length < FEWEST_TOGETHER ? 0 : sum(together.map(([, weight]) => weight)) / workOf(group);
}

function commonStart(a: string[], b: string[]): number {
  const differs = a.findIndex((word, at) => word !== b[at]);
  return differs < 0 ? a.length : differs;
}

/** Joins each small group to the busiest whose name starts alike, as `react-query-devtools` to `react-query`. */
function inFamilies(groups: Group[], isSmall: (group: Group) => boolean): Group[] {
  const starts = (group: Group): string[] =>
    selfAndFolders(posix.basename(folderOf(group)).replace(/[-_.]/g, '/')).reverse();
  const sharing = groupBy(groups, starts);
  // A verb shows no kinship, and a start that most names have is the project's name.
  const isTelling = (start: string): boolean =>
    !/(^|\/)(get|is|use|create)$/.test(start) && (sharing.get(start)?.length ?? 0) <= groups.length / 2;
  const families = groupBy(groups, (group): unknown[] => [starts(group).find(isTelling) ?? group]);
  return [...families.values()]
    .flatMap((family) => {
      const joining = family.filter((group, at) => at === 0 || isSmall(group));
      return [...family.filter((group) => !joining.includes(group)), joining.reduce(join)];
    })
    .sort(busiestFirst);
}

/** The busiest groups get an agent each. Every other joins the one that it is closest to, or an agent for the rest. */
function grouped(all: Group[]): Group[] {
  const [work, size] = [sum(all.map(workOf)), sum(all.map(sizeOf))];
  const isWorthAnAgent = (group: Group): boolean =>
    sizeOf(group) > 0 &&
    (work > 0
      ? workOf(group) >= work * BUSY || sizeOf(group) >= size * LARGE
      : group.parts.some(({ isLoose }) => !isLoose));
  // Code owners keep their own parts, and only those, if there is room for them all.
  const owned = all.filter((group) => ownersOf(group) && sizeOf(group) > 0);
  const fixed = owned.length < LARGEST_TEAM ? owned : [];
  const candidates = inFamilies(
    all.filter((group) => !fixed.includes(group)),
    (group) => (work > 0 ? !isWorthAnAgent(group) : all.length > LARGEST_TEAM),
  );
  const room = LARGEST_TEAM - fixed.length;

  const leaders: Group[] = [];
  const small: Group[] = [];
  for (const group of candidates) {
    const partner = best(leaders, (leader) => coupling(group, leader), COUPLED);
    if (!isWorthAnAgent(group)) small.push(group);
    else if (partner) join(partner, group);
    else (leaders.length < room - 1 ? leaders : small).push(group);
  }
  const left: Group[] = [];
  for (const group of small) {
    const surrounds = ({ parts }: Group): boolean =>
      parts.some(({ folder, isLoose }) => !isLoose && isWithin(folderOf(group), folder));
    const partner = leaders.find(surrounds) ?? best(leaders, (leader) => coupling(group, leader), RELATED);
    if (partner) join(partner, group);
    else left.push(group);
  }

  const rest = left.reduce(join, { parts: [], work: new Map(), isRest: left.filter(sizeOf).length > 1 });
  if (isWorthAnAgent(rest) || (leaders.length === 0 && sizeOf(rest) > 0)) return [...fixed, ...leaders, rest];
  for (const group of left) {
    const nearness = (other: Group): number => commonStart(folderOf(group).split('/'), folderOf(other).split('/'));
    best(leaders.length > 0 ? leaders : fixed, nearness, 0)?.parts.push(...group.parts);
  }
  return [...fixed, ...leaders];
}

/** Joins the two groups that most changes needed together, for as long as too many changes need a claim. */
function withFewCrossings(groups: Group[], changes: Part[][]): Group[] {
  const places = new Map(groups.flatMap(({ parts }, at) => parts.map((part) => [part, at])));
  const crossing = changes
    .map((parts) => [...new Set(parts.flatMap((part) => places.get(part) ?? []))].sort())
    .filter(({ length }) => length > 1);
  if (groups.length <= SMALLEST_JOINED_TEAM || crossing.length <= changes.length * MOST_CROSSING) return groups;
  // Code owners stay apart. So does the agent for the rest, or one agent would have nearly everything.
  const mayJoin = (pair: number[]): boolean =>
    pair.length === 2 && !groups.some((group, at) => pair.includes(at) && (group.isRest || ownersOf(group)));
  const [most = []] = [...groupBy(crossing.filter(mayJoin), (pair) => [`${pair}`]).values()].sort(
    (a, b) => b.length - a.length,
  );
  if (most.length < FEWEST_TOGETHER) return groups;
  const pair = groups.filter((_, at) => most[0]?.includes(at));
  return withFewCrossings([pair.reduce(join), ...groups.filter((group) => !pair.includes(group))], changes);
}

function slug(text: string): string {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase();
  return (plain.match(/[a-z0-9]+/g) ?? []).join('-').slice(0, 56);
}

/** Each is named after its folder. Where two would share a name, both are named after their whole paths. */
function idsFor(groups: Group[]): string[] {
  const folders = groups.map((group) => (group.isRest ? 'common' : folderOf(group).replace(/^\.$/, 'root')));
  const short = folders.map((folder) => slug(posix.basename(folder)));
  const taken = new Set(RESERVED_IDS);
  return folders.map((folder, at) => {
    const name = short[at] ?? '';
    const isUnique = name !== '' && !RESERVED_IDS.includes(name) && short.indexOf(name) === short.lastIndexOf(name);
    const wanted = isUnique ? name : slug(folder) || 'dev';
    let id = wanted;
    for (let count = 2; taken.has(id); count++) id = `${wanted}-${count}`;
    taken.add(id);
    return id;
  });
}

/** Returns a function that gives the folders of tests named after a part: `tests/web`, or `apps/web-e2e`. */
function testsApart({ parts, shared }: Layout, files: string[]): (part: Part) => string[] {
  const subjectOf = (folder: string): string => posix.basename(folder).replace(/[-_.](tests?|e2e)$/i, '');
  const outer = new Set(shared.filter(isTestFolder));
  const inner = files.flatMap((file) =>
    selfAndFolders(file).filter((path) => path !== file && outer.has(posix.dirname(path))),
  );
  const byName = groupBy([...new Set([...outer, ...inner])], (folder) => [subjectOf(folder)]);
  const namesakes = groupBy(parts, ({ folder }) => [posix.basename(folder)]);
  return ({ folder }) => {
    const name = posix.basename(folder);
    return namesakes.get(name)?.length === 1 ? (byName.get(name) ?? []) : [];
  };
}

/** `from` says what the team follows, for a person to read. */
export function proposeTeam(layout: Layout, files: string[], history: History): { developers: Member[]; from: string } {
  const groups = withFewCrossings(grouped(firstGroups(layout.parts, history)), partsChanged(layout.parts, history));
  const [first] = groups;
  if (!first || (groups.length === 1 && folderOf(first) === '.')) {
    return { developers: [{ id: 'dev', role: 'dev', domains: ['**'] }], from: 'no source folders were found' };
  }
  const testsOf = groups.length > 1 ? testsApart(layout, files) : (): string[] => [];
  const ids = idsFor(groups);
  const developers = groups.map(({ parts }, at) => {
    const own = new Set(parts.flatMap((part) => part.files));
    const tests = parts.flatMap(testsOf).filter((folder) => !patternFault(folder));
    // The role is spelled out: a folder named like a role must not give its agent that role's rights.
    return { id: ids[at] ?? '', role: 'dev', domains: [...patternsFor(own, files), ...tests] };
  });
  const basis = layout.parts.some(({ owners }) => owners) ? 'CODEOWNERS' : 'the packages and source folders';
  return {
    developers: developers.sort((a, b) => (a.id < b.id ? -1 : 1)),
    from: groups.some(workOf) ? `${basis}, grouped by recent changes` : basis,
  };
}

/** The agent that may push. It gets the tooling that no other agent has. */
export function proposeDevops({ tooling }: Layout, others: Member[]): Member {
  const given = others.flatMap(({ domains }) => domains);
  return {
    id: 'devops',
    role: 'devops',
    domains: tooling.filter((path) => !given.includes(path) && !patternFault(path)),
  };
}
