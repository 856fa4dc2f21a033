// Commands that look right and let broken work land. `doctor` names them, with what `setup` proposes in their place.
import { shellWord } from '../base/refusal.js';
import { type LandSettings, setupCommands, type WorktreeSettings } from '../policy/land-settings.js';
import type { Project } from './project-rules.js';
import { proposeCommands } from './toolchain-rules.js';

interface Weakness {
  command: RegExp;
  /** The key that has to change, and which of the proposed commands belong there. */
  key: 'land.checks' | 'worktrees.setup' | 'land.regenerate';
  proposed: RegExp;
  why: string;
}

const WEAKNESSES: Weakness[] = [
  {
    command: /^cargo test$/,
    key: 'land.checks',
    proposed: /^cargo /,
    why: 'can skip crates, and accepts a lockfile that is out of date',
  },
  {
    command: /^go test \.\/\.\.\.$/,
    key: 'land.checks',
    proposed: /^(env \S+ )?go /,
    why: 'tests only one of the Go modules',
  },
  {
    command: /^uv sync --frozen$/,
    key: 'worktrees.setup',
    proposed: /^uv /,
    why: 'accepts a lockfile that is out of date, and leaves out extras and workspace members',
  },
  {
    command: /^uv run python -m /,
    key: 'land.checks',
    proposed: /^uv /,
    why: 'rewrites a lockfile that is out of date, and leaves out extras and workspace members',
  },
  {
    command: /^poetry install$/,
    key: 'worktrees.setup',
    proposed: /^poetry /,
    why: 'keeps packages that the lockfile no longer has',
  },
  {
    command: /^poetry lock$/,
    key: 'land.regenerate',
    proposed: /^poetry /,
    why: 'upgrades every package under Poetry 1',
  },
  {
    command: /^yarn install --frozen-lockfile$/,
    key: 'worktrees.setup',
    proposed: /^(yarn|git) /,
    why: 'accepts a lockfile that is out of date in a workspace',
  },
  {
    command: /^python3? -m unittest discover/,
    key: 'land.checks',
    proposed: /^python -m unittest /,
    why: 'finds only some of the tests',
  },
  {
    command: /^python3? -m (pytest|unittest)/,
    key: 'worktrees.setup',
    proposed: /^python -m (venv|pip) /,
    why: "uses this machine's packages, which may lead to another checkout of the project",
  },
];

export function weakCommands(
  project: () => Project,
  { checks, regenerate }: LandSettings,
  worktrees: WorktreeSettings | undefined,
): { problem: string; help: string }[] {
  const byKey = (installs: string[][], tests: LandSettings['checks'], rules: LandSettings['regenerate']) => ({
    'worktrees.setup': installs,
    'land.checks': tests.map(({ command }) => command),
    'land.regenerate': rules.map(({ command }) => command),
  });
  const configured = byKey(setupCommands(worktrees), checks, regenerate);
  const lines = Object.values(configured).flatMap((commands) => commands.map((words) => words.join(' ')));
  const found = WEAKNESSES.flatMap((one) =>
    lines.filter((line) => one.command.test(line)).map((line) => ({ ...one, line })),
  );
  if (found.length === 0) return [];
  const better = proposeCommands(project());
  return found.flatMap(({ line, key, proposed, why }) => {
    const wanted = byKey(better.installs, better.checks, better.regenerate)[key].filter((words) =>
      proposed.test(words.join(' ')),
    );
    // A setup of the person's own may well make a virtual environment.
    const isSeenTo =
      line.startsWith('python') &&
      key === 'worktrees.setup' &&
      configured[key].some(([program = '']) => !/^(npm|pnpm|yarn|bun)$/.test(program));
    const isConfigured = (words: string[]): boolean =>
      lines.some((one) => one.replace(/^python3 /, 'python ') === words.join(' '));
    if (isSeenTo || wanted.every(isConfigured)) return [];
    const shown = wanted.map((words) => `\`${words.map(shellWord).join(' ')}\``).join(', ');
    return {
      problem: `\`${line}\` ${why}, so broken work can land`,
      help: `in the config, give \`${key}\` ${shown}; then run \`comunicate apply\``,
    };
  });
}
