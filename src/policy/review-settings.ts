// The `review` settings, and the reviewers and fixers that they can name.
import { entry } from '../base/collections.js';
import type { Severity } from '../records/reviews.js';

export const BEHAVIORS = ['auto_fix', 'block', 'document_only', 'ignore'] as const;
export const TRIGGERS = ['commit', 'push', 'handoff'] as const;
export const REVIEW_SCOPES = ['all', 'staged', 'committed'] as const;
export const FINDING_FORMATS = [
  'sarif',
  'rdjson',
  'rdjsonl',
  'github',
  'eslint',
  'tsc',
  'prettier',
  'coderabbit',
  'exit-code',
] as const;

export type Behavior = (typeof BEHAVIORS)[number];
export type Trigger = (typeof TRIGGERS)[number];
export type FindingFormat = (typeof FINDING_FORMATS)[number];

export interface ReviewerSettings {
  preset?: string;
  name?: string;
  command?: string[];
  format?: FindingFormat;
  files?: string[];
  passFiles?: boolean;
  severity?: Record<string, Severity>;
  on?: Trigger[];
}

export interface FixerSettings {
  preset?: string;
  command?: string[];
}

/** A `review` block as it was written: at the top of the config, in a role, or in an agent definition. */
export interface ReviewSettings {
  maxIterations?: number;
  timeoutMinutes?: number;
  behavior?: Partial<Record<Severity, Behavior>>;
  reviewers?: ReviewerSettings[];
  fixer?: FixerSettings;
}

interface Preset {
  /** The words that a `command` beside the preset replaces. */
  program: string[];
  /** The words that always follow them. */
  flags: string[];
}

export interface ReviewerPreset extends Preset {
  format: FindingFormat | 'builtin' | 'model';
  files?: string[];
  passFiles?: boolean;
  severity?: Record<string, Severity>;
  on?: Trigger[];
  /** The tool asks git for the change, and takes no file names. */
  findsChange?: boolean;
  wsl?: boolean;
  /** The agent client whose model reviews. Its driver has the flags. */
  client?: string;
  /** Flags with which the tool lists the files that it would read, for a tool whose report does not say. */
  listFlags?: string[];
  /** Flags to add when `setup` or `doctor` tries the tool. One without them is never tried: it may be slow, or cost money. */
  trialFlags?: string[];
}

export interface FixerPreset extends Preset {
  /** The names of the files with findings are appended, if they match. */
  files?: string[];
  /** The flag that names a file holding the prompt, for a tool that does not read it from stdin. */
  promptFlag?: string;
  /** The fixer is a linter, which exits with 1 when problems remain that it cannot fix. */
  isLinter?: boolean;
}

const SCRIPTS = ['**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}'];
const BIOME_FILES = [...SCRIPTS, '**/*.{json,jsonc,css,graphql,gql}'];
const PRETTIER_FILES = [
  '**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,json,jsonc,css,scss,less,html,md,mdx,yaml,yml,graphql,gql}',
];
const PYTHON = ['**/*.{py,pyi,ipynb}'];
const BIOME_FLAGS = ['--no-errors-on-unmatched', '--colors=off'];
const FOLLOW_STDIN = 'Fix the review findings given on standard input.';
const words = (line: string): string[] => line.split(' ');

const coderabbit: ReviewerPreset = {
  program: ['coderabbit'],
  flags: ['review', '--agent'],
  format: 'coderabbit',
  on: ['handoff'],
  findsChange: true,
};

const model = (client: string): ReviewerPreset => ({
  program: [client],
  flags: [],
  format: 'model',
  client,
  on: ['handoff'],
  findsChange: true,
});

