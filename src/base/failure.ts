// Failures: the errors that are thrown, with their help text.

/** `usage` is the caller's or the config's fault (exit 2); `undecided` is damage or I/O (exit 3). */
type FailureKind = 'usage' | 'undecided';

/** Something went wrong that no rule decided. A refusal is never thrown: it is a returned value. */
export class Failure extends Error {
  override readonly name = 'Failure';

  /** `help` may name `comunicate <command>` in backticks; doors rewrite that to how the program is started here. */
  constructor(
    readonly kind: FailureKind,
    message: string,
    readonly help?: string,
    /** The library's name for the argument at fault. The message then starts with it, in backticks. */
    readonly argument?: string,
  ) {
    super(message);
  }
}

export function usage(message: string, help?: string): Failure {
  return new Failure('usage', message, help);
}

/** `fault` goes on from the argument's name, as in "is empty". */
export function badArgument(argument: string, fault: string, help?: string): Failure {
  return new Failure('usage', `\`${argument}\` ${fault}`, help, argument);
}

/** For a message that stands by itself, such as "there is no role `king`". */
export function badValue(argument: string, message: string, help?: string): Failure {
  return new Failure('usage', `\`${argument}\`: ${message}`, help, argument);
}

/** The failure in a door's own terms. `nameOf` gives the flag or parameter that stands for an argument there. */
export function withArgumentName(error: unknown, nameOf: (argument: string) => string | undefined): Failure {
  const failure = asFailure(error);
  const { kind, message, help, argument } = failure;
  const name = argument && nameOf(argument);
  return name ? new Failure(kind, `\`${name}${message.slice(argument.length + 1)}`, help, name) : failure;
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
