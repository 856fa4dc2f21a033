// Tells the made-up credentials of documentation, tests and local set-ups from those that could be real.

/** `<password>`, `[token]`, `%s`, `$pass`, `#{pass}`, `***` or `...` */
const PLACEHOLDER = /^(<[^<>]+>|\[[^[\]]+\]|%(\([\w.]+\))?[sv]|\$[a-z_]+|[$#]?\{.+\}|[*.x…_-]+)$/i;
const PLACEHOLDER_WORDS = [
  'password|passwd|pass|pwd|secret|changeit|change|replace|placeholder|redacted|example|sample|dummy|fake|testing|test',
  'postgresql|postgres|mysql|mariadb|mongodb|mongo|database|db|root|admin|guest|username|user|your|my|me|here|goes|this',
  'some|[-_]',
].join('|');
const LOCAL_WORDS =
  'development|dev|local|demo|default|app|super|very|strong|secure|foo|bar|hunter2|passw0rd|123\\d*|[.!]';
const ANYWHERE = new RegExp(PLACEHOLDER_WORDS, 'gi');
const LOCALLY = new RegExp(`${PLACEHOLDER_WORDS}|${LOCAL_WORDS}`, 'gi');
/** A name with no dot, as a container has, and the names that are set aside for examples. */
const NO_REAL_HOST =
  /^([\w-]*|127\.[\d.]+|0\.0\.0\.0|host\.docker\.internal|(.*\.)?(localhost|test|invalid|example(\.\w+)?))$/i;
const LOGIN = /:\/\/([^:/\s]{1,256}):([^/\s]{1,256})@([\w.-]*)/g;

/** A token whose random part is filled with x or 0, or with words such as `your-token` or `EXAMPLE`. */
const MADE_UP_TOKEN = /(x{8}|X{8}|0{8})\w{0,2}$|EXAMPLE(KEY)?$|[-_=](your|example|placeholder|redacted)[-_]|=(<|\[|\*)/;
const MADE_UP_ACCOUNT = /\b(1234-?5678-?9012|1111-?2222-?3333|4444-?5555-?6666|(\d)\2{11})\b/;

function isMadeUpLogin([, user = '', password = '', host = '']: RegExpMatchArray): boolean {
  if (PLACEHOLDER.test(password) || password.replace(ANYWHERE, '') === '') return true;
  // Such as `shop:shop_dev@db`. On a real host that is a weak password, but a real one.
  return NO_REAL_HOST.test(host) && [password, password.replace(user, '')].some((one) => !one.replace(LOCALLY, ''));
}

/** `secret` is the text that a rule matched. One match of a URL may run on into the next URL. */
export function isMadeUp(secret: string): boolean {
  const logins = [...secret.matchAll(LOGIN)];
  if (logins.length > 0) return logins.every(isMadeUpLogin);
  return PLACEHOLDER.test(secret) || MADE_UP_TOKEN.test(secret) || MADE_UP_ACCOUNT.test(secret);
}