export const REVIEWER_PRESETS: Record<string, ReviewerPreset> = {
  builtin: { program: [], flags: [], format: 'builtin', on: ['push', 'handoff'] },
  coderabbit,
  'coderabbit-wsl': { ...coderabbit, wsl: true },
  claude: model('claude'),
  codex: model('codex'),
  gemini: model('gemini'),
  eslint: {
    program: ['eslint'],
    flags: words('--format json --no-warn-ignored'),
    format: 'eslint',
    files: SCRIPTS,
    trialFlags: [],
  },
  biome: {
    program: ['biome'],
    // Biome has had this reporter since version 1, and SARIF only lately.
    flags: ['lint', '--reporter=github', '--max-diagnostics=none', ...BIOME_FLAGS],
    // One rule keeps the listing short. It still tells of files that could not be read, which that reporter omits.
    listFlags: [...words('lint --verbose --only=suspicious/noDebugger --max-diagnostics=none'), ...BIOME_FLAGS],
    format: 'github',
    files: BIOME_FILES,
    trialFlags: [],
  },
  ruff: {
    program: ['ruff'],
    // Without E902 Ruff only logs that it could not read a file.
    flags: words('check --output-format sarif --force-exclude --no-fix --no-cache --extend-select E902'),
    listFlags: words('check --show-files --force-exclude'),
    format: 'sarif',
    files: PYTHON,
    trialFlags: [],
  },
  tsc: {
    program: ['tsc'],
    flags: words('--noEmit --pretty false --listFiles'),
    format: 'tsc',
    files: ['**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue}', '**/tsconfig*.json', '**/package.json'],
    passFiles: false,
    trialFlags: ['--listFilesOnly'],
  },
  // Only Prettier's debug log tells a file that it found formatted from one that it ignored.
  prettier: {
    program: ['prettier'],
    // The second spelling is Prettier 2's. Each version ignores the other.
    flags: words('--list-different --log-level=debug --loglevel=debug'),
    format: 'prettier',
    files: PRETTIER_FILES,
    trialFlags: [],
  },
  semgrep: {
    program: words('semgrep scan --config p/default'),
    flags: words('--sarif --metrics off --disable-version-check --quiet'),
    format: 'sarif',
  },
  gitleaks: {
    program: ['gitleaks'],
    flags: words('git --pre-commit --staged --redact --no-banner -f sarif -r - --exit-code 0'),
    format: 'sarif',
    // Gitleaks gives its results no level.
    severity: { '*': 'CRITICAL' },
    trialFlags: [],
    findsChange: true,
  },
};

export const FIXER_PRESETS: Record<string, FixerPreset> = {
  eslint: { program: ['eslint'], flags: words('--fix --no-warn-ignored'), files: SCRIPTS, isLinter: true },
  biome: { program: ['biome'], flags: ['lint', '--write', ...BIOME_FLAGS], files: BIOME_FILES, isLinter: true },
  ruff: { program: ['ruff'], flags: words('check --fix --force-exclude --no-cache'), files: PYTHON, isLinter: true },
  prettier: { program: ['prettier'], flags: words('--write --log-level=warn'), files: PRETTIER_FILES, isLinter: true },
  claude: {
    program: ['claude'],
    flags: [
      '-p',
      FOLLOW_STDIN,
      ...words(
        '--permission-mode acceptEdits --tools Read,Edit,Write --disallowedTools mcp__* --no-session-persistence',
      ),
    ],
  },
  codex: { program: ['codex'], flags: words('exec --sandbox workspace-write --ephemeral -') },
  // A snapshot is a folder that Gemini CLI has never seen.
  gemini: { program: ['gemini'], flags: [...words('--approval-mode auto_edit --skip-trust -p'), FOLLOW_STDIN] },
  aider: {
    program: ['aider'],
    flags: words('--yes-always --no-auto-commits --no-dirty-commits --no-gitignore --no-suggest-shell-commands'),
    promptFlag: '--message-file',
    files: ['**'],
  },
};

function presetFault(preset: string | undefined, known: Record<string, unknown>): string | undefined {
  if (preset === undefined || entry(known, preset)) return undefined;
  return `\`${preset}\` is no preset: use one of ${Object.keys(known).join(', ')}`;
}

/** CodeRabbit itself, as against a program of the user's own that prints its format. */
export function runsCodeRabbit({ preset = '', command = [] }: ReviewerSettings): boolean {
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
  if (entry(REVIEWER_PRESETS, preset ?? '')?.client && (format || passFiles === false))
    return `the preset \`${preset}\` takes no \`format\` and no \`passFiles: false\``;
  if (on?.includes('commit') && runsCodeRabbit(settings)) {
    return 'CodeRabbit takes minutes, too long for `git commit`: use `on: [handoff]` or `on: [push]`';
  }
  return presetFault(preset, REVIEWER_PRESETS);
}

export function fixerFault({ preset, command }: FixerSettings): string | undefined {
  if (preset === undefined && !command?.length) return 'a fixer needs a `preset` or a `command`';
  return presetFault(preset, FIXER_PRESETS);
}
