import { ago } from './clock.js';
import { h } from './dom.js';
import { colour, command, counted, heading } from './pieces.js';

function health({ halts }, { id, active, lastSeen }) {
  if (halts.some(({ agentId }) => agentId === id)) return h('span.health.halted', {}, 'halted');
  if (active) return h('span.health.active', {}, 'active');
  return h('span.health', {}, lastSeen ? ['seen ', ago(lastSeen)] : 'never seen');
}

function card(page, agent) {
  const { id, role, domains, taskId, claims, unread } = agent;
  const task = page.tasks.find((one) => one.id === taskId);
  const facts = [role, claims > 0 && counted(claims, 'claim'), unread > 0 && `${unread} unread`];
  const attributes = {
    type: 'button',
    'data-key': id,
    'data-agent': id,
    'aria-pressed': String(page.focus === id),
    title: domains.length > 0 ? `Domains: ${domains.join(', ')}` : 'No domain',
    vars: colour(page, id),
  };
  const doing = task ? [task.status === 'blocked' && h('b', {}, 'Blocked: '), task.title] : taskId;
  return h(
    'button.agent',
    attributes,
    h('span.line', {}, h('strong', {}, id), health(page, agent)),
    h('span.quiet', {}, facts.filter(Boolean).join(' · ')),
    doing ? h('span.doing', {}, doing) : h('span.doing.quiet', {}, 'No task in progress'),
  );
}

function firstSteps(page) {
  const step = (text, words) => h('li', {}, text, command(page, words));
  return h(
    'div.panel.steps',
    {},
    heading('No agents yet'),
    h(
      'ol',
      {},
      step('Make an agent, and give it a part of the repository.', 'create-agent backend --domain src/api'),
      step('Guard commits and pushes.', 'install-hooks'),
      step('Start your client as that agent. It appears here by itself.', 'run backend -- <client>'),
    ),
  );
}

export function agents(page) {
  if (page.agents.length === 0) return firstSteps(page);
  const hint = page.focus
    ? `Showing ${page.focus} only. Choose it again, or press Esc, for all.`
    : 'Choose one to see only its work.';
  const cards = page.agents.map((agent) => h('li', {}, card(page, agent)));
  return [heading('Agents', hint), h('ul.cards', {}, cards)];
}
