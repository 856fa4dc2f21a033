// Keeps secrets out of text that other programs print and that we pass on.

const MASK = '***';
/** A shorter value is more likely a setting, such as `TOKENIZER=bert`, and would blot out ordinary words. */
const SHORTEST_SECRET = 8;
const SECRET_NAME = /token(?!iz)|secret|passw(or)?d|credential|apikey|(^|_)(key|pass|pat|auth)(_|$)|_pwd$/i;
/** Such a variable only says where the secret is. */
const PLACE_NAME = /_(file|path|dir|sock)$/i;
/** `token=…`, `"apiKey": "…"` and `Bearer …`, where the value looks generated. */
const LABELLED =
  /((?:token|secret|passw(?:or)?d|api[_-]?key)\w{0,30}["']?[ \t]{0,3}[=:][ \t]{0,3}["']?|\bBearer )([\w.~+/=-]{16,})/gi;
/** In a header or an address, any value is the secret. */
const SENT = /(Authorization["']?: ["']?\w+ |[?&]\w*(?:token|secret|password|key)=)[^\s&"']{8,}/gi;

/** Hosts take a token as the user name too, so both parts go. SSH's user, as in `ssh://git@host`, is no secret. */
export function maskAddresses(text: string): string {
  return text.replace(/(?<!ssh):\/\/[^\s/'"]+@/g, `://${MASK}@`);
}

/** The values of those variables whose names say that they are secret. */
export function secretValues(variables: Record<string, string | undefined>): string[] {
  return Object.entries(variables).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET && !PLACE_NAME.test(name) ? value : [],
  );
}

export function maskSecrets(text: string, known: string[]): string {
  const longestFirst = [...new Set(known)].filter(Boolean).sort((a, b) => b.length - a.length);
  return maskAddresses(longestFirst.reduce((rest, secret) => rest.replaceAll(secret, MASK), text))
    .replace(SENT, `$1${MASK}`)
    .replace(LABELLED, (whole, label, value) => (/\d/.test(value) && /[a-z]/i.test(value) ? `${label}${MASK}` : whole));
}
