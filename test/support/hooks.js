// Fixtures for the tests of hook installation.
import { chmodSync, existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync } from 'node:fs';
import path from 'node:path';
import { guarded, ok, PROJECT, refused } from './sandbox.js';

export const TOOLS = path.join(PROJECT, 'test', 'tools', 'node_modules');

/** A repository with a remote and an agent whose domain is `src`, and no hooks yet. */
export function prepared(files = {}) {
  const config = { roles: { dev: { domains: ['src'] } } };
  return guarded({ config, agents: { backend: {} }, hooks: false, remote: true, files: { 'README.md': '', ...files } });
}

/** Writes an executable sh script. */
export function script(repo, file, body) {
  repo.write({ [file]: `#!/bin/sh\n${body}\n` });
  chmodSync(repo.path(file), 0o755);
}

/** A shell command that adds a line to what `logged` reads. */
export function log(words) {
  return `echo ${words} >> "$HOME/log"`;
}

/** The lines logged since the last call. */
export function logged(repo) {
  const file = path.join(repo.env.HOME, 'log');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').trimEnd().split('\n') : [];
  rmSync(file, { force: true });
  return lines;
}

/** Every name below a folder but git's samples, with its mode and its bytes or target. */
export function snapshot(folder) {
  const describe = (file, stat = lstatSync(file)) =>
    stat.isSymbolicLink()
      ? `-> ${readlinkSync(file)}`
      : `${stat.mode} ${stat.isFile() ? readFileSync(file, 'latin1') : ''}`;
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }).sort() : [];
  const kept = names.filter((name) => !name.endsWith('.sample'));
  return Object.fromEntries(kept.map((name) => [name, describe(path.join(folder, name))]));
}

/** All that an install may touch. */
export function hookState(repo) {
  return {
    hooks: snapshot(repo.path('.git/hooks')),
    config: repo.read('.git/config'),
    exclude: repo.read('.git/info/exclude'),
    ours: readdirSync(repo.path('.git')).filter((name) => /hooks/.test(name)),
    root: readdirSync(repo.cwd).filter((name) => name !== 'src'),
  };
}

let serial = 0;

/** A commit inside the agent's domain. */
export function allowedCommit(repo) {
  return repo.as('backend').commit({ [`src/${serial++}.txt`]: 'text\n' });
}

/** Asserts, with real git, that a stray commit and a push are refused and that a proper commit passes. */
export function assertGuards(repo) {
  const agent = repo.as('backend');
  refused(agent.commit({ 'stray.txt': 'text\n' }), 'unclaimed-file', 'stray.txt');
  refused(agent.git('commit', '--no-verify', '-m', 'stray'), 'unclaimed-file');
  ok(repo.git('rm', '-qf', 'stray.txt'));
  ok(allowedCommit(repo));
  refused(agent.git('push', 'origin', 'HEAD:refs/heads/topic'), 'push-not-allowed');
}

/** Whether the git under test also runs hooks that are named in its config. */
export function hasConfigHooks(repo) {
  const [major, minor] = repo.out('version').match(/\d+/g).map(Number);
  return major > 2 || minor >= 54;
}
