// From the `review` blocks as written to what runs. Hooks load this to learn that they have nothing to review.

import { usage } from '../answers/failure.js';
import { tidyPath } from '../paths/paths.js';
import type { Policy } from '../policy/policy.js';
import { entry, roleOf } from '../team/agents.js';
import type { Actor } from '../team/identity.js';
import { FIXER_PRESETS, type FixerPreset, REVIEWER_PRESETS, type ReviewerPreset } from './presets.js';
import {
  type Behavior,
  type FixerSettings,
  type ReviewerSettings,
  type ReviewSettings,
  type Severity,
  TRIGGERS,
  type Trigger,
} from './settings.js';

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

function presetFault(preset: string | undefined, known: Record<string, unknown>): string | undefined {
  if (preset === undefined || entry(known, preset)) return undefined;
  return `\`${preset}\` is no preset: use one of ${Object.keys(known).join(', ')}`;
}

/** CodeRabbit itself, as against a program of the user's own that prints its format. */
function runsCodeRabbit({ preset = '', command = [] }: ReviewerSettings): boolean {
  const isItsName = (word: string): boolean => /(^|[\\/])(coderabbit|cr)(\.exe)?$/i.test(word);
  return (
    entry(REVIEWER_PRESETS, preset)?.format === 'coderabbit' ||
    command.slice(0, /^wsl/i.test(command[0] ?? '') ? undefined : 1).some(isItsName)
  );
}

/** Why a reviewer cannot run as written, if it cannot. */
export function reviewerFault(settings: ReviewerSettings): string | undefined {
  const { preset, command, format, passFiles, on } = settings;
  if (preset === undefined && !command?.length) return 'a reviewer needs a `preset` or a `command`';
  if (preset === 'builtin' && (command || format)) return 'the preset `builtin` takes no `command` and no `format`';
  if (preset === 'builtin' && passFiles === false) return 'the preset `builtin` reads only the changed files';
  if (on?.includes('commit') && runsCodeRabbit(settings)) {
    return 'CodeRabbit takes minutes, too long for `git commit`: use `on: [handoff]` or `on: [push]`';
  }
  return presetFault(preset, REVIEWER_PRESETS);
}

export function fixerFault({ preset, command }: FixerSettings): string | undefined {
  if (preset === undefined && !command?.length) return 'a fixer needs a `preset` or a `command`';
  return presetFault(preset, FIXER_PRESETS);
}

function check(fault: string | undefined): void {
  if (fault) throw usage(fault, 'correct `review` in the config, then run `comunicate apply`');
}

function reviewerOf(settings: ReviewerSettings): Reviewer {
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
