import { askPersonRemedy, askRemedy, type CallerShell, remedy } from '../answers/remedy.js';
import type { Violation } from '../answers/violation.js';
import type { Policy } from '../policy/policy.js';
import { roleOf } from '../team/agents.js';
import { type Actor, identityViolation } from '../team/identity.js';

/** Refused to every role that does not `grant` them. */
export const RESERVED_OPERATIONS = ['git push', 'gh pr create', 'gh pr merge', 'gh release create'];

/** `-fd` is `-f` and `-d`. */
export function splitFlags(word: string): string[] {
  return /^-[a-z]{2,}$/i.test(word) ? [...word.slice(1)].map((letter) => `-${letter}`) : [word];
}

/** `git reset --hard` matches `git reset -q --hard main`: the command's name leads, and the rest comes in any order. */
export function matchesOperation(pattern: string, words: readonly string[]): boolean {
  const wanted = pattern.split(' ').flatMap(splitFlags);
  const leading = wanted.slice(0, wanted[0] === 'gh' ? 3 : 2).filter((word) => !word.startsWith('-')).length;
  return wanted.every((word, at) => (at < leading ? words[at] === word : words.includes(word, leading)));
}

/** May this actor run this operation? `words` are canonical, such as `['git', 'push', '--force']`. */
export function judgeOperation(
  actor: Actor,
  words: readonly string[],
  policy: Policy,
  shell: CallerShell,
): Violation | undefined {
  if (actor.kind === 'person') return undefined;
  const matches = (pattern: string): boolean => matchesOperation(pattern, words);
  const reserved = RESERVED_OPERATIONS.find(matches);
  const rule = reserved === 'git push' ? 'push-not-allowed' : 'operation-not-allowed';
  if (actor.kind !== 'agent') {
    if (!reserved) return undefined;
    const violation = identityViolation(actor, `run \`${reserved}\``, shell);
    return actor.kind === 'review-child' ? { ...violation, rule } : violation;
  }

  const role = roleOf(policy, actor.agent.role);
  const lacking = reserved && !role.grant.some(matches) ? reserved : role.block.find(matches);
  if (!lacking) return undefined;
  const able = Object.entries(policy.roles).find(([, { grant, block }]) => grant.some(matches) && !block.some(matches));
  const narrower = role.grant.filter((granted) => lacking === reserved && granted.startsWith(`${reserved} `));
  const except = narrower.length > 0 && !role.block.some(matches) ? `, except as \`${narrower.join('` or `')}\`` : '';
  const reason = `the role \`${actor.agent.role}\` may not run \`${lacking}\`${except}`;
  if (!reserved || !able) {
    const note = 'or ask an agent whose role allows it';
    return { rule, reason, remedy: askPersonRemedy(shell, `Please run ${lacking} for me: <on what, and why>`, note) };
  }
  const sendsBranch =
    ['git push', 'gh pr create'].includes(lacking) && !words.includes('--delete') && !words.includes('--tags');
  return {
    rule,
    reason,
    remedy: sendsBranch
      ? remedy(shell, 'handoff', { tool: 'handoff', note: `reviews this branch, and asks role:${able[0]} to ship it` })
      : askRemedy(shell, `role:${able[0]}`, `ask for ${reserved}`),
  };
}
