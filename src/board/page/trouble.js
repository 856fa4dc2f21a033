// What went wrong: a store that cannot be read, halted reviews, refusals.
import { ago } from './clock.js';
import { h } from './dom.js';
import { command, counted, heading, inFocus, nothing, rows, who } from './pieces.js';

export function failure({ failure }) {
  if (!failure) return [];
  const title = h('strong', {}, 'The store cannot be read, so this page is out of date.');
  return h('div.alarm', {}, title, h('p', {}, failure.message), failure.help && h('p', {}, failure.help));
}

function finding({ id, severity, reviewer, rule, path, line, message }) {
  return h(
    'li',
    {},
    h('span.badge', { 'data-kind': 'urgent' }, severity),
    ' ',
    path && [h('code.path', {}, line ? `${path}:${line}` : path), ' '],
    message,
    h('span.quiet', {}, ` · ${[reviewer, rule].filter(Boolean).join(' ')} · `, h('code', {}, id)),
  );
}

export function halts(page) {
  return page.halts.map(({ agentId, branch, failures, findings, haltedAt }) => {
    const summary = h(
      'summary',
      {},
      h('strong', {}, 'A review needs you. '),
      who(page, agentId),
      ' stopped on ',
      h('code', {}, branch),
      ' ',
      ago(haltedAt),
      `, with ${counted(findings.length, 'finding')} left after ${counted(failures, 'failed review')}.`,
    );
    const ways = h(
      'div.ways',
      {},
      h('p', {}, 'Let it try again:', command(page, `review --reset ${agentId}`)),
      h(
        'p',
        {},
        'Or waive a finding:',
        command(page, `review --accept ${findings[0]?.id ?? '<finding>'} --reason "<why>"`),
      ),
    );
    return h(
      'details.alarm',
      { 'data-key': `${agentId} ${branch}` },
      summary,
      h('ul.rows', {}, findings.map(finding)),
      ways,
    );
  });
}

const VIOLATIONS_SHOWN = 3;

export function refusals(page) {
  const cause = ({ rule, path }) => h('div', {}, h('span.rule', {}, rule), path && [' ', h('code.path', {}, path)]);
  const row = ({ at, actor, action, door, violations = [] }) =>
    h(
      'li',
      {},
      h('div.line', {}, h('span', {}, who(page, actor), ': ', action, h('span.quiet', {}, ` (${door})`)), ago(at)),
      violations.slice(0, VIOLATIONS_SHOWN).map(cause),
      violations.length > VIOLATIONS_SHOWN && h('div.quiet', {}, 'and more'),
    );
  const items = page.refusals.filter(({ actor }) => inFocus(page, actor)).map(row);
  const advice = ['What the guard stops appears here. The whole record:', command(page, 'log --refused')];
  return [
    heading('Refusals'),
    items.length > 0 ? rows(items, 6, 'ol.timeline') : nothing(page, 'No recent refusals', advice),
  ];
}
