// Draws each section again only when what it shows has changed, so that a selection or a screen reader keeps its place.
import { agents } from './agents.js';
import { setClock } from './clock.js';
import { h, refill } from './dom.js';
import { map } from './map.js';
import { counted } from './pieces.js';
import { threads } from './threads.js';
import { failure, halts, refusals } from './trouble.js';
import { claims, handoffs, tasks, worktrees } from './work.js';

function summary(page) {
  const link = (id, text) => h('a', { href: `#${id}`, 'data-key': id }, text);
  const active = page.agents.filter((agent) => agent.active).length;
  return [
    link('agents', `${active} of ${counted(page.agents.length, 'agent')} active`),
    link('claims', counted(page.totals.claims, 'claim')),
    link('tasks', counted(page.totals.tasks, 'task')),
    link('threads', counted(page.threads.length, 'thread')),
    link('refusals', counted(page.refusals.length, 'refusal')),
  ];
}

/** By its element's id: how a section is drawn, and what it rests on besides the team's colours and the focus. */
const SECTIONS = {
  failure: [failure, (page) => page.failure],
  summary: [
    summary,
    (page) => [page.agents.map(({ active }) => active), page.totals, page.threads.length, page.refusals.length],
  ],
  halts: [halts, (page) => page.halts],
  agents: [
    agents,
    (page) => [
      page.agents.map((agent) => ({ ...agent, lastSeen: agent.active || agent.lastSeen })),
      page.tasks,
      page.halts,
    ],
  ],
  map: [map, (page) => [page.map, page.agents.map(({ domains }) => domains)]],
  claims: [claims, (page) => [page.claims, page.totals.claims]],
  tasks: [tasks, (page) => [page.tasks, page.totals.tasks, page.finishedTasks]],
  worktrees: [worktrees, (page) => [page.worktrees, page.base]],
  handoffs: [handoffs, (page) => page.handoffs],
  threads: [threads, (page) => page.threads],
  refusals: [refusals, (page) => page.refusals],
};

const drawn = new Map();
let page = {};

function setTitle() {
  const name = page.project?.name;
  document.getElementById('project').textContent = name ?? 'comunicate';
  const halted = page.halts?.length > 0 ? `(${page.halts.length} halted) ` : '';
  document.title = name ? `${halted}${name} · comunicate` : 'comunicate';
}

/** `update` holds what has changed. */
export function render(update) {
  if (update.now && !update.failure) setClock(update.now);
  page = { ...page, ...update };
  page.ids = page.agents?.map(({ id }) => id) ?? [];
  if (!page.ids.includes(page.focus)) page.focus = undefined;
  for (const [id, [draw, restsOn]] of Object.entries(SECTIONS)) {
    // When the very first read fails, there is only the failure.
    if (!page.agents && id !== 'failure') continue;
    const basis = JSON.stringify([page.ids, page.focus, restsOn(page)]);
    if (drawn.get(id) !== basis) refill(document.getElementById(id), draw(page));
    drawn.set(id, basis);
  }
  setTitle();
}

export function toggleFocus(id) {
  render({ focus: page.focus === id ? undefined : id });
}

export function clear() {
  page = {};
  drawn.clear();
  for (const id of Object.keys(SECTIONS)) refill(document.getElementById(id), []);
  setTitle();
}
