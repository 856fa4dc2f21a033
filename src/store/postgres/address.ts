import pg from 'pg';
import { undecided } from '../../core/answers/failure.js';
import { settingValue } from '../../core/team/tokens.js';

export const URL_VARIABLE = 'COMUNICATE_DATABASE_URL';

const PATIENCE_SECONDS = 5;
const FORM = 'it looks like postgres://user:password@host:5432/database';

export interface Address {
  config: pg.ClientConfig;
  /** `host:port/database`. This is all of the address that a message may show. */
  name: string;
  /** How long the database may say nothing before it counts as away. */
  patienceMs: number;
}

/** No message here quotes the value: where it is malformed, any part of it may be the password. */
export function readAddress(env: NodeJS.ProcessEnv): Address {
  const url = settingValue(env[URL_VARIABLE]);
  if (!url) {
    throw undecided(
      `this project's store is in PostgreSQL, and ${URL_VARIABLE} is not set`,
      `set it to the address of the team's database: ${FORM}`,
    );
  }
  const [, afterHost] = /^postgres(?:ql)?:\/\/[^/?#]*(.*)$/.exec(url) ?? [];
  if (afterHost === undefined) throw undecided(`${URL_VARIABLE} does not start with postgres://`, FORM);
  const encoding = `${FORM}; in a name or password write / ? # @ as %2F %3F %23 %40`;
  // Otherwise the start of the password would be read as the port, and the rest shown as the database.
  if (/[@#]/.test(afterHost)) throw undecided(`${URL_VARIABLE} has a character that must be encoded`, encoding);

  const options = new URLSearchParams(afterHost.split('?')[1]);
  const seconds = Number(options.get('connect_timeout') ?? PATIENCE_SECONDS);
  if (!(seconds > 0)) throw undecided(`\`connect_timeout\` in ${URL_VARIABLE} must be a number of seconds above 0`);
  // Left to itself the driver gives these modes another meaning than psql does, and warns of it on every commit.
  const asPsql = ['prefer', 'require', 'verify-ca'].includes(options.get('sslmode') ?? '');
  const config = {
    connectionString: asPsql ? `${url}&uselibpqcompat=true` : url,
    fallback_application_name: 'comunicate',
  };
  try {
    const { host, port, database } = new pg.Client(config);
    return { config, name: `${host}:${port}/${database}`, patienceMs: seconds * 1000 };
  } catch (error) {
    if (error instanceof TypeError || error instanceof URIError) {
      throw undecided(`${URL_VARIABLE} is no valid URL`, encoding);
    }
    throw undecided(`${URL_VARIABLE} cannot be used: ${(error as Error).message}`);
  }
}
