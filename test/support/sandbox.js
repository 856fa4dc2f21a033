// Scratch repositories for tests, benchmarks and the stress run: real git and the built program, under a scratch HOME
// and an environment made from an allow-list. Everything lies in a temporary folder that goes when the process ends.
import { spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import * as assert from 'uvu/assert';
import { isSaved, PREPARED, restore, save } from './prepared.js';
import { warmCli } from './warm-cli.js';

export const PROJECT = path.resolve(fileURLToPath(new URL('../..', import.meta.url)));
export const PROGRAM = path.join(PROJECT, 'dist', 'comunicate.cjs');
/** What a client sets in its agent's shell. With nothing else, that is an unidentified agent. */
export const MARKER = { CODEX_THREAD_ID: 'thread' };
/** Git's flags for a commit that skips the guard, which from git 2.54 also runs from the config. */
export const NO_HOOKS = [
  '-c',
  'core.hooksPath=/nowhere',
  ...['pre-commit', 'prepare-commit-msg', 'post-commit'].flatMap((event) => [
    '-c',
    `hook.comunicate-${event}.enabled=false`,
  ]),
];

const INHERITED = ['SystemRoot', 'ComSpec', 'PATHEXT'];
const GIT_CONFIG = `[user]\nname = Tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always\n[gc]\nauto = 0\n[maintenance]\nauto = false\n`;

const scratch = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'comunicate-test-')));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

export function scratchFolder() {
  return mkdtempSync(path.join(scratch, 's'));
}

/** A person's environment: no token, no marker, no GIT_* variable, and not this project's own node_modules. */
export function cleanEnv(home) {
  const folders = process.env.PATH.split(path.delimiter).filter((folder) => !folder.includes('node_modules'));
  return {
    ...Object.fromEntries(INHERITED.filter((name) => process.env[name]).map((name) => [name, process.env[name]])),
    PATH: folders.join(path.delimiter),
    // Reviews keep their snapshots there.
    ...Object.fromEntries(['TMPDIR', 'TEMP', 'TMP'].map((name) => [name, scratch])),
    HOME: home,
    USERPROFILE: home,
    LC_ALL: 'C',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_EDITOR: 'true',
  };
}

/** Asserts that a run succeeded, and returns it. */
export function ok(result) {
  assert.is(result.code, 0, `expected success, got ${result.code}:\n${result.all}`);
  return result;
}

/** Asserts that a run was refused under this rule, naming each of the texts, and returns it. */
export function refused(result, rule, ...texts) {
  assert.is.not(result.code, 0, `expected a refusal under ${rule}:\n${result.all}`);
  assert.match(result.all, new RegExp(`\\[${rule}\\]|"rule": ?"${rule}"`), `expected ${rule}:\n${result.all}`);
  for (const text of texts) assert.ok(result.all.includes(text), `expected ${text} in:\n${result.all}`);
  return result;
}

/** One caller in one folder. */
export class Shell {
  constructor(cwd, env, team = {}) {
    assert.ok(cwd.startsWith(scratch), `${cwd} is no scratch folder`);
    Object.assign(this, { cwd, env, tokens: team.tokens ?? {}, adminToken: team.adminToken });
  }

  with(env) {
    return new Shell(this.cwd, { ...this.env, ...env }, this);
  }

  as(agentId) {
    assert.ok(this.tokens[agentId], `no token for ${agentId}`);
    return this.with({ COMUNICATE_TOKEN: this.tokens[agentId] });
  }

  in(folder) {
    return new Shell(this.path(folder), this.env, this);
  }

  path(...segments) {
    return path.resolve(this.cwd, ...segments);
  }

  /** Gives `{ code, stdout, stderr, all }`, whatever the exit code. */
  run(command, args = [], options = {}) {
    const { cwd, env } = this;
    const run = spawnSync(command, args, { cwd, env, encoding: 'utf8', input: '', maxBuffer: 2 ** 28, ...options });
    if (run.error && run.error.code !== 'EPIPE') throw run.error;
    return { code: run.status, stdout: run.stdout, stderr: run.stderr, all: run.stdout + run.stderr };
  }

  git(...args) {
    return this.run('git', args);
  }

  /** Git's trimmed output. It must succeed. */
  out(...args) {
    return ok(this.git(...args)).stdout.trim();
  }

  cli(...args) {
    return this.run(process.execPath, [PROGRAM, ...args]);
  }

