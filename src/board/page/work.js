// Claims, tasks and handoffs.
import { ago, timeLeft } from './clock.js';
import { h } from './dom.js';
import { colour, command, heading, inFocus, nothing, rows, who } from './pieces.js';

function firstOf(sent, total) {
  return total > sent.length && `The first ${sent.length} of ${total.toLocaleString('en')}.`;
}

export function claims(page) {
  const row = (claim) =>
    h(
      'li.split',
      { vars: colour(page, claim.agentId) },
      h('div', {}, h('code.path', {}, claim.path), claim.reason && h('div.quiet', {}, claim.reason)),
      h('div.aside', {}, who(page, claim.agentId), timeLeft(claim)),
    );
  const items = page.claims.filter(({ agentId }) => inFocus(page, agentId)).map(row);
  const advice = ['An agent takes one to edit outside its domain:', command(page, 'claim <path> --reason "<why>"')];
  return [
    heading('Claims', firstOf(page.claims, page.totals.claims)),
    items.length > 0 ? rows(items, 8) : nothing(page, 'No claims', advice),
  ];
}

export function tasks(page) {
  const row = ({ id, title, status, assignee, waitingFor }) =>
    h(
      'li.split',
      {},
      h(
        'div',
        {},
        h('span.quiet', {}, `${id} `),
        title,
        waitingFor.length > 0 && h('span.quiet', {}, ` · after ${waitingFor.join(', ')}`),
      ),
      h(
        'div.aside',
        {},
        assignee ? who(page, assignee) : h('span.quiet', {}, 'free'),
        h('span.badge', { 'data-kind': status }, status.replace('_', ' ')),
      ),
    );
  const items = page.tasks.filter(({ assignee }) => inFocus(page, assignee)).map(row);
  const notes = [firstOf(page.tasks, page.totals.tasks), page.finishedTasks > 0 && `${page.finishedTasks} finished.`];
  const advice = ['Give the team one:', command(page, 'task create "<title>"')];
  return [
    heading('Tasks', notes.filter(Boolean).join(' ')),
    items.length > 0 ? rows(items, 8) : nothing(page, 'No unfinished tasks', advice),
  ];
}

export function worktrees(page) {
  const row = ({ path, agentId, branch, taskId, stage, ahead, behind, dirty, operation, conflicts, unknown }) => {
    const facts = [taskId, ahead !== null && `${ahead} ahead, ${behind} behind`, dirty > 0 && `${dirty} uncommitted`];
    const troubles = [
      operation && `In the middle of a ${operation}`,
      ...conflicts.map((one) => `Conflicts with ${one.with} in ${one.paths.slice(0, 5).join(', ')}`),
      unknown && `Unknown: ${unknown}`,
    ];
    return h(
      'li.split',
      {},
      h(
        'div',
        {},
        h('code', { title: path }, branch ?? path),
        h('div.quiet', {}, facts.filter(Boolean).join(' · ')),
        troubles.filter(Boolean).map((text) => h('div', {}, h('b', {}, text))),
      ),
      h('div.aside', {}, agentId && who(page, agentId), stage && h('span.badge', {}, stage)),
    );
  };
  const items = page.worktrees.filter(({ agentId }) => inFocus(page, agentId)).map(row);
  return items.length > 0 && [heading('Worktrees', page.base && `Against ${page.base}.`), rows(items, 6)];
}

export function handoffs(page) {
  const row = ({ agentId = '(person)', branch, title, createdAt }) =>
    h(
      'li',
      {},
      h('div.line', {}, h('span', {}, who(page, agentId), ' ', h('code', {}, branch)), ago(createdAt)),
      title,
    );
  const items = page.handoffs.filter(({ agentId }) => inFocus(page, agentId)).map(row);
  return items.length > 0 && [heading('Waiting to be shipped'), rows(items, 4)];
}
