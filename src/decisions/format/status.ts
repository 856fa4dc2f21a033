// Maps the status that a record states, in English or Portuguese, to one of ours.
import type { DecisionStatus } from '../decision.js';

export const PARTLY = /\b(partly|partially|in part|parcialmente|em parte)\b/;

const WORDS: [DecisionStatus, RegExp][] = [
  ['superseded', /^(super[sc]eded|replaced|substituid[oa]|superad[oa]|supersedid[oa])\b/],
  ['deprecated', /^(deprecated|obsolete|archived|retired|deprecad[oa]|depreciad[oa]|obsolet[oa])\b/],
  ['deprecated', /^(descontinuad[oa]|arquivad[oa]|revogad[oa])\b/],
  ['rejected', /^(rejected|declined|withdrawn|not accepted|rejeitad[oa]|recusad[oa]|nao aceit[oae])\b/],
  ['accepted', /^(accepted|approved|active|adopted|implemented|decided|amended)\b/],
  ['accepted', /^(aceit[oae]|aprovad[oa]|ativ[oa]|adotad[oa]|implementad[oa]|vigente|em vigor)\b/],
  ['proposed', /^(proposed|proposal|pending|draft|on hold|(in|under) (review|discussion))\b/],
  ['proposed', /^(propost[oa]|pendente|rascunho|(em )?(discussao|revisao|analise))\b/],
];

/** Lower case and without accents, as the word lists in this folder are written. */
export function fold(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Emoji, dates and punctuation may come before the word. */
function leadingStatus(text: string): DecisionStatus | undefined {
  const words = text.replace(/^[^a-z]+/, '');
  return WORDS.find(([, pattern]) => pattern.test(words))?.[0];
}

export function normalizeStatus(raw: string): DecisionStatus {
  // Of a history such as `~~Proposed~~ Accepted` or `Proposed → Accepted`, the end counts.
  const steps = fold(raw)
    .replace(/~~[^~]*~~/g, '')
    .split(/→|->|=>/);
  const text = steps.findLast(leadingStatus) ?? steps[0] ?? '';
  // A template's `Proposed | Accepted | Rejected`, left as it was, says nothing.
  if (new Set(text.split(/[|/]/).flatMap((choice) => leadingStatus(choice) ?? [])).size > 2) return 'unknown';
  const status = leadingStatus(text.replace(PARTLY, ''));
  // What is replaced in part is still in force.
  const partial = PARTLY.test(text.split(/\b(?:by|por|pel[oa])\b/)[0] ?? '');
  if (partial && (status === 'superseded' || status === 'deprecated')) return 'accepted';
  return status ?? 'unknown';
}