  /** The document that a command prints with `--json`. It must succeed. */
  json(...args) {
    return JSON.parse(ok(this.cli(...args, '--json')).stdout);
  }

  write(files) {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), content);
    }
    return this;
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  stage(files) {
    this.write(files);
    ok(this.git('--literal-pathspecs', 'add', '--', ...Object.keys(files)));
    return this;
  }

  /** Writes, adds and commits, and gives the commit's result. */
  commit(files, ...flags) {
    return this.stage(files).git('commit', '-q', '-m', 'change', ...flags);
  }

  /** A linked worktree on a new branch, beside this one. */
  worktree(branch, ...start) {
    ok(this.git('worktree', 'add', '-q', '-b', branch, this.path('..', branch), ...start));
    return this.in(`../${branch}`);
  }
}

/** An empty folder that is no repository, as a person. */
export function emptyFolder() {
  const base = scratchFolder();
  const [home, work] = [path.join(base, 'home'), path.join(base, 'work')];
  for (const folder of [home, work]) mkdirSync(folder);
  writeFileSync(path.join(home, '.gitconfig'), GIT_CONFIG);
  return new Shell(work, cleanEnv(home));
}

/** A repository without comunicate. `files` are its first commit; with `remote`, `origin` is `../origin.git`. */
export function repository({ files = { 'README.md': 'hello\n' }, remote = false, init = [] } = {}) {
  const repo = emptyFolder();
  ok(repo.git('init', '-q', ...init));
  const hasCommit = Object.keys(files).length > 0;
  if (hasCommit) ok(repo.commit(files));
  if (remote) {
    ok(repo.git('init', '-q', '--bare', ...init, '../origin.git'));
    ok(repo.git('remote', 'add', 'origin', repo.path('../origin.git')));
    if (hasCommit) ok(repo.git('push', '-q', '-u', 'origin', 'main'));
  }
  return repo;
}

/**
 * Returns what `build` makes from `options`, as a person. Only the first call of a test run builds, and later ones get
 * a copy, which has the same tokens and commit ids. `build` must depend on nothing else, and write only in its sandbox.
 */
export function copyOf(build, options) {
  const key = JSON.stringify([build.toString(), options, process.env.PATH]);
  // Options that name a scratch folder never come again.
  if (!PREPARED || key.includes(path.basename(scratch))) return build(options);
  if (!isSaved(key)) {
    const built = build(options);
    save(key, built.path('..'), { tokens: built.tokens, adminToken: built.adminToken });
    return built;
  }
  const base = scratchFolder();
  const repo = new Shell(path.join(base, 'work'), cleanEnv(path.join(base, 'home')), restore(key, base));
  // An index holds each file's inode and times, so git's plumbing would take the copied files for changed ones.
  for (const name of readdirSync(base).filter((each) => existsSync(path.join(base, each, '.git'))))
    ok(repo.in(`../${name}`).git('update-index', '--refresh'));
  return repo;
}

/** Runs a command that only prepares a test, and returns its JSON. It must succeed. */
export function setUp(shell, ...args) {
  return JSON.parse(ok(warmCli(shell, args)).stdout);
}

export const TEAM = {
  backend: { domains: ['src/api'] },
  frontend: { domains: ['src/web'] },
  devops: { domains: ['deploy'] },
};

/**
 * A repository after `init`, `install-hooks` and `create-agent`, as a person; `.as(id)` acts as an agent. `config` is an
 * object or text, and goes into the first commit.
 */
export function guarded(options = {}) {
  return copyOf(buildGuarded, options);
}

function buildGuarded({ config, agents = TEAM, hooks = true, files = { 'README.md': 'hello\n' }, ...rest }) {
  const text = typeof config === 'string' ? config : JSON.stringify(config ?? {});
  const empty = Object.keys(files).length === 0;
  const repo = repository({ ...rest, files: empty ? {} : { '.comunicaterc': text, ...files } });
  if (empty) repo.write({ '.comunicaterc': text });
  repo.adminToken = setUp(repo, 'init').adminToken;
  if (hooks) setUp(repo, 'install-hooks');
  for (const [id, { role, domains = [] }] of Object.entries(agents)) {
    const flags = [...(role ? ['--role', role] : []), ...domains.flatMap((domain) => ['--domain', domain])];
    repo.tokens[id] = setUp(repo, 'create-agent', id, ...flags).token;
  }
  return repo;
}
