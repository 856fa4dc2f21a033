// Declared tools. A role names a tool by a label, which stands for a program or an MCP server.

import { askRemedy, type CallerShell } from '../answers/remedy.js';
import type { Violation } from '../answers/violation.js';
import type { Policy } from '../policy/policy.js';
import { roleOf } from '../team/agents.js';
import type { Actor } from '../team/identity.js';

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
