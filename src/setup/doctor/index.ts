// `doctor`: everything that would keep the guard from working, and with `fix` the repairs that need no person.
import { rmSync, statSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { fallBackTo, logIgnored } from '../../base/debug.js';
import { asFailure, undecided } from '../../base/failure.js';
import { lockFiles, runningGits } from '../../git/locks.js';
import { adminTokenHashes, audit, whoIsActing } from '../../team/caller.js';
import { judgeAdmin } from '../../team/identity-rules.js';
import { type CallContext, enterWorkspace, type Workspace, within } from '../../team/workspace.js';
import { checked, type DoctorFinding, errors, warning } from './finding.js';
import { examineHooks, gitFindings, type WorktreeState } from './hooks.js';
import { workspaceFindings } from './state.js';

/** Editors take these locks without starting git, and hold them for a moment. */
const MOMENT_MS = 1000;
/** A repair can reveal the next fault: the store can be checked only once the policy names it. */
const MOST_ROUNDS = 4;
const NEEDS_PERSON = 'it has no sound spare copy: a person can start it empty with `comunicate doctor --fix`';

export interface Diagnosis {
  /** No finding is an error. */
  healthy: boolean;
  worktrees: WorktreeState[];
  findings: (Omit<DoctorFinding, 'repair' | 'resets'> & { fixable: boolean })[];
  /** What was repaired. */
  fixed: string[];
}

interface DoctorResult {
  worktrees: WorktreeState[];
  findings: DoctorFinding[];
}

/** Tells one lock from the next of the same name. */
function stampOf(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.mtimeMs}`;
}

/** Lock files that a killed git has left. They stop every commit, and no agent may remove one by hand. */
async function lockFindings({ repository }: CallContext): Promise<DoctorFinding[]> {
  const seen = repository.isGit ? lockFiles(repository).map((file) => ({ file, stamp: stampOf(file) })) : [];
  if (seen.length === 0) return [];
  await setTimeout(MOMENT_MS);
  const running = runningGits(repository);
  return seen.flatMap(({ file, stamp }): DoctorFinding | DoctorFinding[] => {
    if (!stamp || stampOf(file) !== stamp) return [];
    if (running.length > 0) {
      const problem = `\`${file}\` may be held by a git that is still running (process ${running.join(', ')})`;
      return warning('git', problem, 'wait for it to end, then run `comunicate doctor --fix`');
    }
    async function repair(): Promise<string> {
      if (stampOf(file) !== stamp) throw undecided(`\`${file}\` has changed hands meanwhile`);
      rmSync(file);
      return `removed \`${file}\``;
    }
    return { area: 'git', level: 'error', problem: `\`${file}\` was left behind by a git that has ended`, repair };
  });
}

/** The store stays open during `use`, since its repairs need it. */
async function examine<T>(context: CallContext, use: (examination: DoctorResult) => Promise<T>): Promise<T> {
  let workspace: Workspace | undefined;
  let worktrees: WorktreeState[] = [];
  const findings = await checked('policy', () => errors('policy', context.clone.inspect()));
  const inStore = await checked('store', async () => {
    workspace = await enterWorkspace(context);
    return workspaceFindings(workspace);
  });
  // Without a sound policy nobody knows where the store is.
  if (workspace || findings.length === 0) findings.push(...inStore);
  findings.push(...(await checked('git', () => lockFindings(context))));
  const inHooks = await checked('hooks', () => {
    if (!context.repository.isGit) return [warning('hooks', 'this folder is no git repository, so no hook guards it')];
    const hooks = examineHooks(context);
    worktrees = hooks.worktrees;
    return [...gitFindings(context), ...hooks.findings];
  });
  // A later check that trips over a damaged file repeats its problem, without the repair.
  const distinct = new Map<string, DoctorFinding>();
  for (const finding of [...findings, ...inHooks])
    if (!distinct.has(finding.problem)) distinct.set(finding.problem, finding);
  const hashes = workspace ? await adminTokenHashes(workspace, { ofServer: false }).catch(fallBackTo([])) : [];
  const isAdmin = !judgeAdmin(context.evidence, hashes, 'doctor --fix', context.shell);
  // Starting a file afresh drops claims, halts or the admin token, which an agent must not bring about.
  const allowed = [...distinct.values()].map(({ resets, ...finding }) =>
    resets && !isAdmin ? { ...finding, repair: undefined, help: NEEDS_PERSON } : finding,
  );
  return use({ worktrees, findings: allowed }).finally(() => workspace?.store.close());
}

class Repairs {
  readonly done = new Set<string>();
  /** By problem: why its repair failed, if it did. */
  private readonly tried = new Map<string, string | undefined>();

  /** Returns whether there was a new repair to try. */
  async attempt(findings: DoctorFinding[]): Promise<boolean> {
    const fresh = findings.filter(({ repair, problem }) => repair && !this.tried.has(problem));
    for (const { problem, repair } of fresh) {
      this.tried.set(problem, undefined);
      try {
        if (repair) this.done.add(await repair());
      } catch (error) {
        const { message, help } = asFailure(error);
        this.tried.set(problem, help ? `${message}; ${help}` : message);
      }
    }
    return fresh.length > 0;
  }

  report({ repair, ...finding }: DoctorFinding): Diagnosis['findings'][number] {
    const fixable = repair !== undefined && !this.tried.has(finding.problem);
    const help = this.tried.get(finding.problem) ?? finding.help;
    return { ...finding, help: help ?? (fixable ? 'run `comunicate doctor --fix`' : undefined), fixable };
  }
}

export async function diagnose(context: CallContext, { fix = false } = {}): Promise<Diagnosis> {
  const repairs = new Repairs();
  let last: DoctorResult | undefined;
  for (let round = 1; !last; round++) {
    last = await examine(context, async (examination) =>
      fix && round < MOST_ROUNDS && (await repairs.attempt(examination.findings)) ? undefined : examination,
    );
  }
  const fixed = [...repairs.done];
  if (fixed.length > 0) {
    // The store may be damaged still, and the report matters more than its record.
    await within(context, async (workspace) =>
      audit(workspace, await whoIsActing(workspace), { action: 'doctor --fix', subjects: fixed }),
    ).catch(logIgnored);
  }
  const findings = last.findings.map((finding) => repairs.report(finding));
  return { healthy: findings.every(({ level }) => level !== 'error'), worktrees: last.worktrees, findings, fixed };
}
