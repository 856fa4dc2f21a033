// Whether git reaches the guard in each worktree, and whether it will go on doing so.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type GitPlace, gitVersion } from '../../git/run.js';
import { hooksPaths } from '../../hooks/git-config.js';
import { hookLayout } from '../../hooks/hook-files.js';
import { type HookPlan, planHooks } from '../../hooks/install.js';
import { installGuard, lefthookWarnings } from '../../hooks/install-guard.js';
import { type HookProbe, hasConfigHook, hookProber, outdatedFiles } from '../../hooks/probe.js';
import type { CallContext } from '../../team/workspace.js';
import { type DoctorFinding, errors, warning } from './finding.js';

/** The first version with `git merge-tree --write-tree`, which the guard needs to find a merge's own edits. */
const OLDEST_GIT = [2, 38] as const;

export interface WorktreeState {
  root: string;
  /** Every hook reaches the guard there, with any version of git. */
  guarded: boolean;
}

type HookProblem = Pick<DoctorFinding, 'level' | 'problem'>;

export function gitFindings({ repository }: CallContext): DoctorFinding[] {
  const version = gitVersion(repository);
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if ((major - OLDEST_GIT[0] || minor - OLDEST_GIT[1]) >= 0) return [];
  return errors('git', [{ problem: `${version} is too old`, help: `install git ${OLDEST_GIT.join('.')} or later` }]);
}

function causeOf({ state, file, author, output }: HookProbe): string {
  const folder = `\`${dirname(file)}\``;
  if (state === 'missing-program') return 'the program is no longer where it was installed from, nor on PATH';
  if (state === 'missing') return `our hook is missing from ${folder}`;
  if (state === 'not-executable') return `the hook in ${folder} is not executable`;
  if (state === 'broken')
    return `the hook in ${folder} fails: ${output?.replaceAll(basename(file), '<hook>') || 'it prints nothing'}`;
  return `the hook in ${folder} is ${author === 'unknown' ? "somebody else's" : `${author}'s`}`;
}

/** Returns one problem for each cause, which names the hooks that it stops. */
function unreached(worktree: GitPlace, probes: HookProbe[]): HookProblem[] {
  const failing = probes.filter(({ state }) => state !== 'ok');
  return [...new Set(failing.map(causeOf))].map((cause) => {
    const stopped = failing.filter((probe) => causeOf(probe) === cause);
    const byConfig = stopped.every(
      ({ state, event }) => state !== 'missing-program' && state !== 'broken' && hasConfigHook(worktree, event),
    );
    const events = stopped.map(({ event }) => event).join(', ');
    const who = byConfig ? 'git before 2.54 would' : 'git does';
    return { level: 'error', problem: `${who} not run the guard in ${events}: ${cause}` };
  });
}

function atRisk({ repository }: CallContext, plan: HookPlan, probes: HookProbe[]): HookProblem[] {
  const outdated = outdatedFiles(repository, plan);
  const problems = [
    ...probes
      .filter(({ appended }) => appended)
      .map(({ file }) => `lines added to the end of \`${file}\` are never run`),
    ...(outdated.length > 0
      ? [`the hooks do not fit this version or this repository's hook managers, such as \`${outdated[0]}\``]
      : []),
  ];
  return problems.map((problem) => ({ level: 'warning', problem }));
}

function environmentFindings({ repository }: CallContext): DoctorFinding[] {
  if (hooksPaths(repository).at(-1)?.scope !== 'command' || hasConfigHook(repository, 'pre-push')) return [];
  const problem = "this shell's environment sets `core.hooksPath`, so git does not run the guard from it";
  return [{ area: 'hooks', level: 'error', problem, help: 'take it out of GIT_CONFIG_COUNT or GIT_CONFIG_PARAMETERS' }];
}

export function examineHooks(context: CallContext): { worktrees: WorktreeState[]; findings: DoctorFinding[] } {
  const layout = hookLayout(context.repository);
  const plan = planHooks(context.repository);
  // One install fixes every finding, so they share it.
  let installing: Promise<string> | undefined;
  const repair = (): Promise<string> =>
    (installing ??= installGuard(context).then(({ notices }) => ['installed the hooks', ...notices].join('; ')));
  const fixable = (problem: HookProblem): DoctorFinding => ({ area: 'hooks', ...problem, repair });
  const probe = hookProber(layout);
  const probed = plan.worktrees.map((worktree) => ({ worktree, probes: probe(worktree) }));
  const worktrees = probed.map(({ worktree, probes }) => ({
    root: worktree.root,
    guarded: probes.every(({ state }) => state === 'ok'),
  }));
  if (!existsSync(layout.home)) {
    const help = 'run `comunicate install-hooks`';
    return { worktrees, findings: [{ ...fixable({ level: 'error', problem: 'the hooks are not installed' }), help }] };
  }
  const unguarded = probed.flatMap(({ worktree, probes }) => unreached(worktree, probes));
  const allProbes = probed.flatMap(({ probes }) => probes);
  const problems = unguarded.length > 0 ? unguarded : atRisk(context, plan, allProbes);
  const findings: DoctorFinding[] = [
    ...problems.map(fixable),
    ...lefthookWarnings(plan.worktrees).map((problem) => warning('hooks', problem)),
    ...environmentFindings(context),
  ];
  return { worktrees, findings };
}
