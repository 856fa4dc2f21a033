// Which commands and tools an agent's role lets it use.
import { askPersonRemedy, askRemedy, type CallerShell, remedy, type Violation } from '../base/refusal.js';
import { matchesOperation, type Policy, RESERVED_OPERATIONS, roleOf, splitFlags } from '../policy/policy-rules.js';
import { type Actor, identityViolation } from './identity-rules.js';

/** A role names a tool by a label, which stands for a program or an MCP server. */
const SYNONYMS = new Map([
  ['gh', 'github'],
  ['cr', 'coderabbit'],
  ['playwright', 'browser'],
  ['puppeteer', 'browser'],
  ['chrome-devtools', 'browser'],
  ['claude-in-chrome', 'browser'],
  ['docker-gateway', 'docker'],
  ['magic', '21st-dev-magic'],
]);

/** May this actor run this operation? `words` are canonical, such as `['git', 'push', '--force']`. `via` is what counts as it. */
export function judgeOperation(
  actor: Actor,
  words: readonly string[],
  policy: Policy,
  shell: CallerShell,
  via?: string,
): Violation | undefined {
  const named = (operation: string): string => `${via ? `\`${via}\`, which counts as ` : ''}\`${operation}\``;
  if (actor.kind === 'person') return undefined;
  const matches = (pattern: string): boolean => matchesOperation(pattern, words);
  const reserved = RESERVED_OPERATIONS.find(matches);
  const rule = reserved === 'git push' ? 'push-not-allowed' : 'operation-not-allowed';
  if (actor.kind !== 'agent') {
    if (!reserved) return undefined;
    const violation = identityViolation(actor, `run ${named(reserved)}`, shell);
    return actor.kind === 'review-child' ? { ...violation, rule } : violation;
  }

  const role = roleOf(policy, actor.agent.role);
  const lacking = reserved && !role.grant.some(matches) ? reserved : role.block.find(matches);
  if (!lacking) return undefined;
  const able = Object.entries(policy.roles).find(([, { grant, block }]) => grant.some(matches) && !block.some(matches));
  const narrower = role.grant.filter((granted) => lacking === reserved && granted.startsWith(`${reserved} `));
  const except = narrower.length > 0 && !role.block.some(matches) ? `, except as \`${narrower.join('` or `')}\`` : '';
  const reason = `the role \`${actor.agent.role}\` may not run ${named(lacking)}${except}`;
  if (!reserved || !able) {
    const note = 'or ask an agent whose role allows it';
    return {
      rule,
      reason,
      remedy: askPersonRemedy(shell, `Please run ${via ?? lacking} for me: <on what, and why>`, note),
    };
  }
  const sendsBranch =
    ['git push', 'gh pr create'].includes(lacking) && !words.includes('--delete') && !words.includes('--tags');
  return {
    rule,
    reason,
    remedy: sendsBranch
      ? remedy(shell, 'handoff', { tool: 'handoff', note: `reviews this branch, and asks role:${able[0]} to ship it` })
      : askRemedy(shell, `role:${able[0]}`, `ask for ${via ?? reserved}`),
  };
}

/** `github-cli`, `gh` and the server `github-mcp-server` are one tool. */
export function toolKey(name: string): string {
  const parts = name.toLowerCase().split(/[_\s-]+/);
  const plain = parts.filter((part) => !/^(cli|mcp|server)$/.test(part)).join('-') || name;
  return SYNONYMS.get(plain) ?? plain;
}

/** The programs whose presence would supply a tool. */
export function toolPrograms(label: string): string[] {
  const key = toolKey(label);
  return [...new Set([label, key, ...[...SYNONYMS].filter(([, meaning]) => meaning === key).map(([name]) => name)])];
}

/** Objects to a tool that some role declares and the actor's does not. The caller weighs it by `tools.undeclared`. */
export function toolRule(actor: Actor, policy: Policy, shell: CallerShell): (name: string) => Violation | undefined {
  if (actor.kind !== 'agent' || policy.tools.undeclared === 'off') return () => undefined;
  const { role } = actor.agent;
  const { tools, grant } = roleOf(policy, role);
  // A role that may run `git push` may use git.
  const own = new Set([...tools, ...grant.map((operation) => operation.split(' ')[0] ?? '')].map(toolKey));
  const declared = Object.entries(policy.roles).flatMap(([owner, other]) =>
    other.tools.map((label) => ({ owner, label })),
  );
  const others = new Map(declared.reverse().map((tool) => [toolKey(tool.label), tool]));
  return (name) => {
    const key = toolKey(name);
    const tool = own.has(key) ? undefined : others.get(key);
    return (
      tool && {
        rule: 'undeclared-tool',
        reason: `the role \`${role}\` does not declare the tool \`${tool.label}\``,
        remedy: askRemedy(shell, `role:${tool.owner}`, 'what you need done with it'),
      }
    );
  };
}

/** A grant such as `git push origin` counts: whether it covers a given push is for `judgePush`. */
export function judgePusher(actor: Actor, policy: Policy, shell: CallerShell): Violation | undefined {
  const judge = (operation: string) => judgeOperation(actor, operation.split(' ').flatMap(splitFlags), policy, shell);
  const granted = actor.kind === 'agent' ? roleOf(policy, actor.agent.role).grant : [];
  return granted.some((one) => one.startsWith('git push ') && !judge(one)) ? undefined : judge('git push');
}
