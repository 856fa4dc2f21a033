// The lock files that a killed git leaves behind, and the git processes that could still hold them.
import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isFolder } from '../base/disk.js';
import { errorCode, undecided } from '../base/failure.js';
import { spawnSync } from '../process/spawn.js';
import type { Repository } from './repository.js';
import { worktreesOf } from './worktrees.js';

/** These run for hours beside an editor, a pager or an agent client, and hold no lock. */
const HOLDS_NO_LOCK =
  /^\S+ (fsmonitor--daemon|credential-cache--daemon|cat-file|log|show|blame)( |$)| -c alias\.comunicate=!/;

export function lockFiles(repository: Repository): string[] {
  const { commonDir } = repository;
  const locksIn = (folder: string, recursive: boolean): string[] =>
    (isFolder(folder) ? readdirSync(folder, { recursive, encoding: 'utf8' }) : [])
      .filter((name) => name.endsWith('.lock'))
      .map((name) => join(folder, name));
  const gitDirs = new Set([commonDir, ...worktreesOf(repository).map(({ gitDir }) => gitDir)]);
  return [...[...gitDirs].flatMap((folder) => locksIn(folder, false)), ...locksIn(join(commonDir, 'refs'), true)];
}

function worksIn(pid: string, folders: string[]): boolean {
  try {
    if (!/^git(-|$)/.test(readFileSync(`/proc/${pid}/comm`, 'utf8').trim())) return false;
    const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
    if (HOLDS_NO_LOCK.test(command)) return false;
    const cwd = `${readlinkSync(`/proc/${pid}/cwd`)}/`;
    const namesGitDir = command.includes('--git-dir') || readFileSync(`/proc/${pid}/environ`).includes('GIT_DIR=');
    return namesGitDir || folders.some((folder) => cwd.startsWith(`${folder}/`));
  } catch (error) {
    // Another user's git could be working anywhere. Any other failure means that the process has ended.
    return errorCode(error) === 'EACCES';
  }
}

function listedProcesses(program: string, args: string[], line: RegExp): string[] {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8', windowsHide: true });
  if (status !== 0) throw undecided(`\`${program}\` failed, so it is not known whether git is running`);
  return [...stdout.matchAll(line)].flatMap(([, pid = '', command = '']) => (HOLDS_NO_LOCK.test(command) ? [] : pid));
}

/** The ids of the git processes that may be working on this repository. Only Linux tells where a process works. */
export function runningGits(repository: Repository): string[] {
  // "git.exe","1234","Console"
  if (process.platform === 'win32') return listedProcesses('tasklist', ['/fo', 'csv'], /^"git\.exe","(\d+)"/gim);
  //  1234 /usr/bin/git commit
  if (!existsSync('/proc/self/cwd'))
    return listedProcesses('ps', ['-Ao', 'pid=,args='], /^ *(\d+) ((?:\S*\/)?git .*)/gm);
  const folders = [repository.commonDir, ...worktreesOf(repository).map(({ root }) => root)];
  return readdirSync('/proc').filter((name) => /^\d+$/.test(name) && worksIn(name, folders));
}
