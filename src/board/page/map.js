import { timeLeft } from './clock.js';
import { h } from './dom.js';
import { colour, counted, heading, inFocus, nothing, who } from './pieces.js';

const OWNERS_NAMED = 3;

function nameOf({ kind, name, count }) {
  if (count) return counted(count, kind === 'files' ? 'file' : 'folder');
  return kind === 'folder' ? `${name}/` : name;
}

function standingText({ owners, access }) {
  if (access) return access === 'open' ? 'open to all' : 'protected';
  const others = owners.length > OWNERS_NAMED ? ` +${owners.length - OWNERS_NAMED}` : '';
  return owners.slice(0, OWNERS_NAMED).join(', ') + others || 'no domain';
}

function claimTag(page, claim) {
  const holder = h('span', {}, h('span.unseen', {}, 'claimed by '), claim.agentId);
  return h('span.claim', { vars: colour(page, claim.agentId), title: claim.reason }, holder, timeLeft(claim));
}

function weight({ files, parts }) {
  return parts ? parts.reduce((sum, part) => sum + weight(part), 0) : 1 + Math.log2(1 + files);
}

function leaves({ parts }) {
  return parts ? parts.reduce((sum, part) => sum + leaves(part), 0) || 1 : 1;
}

/** `holder` has the claim on a folder above. */
function tile(page, part, holder) {
  const { kind, path, files, owners, access, claim, parts } = part;
  const size = kind.startsWith('folder') ? counted(files, 'file') : files === 0 && 'new';
  const owner = owners.includes(page.focus) ? page.focus : owners[0];
  const claimant = claim?.agentId ?? holder;
  const attributes = {
    title: [path, owners.length > 0 && `Domain of ${owners.join(', ')}`].filter(Boolean).join('\n'),
    'data-standing': access ?? (owner ? 'owned' : 'free'),
    'data-claimed': Boolean(claim),
    'data-faded': !parts && !inFocus(page, claimant, ...owners),
    vars: {
      ...colour(page, owner),
      'claim-hue': colour(page, claimant).hue,
      weight: weight(part).toFixed(2),
      leaves: leaves(part),
    },
  };
  const name = h('span.name', {}, nameOf(part));
  const note = h('span.note', {}, [(!parts || owner) && standingText(part), size].filter(Boolean).join(' · '));
  const tag = claim && claimTag(page, claim);
  if (!parts) return h('li.tile', attributes, name, note, tag);
  return h('li.frame', attributes, h('div.label', {}, name, note, tag), tiles(page, part, claimant));
}

function tiles(page, { parts, omitted }, holder) {
  return h(
    'ul.tiles',
    {},
    parts.map((part) => tile(page, part, holder)),
    omitted && h('li.omitted.quiet', {}, `and ${omitted} more`),
  );
}

export function map(page) {
  const { files, parts } = page.map;
  if (parts.length === 0) {
    return [heading('Map'), nothing(page, 'Nothing to draw', 'Tracked files, domains and claims appear here.')];
  }
  const agent = page.agents.find(({ id }) => id === page.focus);
  const domains = agent?.domains.map((domain, index) => [index > 0 ? ', ' : ' ', h('code', {}, domain)]);
  return [
    heading('Map', `${counted(files, 'file')}. A tint is a domain, a solid tag is a claim.`),
    agent && h('p.domains', {}, who(page, agent.id), domains.length > 0 ? [' may edit', domains] : ' has no domain'),
    tiles(page, page.map),
  ];
}
