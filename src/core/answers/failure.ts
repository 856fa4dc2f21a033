/** `usage` is the caller's or the config's fault (exit 2); `undecided` is damage or I/O (exit 3). */
export type FailureKind = 'usage' | 'undecided';

/** Something went wrong that no rule decided. A refusal is never thrown: it is a returned value. */
export class Failure extends Error {
  override readonly name = 'Failure';

  /** `help` may name `comunicate <command>` in backticks; doors rewrite that to how the program is started here. */
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly help?: string,
  ) {
    super(message);
  }
}

export function usage(message: string, help?: string): Failure {
  return new Failure('usage', message, help);
}

export function undecided(message: string, help?: string): Failure {
  return new Failure('undecided', message, help);
}

/** By name, not `instanceof`: each small bundle has its own copy of the class. */
export function asFailure(error: unknown): Failure {
  if (!(error instanceof Error)) return undecided(String(error));
  return error.name === 'Failure' ? (error as Failure) : undecided(error.message);
}

/** The `code` of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}
