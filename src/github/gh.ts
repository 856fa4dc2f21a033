// Calls GitHub's API through `gh`, which has the login.
import { asFailure, Failure } from '../base/failure.js';
import { type GitPlace, SILENCE_SECONDS } from '../git/run.js';
import { findProgram } from '../process/find-program.js';
import { interruptibly } from '../process/process-tree.js';
import { runProgram } from '../process/run.js';
import { GITHUB_HOST } from './address-rules.js';
import { type GitHubTrouble, httpAnswer, troubleOf } from './answer-rules.js';

export type Variables = Record<string, string | number | boolean | undefined>;

/** Either would colour the JSON. `GH_DEBUG` would bury the cause of a failure. */
const PLAIN = { CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined, GH_DEBUG: undefined, GH_PROMPT_DISABLED: '1' };

const COLOURS = '--allow-escape-sequences';

export class GitHubFailure extends Failure {
  constructor(readonly trouble: GitHubTrouble) {
    super('undecided', trouble.cause);
  }
}

export function notGitHub(what: string): GitHubFailure {
  return new GitHubFailure({ kind: 'no-access', cause: `only GitHub is supported, and ${what}` });
}

export class Gh {
  private isKnownHost: boolean;

  constructor(
    private readonly place: GitPlace,
    private readonly host: string,
    private readonly signal?: AbortSignal,
  ) {
    this.isKnownHost = host === GITHUB_HOST;
  }

  private async run(args: string[], input?: string): ReturnType<typeof runProgram> {
    const { root: cwd, env } = this.place;
    const program = findProgram('gh', cwd, env);
    if (!program) throw new GitHubFailure({ kind: 'no-access', cause: 'the program `gh` was not found' });
    // `gh` prints only when it is done, so the limit on silence covers the whole call. Inside `AbortSignal.any`, a signal
    // of `AbortSignal.timeout` can be garbage-collected and never fire.
    const clock = new AbortController();
    const silent = new Error(`it was silent for ${SILENCE_SECONDS} seconds`);
    const timer = setTimeout(() => clock.abort(silent), SILENCE_SECONDS * 1000).unref();
    try {
      return await interruptibly((interrupted) => {
        const signal = AbortSignal.any([interrupted, clock.signal, ...(this.signal ? [this.signal] : [])]);
        return runProgram([program, ...args], { cwd, env: { ...env, ...PLAIN }, input, signal });
      });
    } catch (error) {
      this.signal?.throwIfAborted();
      throw new GitHubFailure({
        kind: clock.signal.aborted ? 'busy' : 'no-access',
        cause: `\`gh\` failed: ${asFailure(error).message}`,
      });
    } finally {
      clearTimeout(timer);
    }
  }

  private async api(args: string[], input?: string): ReturnType<typeof runProgram> {
    const { host } = this;
    // Another host may be another forge, which is sent nothing.
    this.isKnownHost ||= (await this.run(['auth', 'token', '--hostname', host])).status === 0;
    if (!this.isKnownHost) throw notGitHub(`\`gh\` has no login for ${host}`);
    return this.run(['api', '--hostname', host, '--include', ...args], input);
  }

  /**
   * The query is an argument, where the guard's `gh` can read it. With `mayLack`, what GitHub cannot find is null, and
   * the rest is still given.
   */
  async graphql<Data>(query: string, { body, ...variables }: Variables = {}, { mayLack = false } = {}): Promise<Data> {
    const fields = Object.entries({ query: query.replace(/\s+/g, ' '), ...variables }).flatMap(([name, value]) =>
      value === undefined ? [] : [typeof value === 'string' ? '-f' : '-F', `${name}=${value}`],
    );
    const printed = await this.api(['graphql', ...fields, ...(body ? ['-F', 'body=@-'] : [])], body?.toString());
    const answer = httpAnswer(printed.stdout);
    const { data, errors = [] }: { data?: Data; errors?: { type?: string }[] } =
      answer.code === 200 && answer.body.startsWith('{') ? JSON.parse(answer.body) : {};
    if (data && errors.every(({ type }) => mayLack && type === 'NOT_FOUND')) return data;
    throw new GitHubFailure(troubleOf(printed, Date.now()));
  }

  /** A REST resource that is plain text, and may hold colours. */
  async text(path: string): Promise<string> {
    let printed = await this.api([path]);
    // A newer `gh` wants a flag for colours, which an older one would refuse.
    if (printed.stderr.includes(COLOURS)) printed = await this.api([path, COLOURS]);
    if (printed.status !== 0) throw new GitHubFailure(troubleOf(printed, Date.now()));
    return httpAnswer(printed.stdout).body;
  }
}
