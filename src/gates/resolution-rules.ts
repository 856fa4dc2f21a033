// What the resolution of a conflict may not do: undo landed work away from the conflict, or keep git's markers.

import { type CallerShell, pathWord, type Violation } from '../base/refusal.js';

const ON_PURPOSE = 'to undo landed work, make a commit of its own afterwards';

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text.split('\n').map((one) => one.trim())) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/**
 * The lines in which a resolution undoes the other side. `repaired` is the resolution with that side's clean changes made
 * again, and `merged` is git's own result. A line that was only moved is not lost, and one counts only as `landed` has it.
 */
export function undoneLines(texts: Record<'resolved' | 'repaired' | 'merged', string>, landed: string[]): string[] {
  const [resolved, repaired, merged] = [
    countLines(texts.resolved),
    countLines(texts.repaired),
    countLines(texts.merged),
  ];
  const witnesses = landed.map(countLines);
  return [...new Set([...repaired.keys(), ...resolved.keys()])].filter((line) => {
    const [has, wanted, gits] = [resolved.get(line) ?? 0, repaired.get(line) ?? 0, merged.get(line) ?? 0];
    const inLanded = witnesses.map((counts) => counts.get(line) ?? 0);
    if (line === '' || has === wanted) return false;
    return has < wanted
      ? has < gits && inLanded.some((count) => count > has)
      : has > gits && inLanded.some((count) => count < has);
  });
}

/** `source` is git's own result. A conflicted file gets its markers back, and any other is put as git merged it. */
function redoRemedy(shell: CallerShell, path: string, source?: string): string {
  const file = pathWord(shell, path);
  return source
    ? `git --literal-pathspecs restore --source=${source.slice(0, 12)} --staged --worktree -- ${file}  # puts it as git merges it; resolve any markers, and go on`
    : `git --literal-pathspecs checkout --merge -- ${file}  # then edit only between the markers, add the file, and go on`;
}

export function undoesLanded(shell: CallerShell, path: string, source?: string): Violation {
  return {
    rule: 'undoes-landed',
    path,
    reason: 'this undoes a landed change that did not conflict',
    remedy: `${redoRemedy(shell, path, source)}; ${ON_PURPOSE}`,
  };
}

export function putsSubmoduleBack(shell: CallerShell, path: string): Violation {
  const [git, file] = ['git --literal-pathspecs', pathWord(shell, path)];
  return {
    rule: 'undoes-landed',
    path,
    reason: 'this puts the submodule back to an earlier commit',
    remedy: `${git} reset -q -- ${file} && ${git} submodule update -- ${file}  # then commit again; ${ON_PURPOSE}`,
  };
}

export function keepsMarkers(shell: CallerShell, path: string, line: number): Violation {
  return {
    rule: 'merge-conflict',
    path,
    reason: `line ${line}: the conflict in this block of code is not resolved`,
    remedy: `git --literal-pathspecs diff --cached --check -- ${pathWord(shell, path)}  # lists the markers: resolve the conflict, and add the file again`,
  };
}
