// Where the demo plays: a temporary repository with a local remote, under a HOME and an environment of its own.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { timeProgram } from '../../base/debug.js';
import { undecided } from '../../base/failure.js';
import { type RuleId, shellWord } from '../../base/refusal.js';
import { packageFile, withSlashes } from '../../git/program.js';

export type DemoEvent =
  { kind: 'scene'; title: string } | { kind: 'step'; who: string; command: string; exitCode: number; output: string };

const PASSED_ON = /^(SystemRoot|ComSpec|PATHEXT)$/i;
const GIT_CONFIG = '[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n';

export function template(name: string): string {
  return readFileSync(packageFile('templates', 'demo', name), 'utf8');
}

export class DemoStage {
  readonly root: string;
  private readonly env: NodeJS.ProcessEnv;
  private readonly tokens = new Map<string, string>();
  private readonly worktrees = new Map<string, string>();

  constructor(
    private readonly folder: string,
    callerEnv: NodeJS.ProcessEnv,
    private readonly tell: (event: DemoEvent) => void,
  ) {
    this.root = join(folder, 'shop');
    const home = join(folder, 'home');
    const bin = join(home, 'bin');
    for (const made of [this.root, bin]) mkdirSync(made, { recursive: true });
    writeFileSync(join(home, '.gitconfig'), GIT_CONFIG);
    // On PATH, as after a global install, so that remedies read as they would there.
    const start = [process.execPath, packageFile('dist', 'comunicate.cjs')].map((word) => shellWord(withSlashes(word)));
    writeFileSync(join(bin, 'comunicate'), `#!/bin/sh\nexec ${start.join(' ')} "$@"\n`, { mode: 0o755 });
    this.env = {
      ...Object.fromEntries(Object.entries(callerEnv).filter(([name]) => PASSED_ON.test(name))),
      PATH: [bin, dirname(process.execPath), callerEnv.PATH].join(delimiter),
      HOME: home,
      // The snapshot that reviews keep goes with the demo's folder.
      ...Object.fromEntries(['TMPDIR', 'TEMP', 'TMP'].map((name) => [name, folder])),
      GIT_CONFIG_NOSYSTEM: '1',
    };
  }

  scene(title: string): void {
    this.tell({ kind: 'scene', title });
  }

  private rootOf(who: string): string {
    return this.worktrees.get(who) ?? this.root;
  }

  /** The agent works there from now on. */
  async addWorktree(id: string): Promise<void> {
    await this.unseen('you', ['git', 'worktree', 'add', '-b', `agent/${id}`, `${this.root}-${id}`]);
    this.worktrees.set(id, `${this.root}-${id}`);
  }

  write(files: Record<string, string>, who = 'you'): void {
    for (const [file, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.rootOf(who), file)), { recursive: true });
      writeFileSync(join(this.rootOf(who), file), content);
    }
  }

  /** Runs a command without showing it. The demo ends if it fails, or does not fail with `refusal`: a rule, or a text. */
  async unseen(
    who: string,
    words: string[],
    refusal?: RuleId | RegExp,
  ): Promise<{ exitCode: number; output: string; stdout: string }> {
    const [program = '', ...rest] = words;
    const [file, args] =
      program === 'comunicate' ? [process.execPath, [packageFile('dist', 'comunicate.cjs'), ...rest]] : [program, rest];
    const env = { ...this.env, COMUNICATE_TOKEN: this.tokens.get(who) };
    const run = await execa(file, args, {
      cwd: this.rootOf(who),
      env,
      extendEnv: false,
      stdin: 'ignore',
      all: true,
      reject: false,
    }).finally(timeProgram([program]));
    const output = run.all.replaceAll(this.folder, '..');
    const isMet = refusal instanceof RegExp ? refusal.test(output) : output.includes(`[${refusal}]`);
    if (refusal ? !run.failed || !isMet : run.failed) {
      throw undecided(
        `the demo's \`${words.join(' ')}\` did not ${refusal ? `meet \`${refusal}\`` : 'succeed'}: ${output || run.message}`,
      );
    }
    return { exitCode: run.exitCode ?? 1, output, stdout: run.stdout };
  }

  /** Runs the person's commands without showing them. */
  async prepare(commands: string[][]): Promise<void> {
    for (const words of commands) await this.unseen('you', words);
  }

  /** `who` is an agent's id, or `you` for the person. */
  async run(who: string, words: string[], refusal?: RuleId | RegExp): Promise<void> {
    const { exitCode, output } = await this.unseen(who, words, refusal);
    this.tell({ kind: 'step', who, command: words.map(shellWord).join(' '), exitCode, output });
  }

  /** Writes and stages files, then shows their commit. */
  async commit(who: string, message: string, files: Record<string, string>, refusal?: RuleId): Promise<void> {
    this.write(files, who);
    await this.unseen(who, ['git', 'add', '--', ...Object.keys(files)]);
    await this.run(who, ['git', 'commit', '-m', message], refusal);
  }

  async createAgent(id: string, ...flags: string[]): Promise<void> {
    const words = ['comunicate', 'create-agent', id, ...flags];
    const { exitCode, stdout } = await this.unseen('you', [...words, '--json']);
    this.tokens.set(id, JSON.parse(stdout).token);
    this.tell({ kind: 'step', who: 'you', command: words.join(' '), exitCode, output: '' });
  }
}
