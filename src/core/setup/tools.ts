// The linters and the agent clients that a project uses.
import type { ReviewerSettings, Trigger } from '../review/settings.js';
import { hasFile, type Project } from './project.js';

interface Linter {
  /** Also the name of its program. */
  preset: string;
  /** The npm package that brings the program. */
  dependency?: string;
  isConfigured(project: Project): boolean;
  on?: Trigger[];
}

const LINTERS: Linter[] = [
  // The preset's flags need the flat config.
  {
    preset: 'eslint',
    dependency: 'eslint',
    isConfigured: (project) => hasFile(project, /^eslint\.config\.[cm]?[jt]s$/),
  },
  { preset: 'biome', dependency: '@biomejs/biome', isConfigured: (project) => hasFile(project, /^biome\.jsonc?$/) },
  {
    preset: 'prettier',
    dependency: 'prettier',
    isConfigured: (project) =>
      hasFile(project, /^(\.prettierrc|prettier\.config\.)/) || !!project.manifests['.']?.keys.includes('prettier'),
  },
  {
    preset: 'tsc',
    dependency: 'typescript',
    // With `references`, plain `tsc` checks none of the referenced projects.
    isConfigured: (project) =>
      hasFile(project, /^tsconfig\.json$/) && !project.text('tsconfig.json').includes('"references"'),
    on: ['handoff'],
  },
  {
    preset: 'ruff',
    isConfigured: (project) =>
      hasFile(project, /^\.?ruff\.toml$/) ||
      /^\[tool\.ruff|["']ruff\b/m.test(project.text('pyproject.toml')) ||
      project.text('.pre-commit-config.yaml').includes('ruff'),
  },
];

/** A reviewer that cannot start would refuse every commit, so a linter that nothing installs is only named as `missing`. */
export function proposeReviewers(project: Project): { reviewers: ReviewerSettings[]; missing: string[] } {
  const configured = LINTERS.filter((linter) => linter.isConfigured(project));
  const willRun = ({ preset, dependency = '' }: Linter): boolean =>
    project.canRun(preset) ||
    (!!project.manifests['.']?.dependencies.includes(dependency) && !hasFile(project, /^\.pnp\.c?js$/)) ||
    project.text('uv.lock').includes(`name = "${preset}"`);
  return {
    reviewers: configured.filter(willRun).map(({ preset, on = ['commit', 'handoff'] }) => ({ preset, on })),
    missing: configured.filter((linter) => !willRun(linter)).map(({ preset }) => preset),
  };
}

/** By client: the program that starts it, and the paths that show that a project uses it. */
const CLIENT_SIGNS: Record<string, { program?: string; paths: string[] }> = {
  claude: { program: 'claude', paths: ['.claude', 'CLAUDE.md'] },
  codex: { program: 'codex', paths: ['.codex'] },
  copilot: { program: 'copilot', paths: [] },
  cursor: { program: 'cursor-agent', paths: ['.cursor', '.cursorrules'] },
  gemini: { program: 'gemini', paths: ['.gemini', 'GEMINI.md'] },
  vscode: { paths: ['.vscode/mcp.json', '.github/copilot-instructions.md'] },
};

/** `exists` also sees what git ignores, which a client's folder often is. */
export function proposeClients({ canRun }: Project, exists: (path: string) => boolean): string[] {
  const found = Object.entries(CLIENT_SIGNS)
    .filter(([, { program, paths }]) => paths.some(exists) || (program && canRun(program)))
    .map(([id]) => id);
  // Many clients read this file, so it counts only when nothing else does.
  return found.length === 0 && exists('AGENTS.md') ? ['codex'] : found;
}

/** The command that starts the first of these clients that has one. */
export function clientProgram(clients: string[]): string | undefined {
  return clients.map((id) => CLIENT_SIGNS[id]?.program).find(Boolean);
}
