// From the `review` blocks as written to what runs. Hooks load this to learn that they have nothing to review.

import { entry } from '../base/collections.js';
import { usage } from '../base/failure.js';
import { tidyPath } from '../base/paths.js';
import { type Policy, roleOf } from '../policy/policy-rules.js';
import type {
  Behavior,
  FixerPreset,
  FixerSettings,
  ReviewerPreset,
  ReviewerSettings,
  ReviewSettings,
  Trigger,
} from '../policy/review-settings.js';
import {
  FIXER_PRESETS,
  fixerFault,
  REVIEWER_PRESETS,
  reviewerFault,
  runsCodeRabbit,
  TRIGGERS,
} from '../policy/review-settings.js';
import type { Severity } from '../records/reviews.js';
import type { Door } from '../records/team.js';
import type { Actor } from '../team/identity-rules.js';

export interface Reviewer extends ReviewerPreset {
  name: string;
  files: string[];
  passFiles: boolean;
  severity: Record<string, Severity>;
  on: Trigger[];
}

export interface Fixer extends FixerPreset {
  name: string;
}

export interface ReviewPlan {
  maxIterations: number;
  timeoutMinutes: number;
  behavior: Record<Severity, Behavior>;
  reviewers: Reviewer[];
  fixer?: Fixer;
}

function check(fault: string | undefined): void {
  if (fault) throw usage(fault, 'correct `review` in the config, then run `comunicate apply`');
}

export function reviewerOf(settings: ReviewerSettings): Reviewer {
  check(reviewerFault(settings));
  const preset = entry(REVIEWER_PRESETS, settings.preset ?? '');
  const program = settings.command ?? preset?.program ?? [];
  const format = settings.format ?? preset?.format ?? 'exit-code';
  const levels = Object.entries({ ...preset?.severity, ...settings.severity });
  return {
    flags: [],
    ...preset,
    name: settings.name ?? settings.preset ?? program.join(' '),
    program,
    format,
    files: settings.files?.map(tidyPath) ?? preset?.files ?? ['**'],
    passFiles: settings.passFiles ?? preset?.passFiles ?? true,
    severity: Object.fromEntries(levels.map(([level, severity]) => [level.toLowerCase(), severity])),
    on:
      settings.on ?? preset?.on ?? (format === 'coderabbit' || runsCodeRabbit(settings) ? ['handoff'] : [...TRIGGERS]),
    findsChange: preset?.findsChange ?? runsCodeRabbit(settings),
  };
}

function fixerOf(settings: FixerSettings): Fixer {
  check(fixerFault(settings));
  const preset = entry(FIXER_PRESETS, settings.preset ?? '');
  const program = settings.command ?? preset?.program ?? [];
  return { flags: [], ...preset, name: settings.preset ?? program.join(' '), program };
}

export function planFor(policy: Policy, actor: Actor): ReviewPlan {
  const role = actor.kind === 'agent' ? actor.agent.role : undefined;
  const own = role === undefined ? undefined : roleOf(policy, role).review;
  const setting = <Key extends keyof ReviewSettings>(key: Key): ReviewSettings[Key] => own?.[key] ?? policy.review[key];
  const strict = role === 'qa';
  const fixer = setting('fixer');
  return {
    maxIterations: setting('maxIterations') ?? (strict ? 3 : 2),
    timeoutMinutes: setting('timeoutMinutes') ?? (strict ? 30 : 15),
    behavior: {
      CRITICAL: 'auto_fix',
      HIGH: strict ? 'auto_fix' : 'document_only',
      MEDIUM: 'ignore',
      LOW: 'ignore',
      ...policy.review.behavior,
      ...own?.behavior,
    },
    reviewers: (setting('reviewers') ?? [{ preset: 'builtin' }]).map(reviewerOf),
    fixer: fixer && fixerOf(fixer),
  };
}

export function reviewersOn(plan: ReviewPlan, trigger: Trigger): Reviewer[] {
  return plan.reviewers.filter(({ on }) => on.includes(trigger));
}

/** Whether this is a command in an agent client's sandbox, which keeps it off the network. Its MCP servers run outside. */
export function isSandboxed(env: Record<string, string | undefined>, door: Door): boolean {
  return door !== 'mcp' && Boolean(env.CODEX_SANDBOX_NETWORK_DISABLED || env.SANDBOX_RUNTIME);
}
