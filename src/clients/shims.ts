// The shims that `comunicate run` puts between its command and git, gh or glab. They live in the environment and in one
// folder, and change nothing for any other process.
import { writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { shellWord } from '../base/refusal.js';
import { callerShell, packageFile, withSlashes } from '../git/program.js';
import type { Repository } from '../git/repository.js';
import { splitNul, tryGit } from '../git/run.js';
import { findProgram } from '../process/find-program.js';

/** Git gives a push to `comunicate::<anything>` to the program `git-remote-comunicate`. */
const SCHEME = 'comunicate';
const NAME_CHARACTERS = [...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.'];

/** Settings that send pushes for these URLs to our helper. Fetches do not read `pushInsteadOf`. */
function diversion(urls: string[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const rule = (to: string, from: string): string => `[url ${quoted(to)}]\n\tpushInsteadOf = ${quoted(from)}\n`;
  // The longest prefix wins, so `team/app` would catch `team/app-docs` unless that is given back.
  const neighbours = (url: string): string[] =>
    NAME_CHARACTERS.map((character) => url + character).filter((longer) => !urls.includes(longer));
  const same = (url: string): string[] => (url.endsWith('.git') ? [url] : [url, `${url}.git`]);
  return urls
    .flatMap((url) => [
      ...same(url).map((form) => rule(`${SCHEME}::`, form)),
      ...neighbours(url).map((other) => rule(other, other)),
    ])
    .join('');
}

function remoteUrls(repository: Repository): string[] {
  // remote.origin.url LF https://… NUL
  const listed = splitNul(tryGit(repository, ['config', '-z', '--get-regexp', '^remote\\..*\\.(push)?url$']).stdout);
  const urls = listed.map((line) => line.slice(line.indexOf('\n') + 1));
  // In another repository a relative path means another place.
  const placed = urls.map((url) => (url.startsWith('.') ? withSlashes(resolve(repository.root, url)) : url));
  return [...new Set(placed)].filter((url) => url && !url.includes('\n'));
}

/** Returns the variables to add to the caller's environment. */
export function writeShims(
  repository: Repository,
  agentId: string,
  { folder, blockPushes }: { folder: string; blockPushes: boolean },
): NodeJS.ProcessEnv {
  const { root, env } = repository;
  const sh = (...words: string[]): string => words.map((word) => shellWord(withSlashes(word))).join(' ');
  const script = (name: string, ...lines: string[]): void =>
    writeFileSync(join(folder, name), `#!/bin/sh\n${lines.join('\n')}\n`, { mode: 0o755 });
  const ask = [process.execPath, packageFile('dist', 'guard.cjs'), 'shim', root, agentId];

  const gh = findProgram('gh', root, env);
  const absent = 'echo gh is not installed >&2';
  script('gh', `${sh(...ask)} gh "$@" || exit`, gh ? `exec ${sh(gh)} "$@"` : `${absent}; exit 127`);
  const glab = findProgram('glab', root, env);
  if (glab) script('glab', `${sh(...ask)} glab "$@" || exit`, `exec ${sh(glab)} "$@"`);
  // A worktree may lack the project's own copy, and `npx` would then ask the registry for a package of our name.
  const self = [process.execPath, packageFile('dist', 'comunicate.cjs')];
  const lacksUs = callerShell(repository, root).program !== 'comunicate';
  if (lacksUs) script('comunicate', `exec ${sh(...self)} "$@"`);
  if (process.platform === 'win32') {
    const cmd = (...words: string[]): string => words.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
    const lines = [
      `@${cmd(...ask)} gh %*`,
      '@if errorlevel 1 exit /b 1',
      gh ? `@${cmd(gh)} %*` : `@${absent} & exit /b 127`,
    ];
    writeFileSync(join(folder, 'gh.cmd'), `${lines.join('\r\n')}\r\n`);
    if (lacksUs) writeFileSync(join(folder, 'comunicate.cmd'), `@${cmd(...self)} %*\r\n`);
  }

  const pathName = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const added: NodeJS.ProcessEnv = { [pathName]: [folder, env[pathName]].filter(Boolean).join(delimiter) };
  // A login shell's profile may set PATH afresh. Bash reads this file after it.
  const theirs = env.BASH_ENV ? [`. ${sh(env.BASH_ENV)}`] : [];
  script('bash-env', ...theirs, `if shopt -q login_shell; then PATH=$(cd ${sh(folder)} && pwd):$PATH; fi`);
  added.BASH_ENV = withSlashes(join(folder, 'bash-env'));
  if (blockPushes) {
    script(`git-remote-${SCHEME}`, `${sh(...ask, 'git', '-C', root, 'push')} >&2`, 'exit 1');
    // The diversion misses a remote with a `pushurl`, one added later, and `git send-pack`.
    const onPush = `for word do case $word in push | send-pack | http-push) ${sh(...ask)} git "$@" || exit; break ;; esac; done`;
    script('git', onPush, `exec ${sh(findProgram('git', root, env) ?? 'git')} "$@"`);
    const settings = join(folder, 'gitconfig');
    writeFileSync(settings, diversion(remoteUrls(repository)));
    // Not GIT_CONFIG_KEY_n: a client that drops names with KEY in them would leave git unable to start.
    const include = `'include.path=${withSlashes(settings).replaceAll("'", "'\\''")}'`;
    added.GIT_CONFIG_PARAMETERS = [env.GIT_CONFIG_PARAMETERS, include].filter(Boolean).join(' ');
  }
  return added;
}
