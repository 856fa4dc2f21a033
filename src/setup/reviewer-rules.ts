// The reviewers that `setup` proposes for a project.
import type { ReviewerSettings, Trigger } from '../policy/review-settings.js';
import type { Project } from './project-rules.js';
import { hasFile } from './project-rules.js';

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
