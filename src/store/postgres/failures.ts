// What the driver's errors mean, and whether to retry.
import pg from 'pg';
import { errorCode, Failure } from '../../base/failure.js';
import { type Address, URL_VARIABLE } from './address.js';

/**
 * `busy`: the call did nothing, and may work in a moment. `stale`: this connection is of no more use, but a new one may
 * be. `silent`: no answer came. `final`: trying again would change nothing.
 */
type DatabaseTrouble = 'busy' | 'stale' | 'silent' | 'final';

export class DatabaseFailure extends Failure {
  constructor(
    readonly trouble: DatabaseTrouble,
    message: string,
    help?: string,
    /** The SQLSTATE, if it was the database that said so. */
    readonly state?: string,
  ) {
    super('undecided', message, help);
  }
}

const AWAY = `check that it is running, and that ${URL_VARIABLE} is right; then try again`;
export const LOGIN = `check the user, password and database in ${URL_VARIABLE}`;

/** By SQLSTATE, or the start of one. */
const KNOWN: [states: RegExp, trouble: DatabaseTrouble, help?: string][] = [
  [/^(55P03|40P01|40001)/, 'busy', 'another process is holding what this one needs: try again'],
  [/^53300/, 'busy', 'raise `max_connections` there: a running agent needs two or three'],
  [/^57P03/, 'busy', 'try again in a moment'],
  [/^(08|57P0|25P03)/, 'stale', AWAY],
  // A table or column has gone. A new connection looks at the schema's version, and can tell why.
  [/^(42P01|42703|3F000)/, 'stale', 'its tables were changed by something else: restore them from a backup'],
  [/^(28|3D000)/, 'final', LOGIN],
  [
    /^42501/,
    'final',
    'the user needs CREATE on the database once, and after that the tables of schema `comunicate`; after an upgrade, their owner must connect first',
  ],
  [/^25006/, 'final', `${URL_VARIABLE} must name the primary, not a replica`],
];

export function silence({ name, timeoutMs }: Pick<Address, 'name' | 'timeoutMs'>): DatabaseFailure {
  return new DatabaseFailure('silent', `the database at ${name} did not answer within ${timeoutMs / 1000} s`, AWAY);
}

export function explained(error: unknown, { name }: Pick<Address, 'name'>): DatabaseFailure {
  if (error instanceof DatabaseFailure) return error;
  // A host with several addresses fails with an error that has a code and no message.
  const cause = (error as Error).message || errorCode(error);
  if (error instanceof pg.DatabaseError) {
    const [, trouble = 'final', help] = KNOWN.find(([states]) => states.test(error.code ?? '')) ?? [];
    return new DatabaseFailure(trouble, `the database at ${name} says: ${cause}`, help, error.code);
  }
  return new DatabaseFailure('stale', `cannot reach the database at ${name}: ${cause}`, AWAY);
}

/** A commit that got no answer may have happened, so it is never tried again. */
export function inDoubt(error: DatabaseFailure): DatabaseFailure {
  const { trouble, state = '' } = error;
  if ((trouble !== 'stale' && trouble !== 'silent') || /^(42|3F|25P03)/.test(state)) return error;
  const help = 'the change may or may not have been made: look before you repeat it';
  return new DatabaseFailure(trouble === 'silent' ? trouble : 'final', error.message, help);
}
