// What several sections use. `page` is the board's data, with the agent in focus.
import { h } from './dom.js';

const HUES = [255, 55, 155, 320, 200, 100, 290, 5, 130, 228];

export function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** CSS variables for an agent's colour. Anyone else is grey. A name always goes with it. */
export function colour({ ids }, id) {
  const index = ids.indexOf(id);
  if (index < 0) return { hue: 260, vivid: 0.08 };
  return { hue: HUES[index % HUES.length] + 12 * Math.floor(index / HUES.length), vivid: 1 };
}

export function who(page, id) {
  return h('span.who', { vars: colour(page, id) }, id);
}

export function heading(title, note) {
  return h('header', {}, h('h2', {}, title), note && h('span.quiet', {}, note));
}

export function command(page, words) {
  return h('code.command', {}, `${page.project.program} ${words}`);
}

/** What an empty section says. With an agent in focus, the advice would mislead. */
export function nothing(page, what, ...advice) {
  if (page.focus) return h('p.empty', {}, `${what} for `, who(page, page.focus), '.');
  return h('p.empty', {}, h('strong', {}, `${what}. `), advice);
}

/** Whether something that concerns these agents is to be shown. */
export function inFocus({ focus }, ...ids) {
  return !focus || ids.includes(focus);
}

/** A list whose first rows show, and whose others are one click away. */
export function rows(items, shown, kind = 'ul.rows') {
  const rest = items.slice(shown);
  const more = () => h('summary', {}, `${rest.length} more`);
  return [
    h(kind, {}, items.slice(0, shown)),
    rest.length > 0 && h('details.more', { 'data-key': 'more' }, more(), h(kind, {}, rest)),
  ];
}
