import type { FindingFormat, Severity, Trigger } from './settings.js';

interface Preset {
  /** The words that a `command` beside the preset replaces. */
  program: string[];
  /** The words that always follow them. */
  flags: string[];
}

export interface ReviewerPreset extends Preset {
  format: FindingFormat | 'builtin';
  files?: string[];
  severity?: Record<string, Severity>;
  on?: Trigger[];
  /** It asks git for the change, and takes no file names. */
  findsChange?: boolean;
  wsl?: boolean;
}

export interface FixerPreset extends Preset {
  /** The names of the files with findings are appended, if they match. */
  files?: string[];
  /** The flag that names a file holding the prompt, for a tool that does not read it from stdin. */
  promptFlag?: string;
}

const SCRIPTS = ['**/*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,astro}'];
const BIOME_FILES = [...SCRIPTS, '**/*.{json,jsonc,css,graphql,gql}'];
const PYTHON = ['**/*.{py,pyi}'];
const BIOME_FLAGS = ['--max-diagnostics=none', '--no-errors-on-unmatched', '--colors=off'];
const FOLLOW_STDIN = 'Fix the review findings given on standard input.';
const words = (line: string): string[] => line.split(' ');

const coderabbit: ReviewerPreset = {
  program: ['coderabbit'],
  flags: ['review', '--agent'],
  format: 'coderabbit',
  on: ['handoff'],
  findsChange: true,
};

export const REVIEWER_PRESETS: Record<string, ReviewerPreset> = {
  builtin: { program: [], flags: [], format: 'builtin', on: ['push', 'handoff'] },
  coderabbit,
  'coderabbit-wsl': { ...coderabbit, wsl: true },
  eslint: { program: ['eslint'], flags: words('--format json --no-warn-ignored'), format: 'eslint', files: SCRIPTS },
  biome: {
    program: ['biome'],
    flags: ['lint', '--reporter=sarif', ...BIOME_FLAGS],
    format: 'sarif',
    files: BIOME_FILES,
  },
  ruff: {
    program: ['ruff'],
    flags: words('check --output-format sarif --force-exclude --no-fix --no-cache'),
    format: 'sarif',
    files: PYTHON,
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
    // Its results have no level.
    severity: { '*': 'CRITICAL' },
    findsChange: true,
  },
};

export const FIXER_PRESETS: Record<string, FixerPreset> = {
  eslint: { program: ['eslint'], flags: words('--fix --no-warn-ignored'), files: SCRIPTS },
  biome: { program: ['biome'], flags: ['lint', '--write', ...BIOME_FLAGS], files: BIOME_FILES },
  ruff: { program: ['ruff'], flags: words('check --fix --force-exclude --no-cache'), files: PYTHON },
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
