import { ago } from './clock.js';
import { h } from './dom.js';
import { command, counted, heading, inFocus, nothing, rows, who } from './pieces.js';

const TYPES = { assistance_request: 'asks for help', task_update: 'task', notification: 'notice' };

function addressing(page, { senderId, to, type, priority }) {
  return h(
    'span',
    {},
    who(page, senderId),
    h('span.quiet', {}, ' to '),
    who(page, to === '*' ? 'everyone' : to),
    priority !== 'normal' && [' ', h('span.badge', { 'data-kind': priority }, priority)],
    TYPES[type] && [' ', h('span.badge', {}, TYPES[type])],
  );
}

function post(page, message) {
  const { content, cut, sentAt, unreadBy } = message;
  return h(
    'li',
    {},
    h('div.line', {}, addressing(page, message), ago(sentAt)),
    h('p.content', {}, content, cut > 0 && h('span.quiet', {}, ` … and ${counted(cut, 'more character')}`)),
    unreadBy.length > 0 && h('div.quiet', {}, `Not yet read by ${unreadBy.join(', ')}`),
  );
}

/** Closed, a thread shows its latest message. */
function thread(page, { id, posts }) {
  const latest = posts.at(-1);
  const facts = [posts.length > 1 && counted(posts.length, 'message'), latest.unreadBy.length > 0 && 'unread'];
  const summary = h(
    'summary',
    {},
    h('span.line.closed', {}, addressing(page, latest), ago(latest.sentAt)),
    h('span.preview.closed', {}, latest.content.slice(0, 300)),
    h('span.quiet.closed', {}, facts.filter(Boolean).join(' · ')),
    h('span.quiet.opened', {}, counted(posts.length, 'message')),
  );
  const all = posts.map((message) => post(page, message));
  return h('li', {}, h('details.thread', { 'data-key': id }, summary, h('ol.posts', {}, all)));
}

export function threads(page) {
  const concerns = ({ senderId, recipients }) => inFocus(page, senderId, ...recipients);
  const items = page.threads.filter(({ posts }) => posts.some(concerns)).map((one) => thread(page, one));
  const advice = ['What agents tell each other appears here. Start a thread:', command(page, 'send <agent> "<text>"')];
  return [heading('Messages'), items.length > 0 ? rows(items, 5) : nothing(page, 'No messages', advice)];
}
