// May this actor make this tool call? The client guard and the shims of `comunicate run` both ask here.

import { askPerson, type CallerShell, remedy, type Violation } from '../base/refusal.js';
import { judgeCommitter } from '../claims/edit-rules.js';
import { type Policy, RESERVED_OPERATIONS, roleOf } from '../policy/policy-rules.js';
import { type Actor, identityViolation } from '../team/identity-rules.js';
import { judgeOperation, toolRule } from '../team/role-rules.js';
import type { Effect, HookedEffect, RunEffect } from './effects.js';

/** Each function is asked only for an effect of its kind, since it may have to run git or read the store. */
export interface EffectFacts {
  policy: Policy;
  shell: CallerShell;
  holdsAdminToken: boolean;
  /** What the rules on edits and on unsaved work say of the call. */
  fileViolations: Violation[];
  /** There is another repository at this folder, and our hooks are not installed in it. */
  isUnrelated(folder: string): boolean;
  isThisRepository(folder: string | undefined): boolean;
  isHooksFolder(effect: HookedEffect): boolean;
  /** Set when the client turns git's hooks off: the same command with them on. */
  withHooksOn?(effect: HookedEffect): string;
}

export function bypassViolation(how: string, shell: CallerShell): Violation {
  return {
    rule: 'hook-bypass',
    reason: `${how} would get around the hooks that guard this repository`,
    remedy: remedy(shell, 'status', {
      tool: 'get_briefing',
      note: `run the command without it; if a hook refuses, do what it says, or ask: ${remedy(shell, askPerson('<what stops you>'))}`,
    }),
  };
}

function judgeHooked(actor: Actor, effect: HookedEffect, facts: EffectFacts): Violation | undefined {
  const { subcommand, hooksPath } = effect;
  const committerViolation = subcommand === 'commit' ? judgeCommitter(actor, facts.shell) : undefined;
  if (!committerViolation && hooksPath === undefined && !facts.withHooksOn) return undefined;
  if (!facts.isThisRepository(effect.folder)) return undefined;
  if (committerViolation) return committerViolation;
  if (hooksPath !== undefined) {
    return facts.isHooksFolder(effect)
      ? undefined
      : bypassViolation("overriding git's `core.hooksPath` setting", facts.shell);
  }
  return (
    facts.withHooksOn && {
      rule: 'hook-bypass',
      reason: `this client turns git's hooks off, so \`git ${subcommand}\` must turn them back on`,
      remedy: facts.withHooksOn(effect),
    }
  );
}

/** An actor that may run everything has nothing to hide in a command that cannot be read. */
function mayRunAnything(actor: Actor, policy: Policy, shell: CallerShell): boolean {
  if (actor.kind !== 'agent' || roleOf(policy, actor.agent.role).block.length > 0) return false;
  return RESERVED_OPERATIONS.every((operation) => !judgeOperation(actor, operation.split(' '), policy, shell));
}

/** Git fills in what a push leaves out. It passes here if some grant would cover it, and `pre-push` judges what git chose. */
function judgeRun(
  actor: Actor,
  { words, implied, via }: RunEffect,
  policy: Policy,
  shell: CallerShell,
): Violation | undefined {
  const grants = implied && actor.kind === 'agent' ? roleOf(policy, actor.agent.role).grant : [];
  const mayBeCovered = (grant: string): boolean => {
    const operands = grant
      .split(' ')
      .filter((word) => !word.startsWith('-'))
      .slice(2);
    const isThatRemote = grant.startsWith('git push ') && (implied?.remote ?? operands[0]) === operands[0];
    return isThatRemote && !judgeOperation(actor, [...words, ...operands], policy, shell);
  };
  // The agent's own text, which goes into a remedy.
  const plainVia = via?.replace(/[^\w ./:{}-]+/g, '…').slice(0, 120);
  return grants.some(mayBeCovered) ? undefined : judgeOperation(actor, words, policy, shell, plainVia);
}

/** Only what the role may run. Every other kind of effect passes here. */
export function judgeCommand(actor: Actor, effect: Effect, policy: Policy, shell: CallerShell): Violation | undefined {
  if (effect.kind === 'run') return judgeRun(actor, effect, policy, shell);
  if (effect.kind !== 'unreadable' || mayRunAnything(actor, policy, shell)) return undefined;
  return {
    rule: 'operation-not-allowed',
    reason: `cannot tell what the command does: ${effect.why}`,
    remedy: remedy(shell, 'whoami', { note: 'write the command out in plain words, and run it again' }),
  };
}

function judgeEffect(actor: Actor, effect: Effect, facts: EffectFacts): Violation | undefined {
  const { policy, shell } = facts;
  const isLocal = effect.kind === 'bypass' || effect.kind === 'identity';
  if (isLocal && effect.folder && facts.isUnrelated(effect.folder)) return undefined;
  switch (effect.kind) {
    case 'run':
    case 'unreadable':
      return judgeCommand(actor, effect, policy, shell);
    case 'hooked':
      return judgeHooked(actor, effect, facts);
    case 'write':
      return actor.kind === 'invalid-token' && !effect.incidental ? identityViolation(actor, 'edit', shell) : undefined;
    case 'bypass':
      return effect.admin && facts.holdsAdminToken ? undefined : bypassViolation(effect.how, shell);
    case 'identity':
      // AIOX has its devops agent name itself in front of a push.
      if (actor.kind === 'agent' && (effect.name === actor.agent.id || effect.name === actor.agent.role))
        return undefined;
      return {
        rule: 'hook-bypass',
        reason: `${effect.how} would change who the hooks take you for`,
        remedy: remedy(shell, 'whoami', {
          note: `run the command as you are, or ask: ${remedy(shell, askPerson('I need another identity: <why>'))}`,
        }),
      };
    default:
      return undefined;
  }
}

/** The program or MCP server that an effect uses. */
export function toolUsed(effect: Effect): string | undefined {
  if (effect.kind === 'tool') return effect.name;
  return effect.kind === 'run' && !effect.remote ? effect.words[0] : undefined;
}

function distinct(found: (Violation | undefined)[]): Violation[] {
  const violations = found.filter((violation) => violation !== undefined);
  return [...new Map(violations.map((violation) => [`${violation.path}\0${violation.reason}`, violation])).values()];
}

export function judgeEffects(
  actor: Actor,
  effects: Effect[],
  facts: EffectFacts,
): { violations: Violation[]; warnings: Violation[] } {
  const judgeTool = toolRule(actor, facts.policy, facts.shell);
  const undeclared = distinct(effects.flatMap((effect) => toolUsed(effect) ?? []).map(judgeTool));
  const others = distinct([
    ...effects.map((effect) => (effect.kind === 'hooked' ? undefined : judgeEffect(actor, effect, facts))),
    ...facts.fileViolations,
  ]);
  // Turning the hooks on is no remedy for a command that is refused anyway.
  const hookedFacts = others.length > 0 ? { ...facts, withHooksOn: undefined } : facts;
  const violations = distinct([
    ...others,
    ...effects.map((effect) => (effect.kind === 'hooked' ? judgeEffect(actor, effect, hookedFacts) : undefined)),
  ]);
  return facts.policy.tools.undeclared === 'deny'
    ? { violations: [...violations, ...undeclared], warnings: [] }
    : { violations, warnings: undeclared };
}
