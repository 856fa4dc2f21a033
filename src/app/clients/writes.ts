// Brings the edit rule to the files that a tool call would write.
import { homedir } from 'node:os';
import path from 'node:path';
import type { Violation } from '../../core/answers/violation.js';
import { CLIENTS } from '../../core/clients/index.js';
import { editRule, protectedViolation } from '../../core/rules/edit-rule.js';
import { bypassViolation, type WriteEffect } from '../../core/rules/effect-rule.js';
import { protectedPaths } from '../../core/rules/protected.js';
import type { Actor } from '../../core/team/identity.js';
import { isFolder } from '../../system/disk.js';
import { isIgnored } from '../../system/git/run.js';
import { listFiles } from '../../system/git/working-files.js';
import { withSlashes } from '../../system/program.js';
import { editedPath } from '../../system/typed-path.js';
import { editFacts } from '../claims/edits.js';
import type { Workspace } from '../workspace.js';

/** Of the paths that are always protected, those that decide whether hooks run, and for whom. */
const HOOK_FILES =
  /^\.git($|\/(hooks|config|comunicate|worktrees\/[^/]+\/(comunicate|config)))|husky|hooks|lefthook|pre-commit|^\.\w+\/(settings|config)/i;
/** A client's settings in the home folder can turn the project's hooks off. */
const HOME_SETTINGS = CLIENTS.flatMap(({ home }) => home?.settings ?? []);

export async function writeRule(
  workspace: Workspace,
  actor: Actor,
): Promise<(effect: WriteEffect) => Violation | undefined> {
  const { repository, cwd, shell } = workspace;
  const facts = await editFacts(workspace);
  const judge = editRule(actor, facts);

  /** A new file from a shell command is often scratch output, which needs no claim until it is committed. */
  function judgeListed(file: string): Violation | undefined {
    for (const listed of listFiles(repository, [file])) {
      const violation = judge(listed.path);
      if (violation && (listed.tracked || violation.rule !== 'unclaimed-file')) return violation;
    }
    return undefined;
  }

  function judgeWrite({ path: absolute, incidental, tree }: WriteEffect): Violation | undefined {
    // A protected name stays protected when it is a link to somewhere else.
    const named = withSlashes(path.relative(repository.root, absolute));
    const byName = named.startsWith('../') || path.isAbsolute(named) ? undefined : judge(named);
    if (byName?.rule === 'protected-path') return byName;
    const file = editedPath(repository, cwd, absolute);
    if (file === undefined) {
      const inHome = withSlashes(path.relative(homedir(), absolute)).toLowerCase();
      const isSetting = actor.kind === 'agent' && HOME_SETTINGS.includes(inHome);
      return isSetting ? { ...protectedViolation('.', facts), path: absolute } : undefined;
    }
    const violation = judge(file);
    if (violation?.rule === 'protected-path') return violation;
    if (tree && isFolder(absolute)) return judgeListed(file);
    if (incidental && violation?.rule === 'unclaimed-file') return isFolder(absolute) ? undefined : judgeListed(file);
    return violation && !isIgnored(repository, file) ? violation : undefined;
  }

  const isAlwaysProtected = protectedPaths({ ...facts.policy, protected: [] }, facts.ignoreCase);
  const isHookFile = (file: string): boolean => HOOK_FILES.test(file) && isAlwaysProtected(file);
  return (effect) => {
    const violation = judgeWrite(effect);
    // The only protected paths outside the repository are a client's settings.
    const file = violation?.rule === 'protected-path' ? violation.path : undefined;
    const isBypass = effect.incidental && file && (path.isAbsolute(file) || isHookFile(file));
    return isBypass ? { ...bypassViolation('changing it', shell), path: file } : violation;
  };
}
