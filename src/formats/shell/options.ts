export interface OptionSpec {
  /** The options that take a value, separated by spaces. */
  valued?: string;
  /** Short options whose optional value is the rest of their word, as in `-uno`. */
  attached?: string;
  /** The first operand ends the options, as for a program that runs another. */
  leading?: boolean;
}

export interface Options {
  options: { name: string; value?: string }[];
  operands: string[];
  has(...names: string[]): boolean;
  values(...names: string[]): string[];
}

/** Reads arguments as getopt does. Options that the spec does not name are flags. */
export function readOptions(args: readonly string[], spec: OptionSpec = {}): Options {
  const valued = new Set(spec.valued?.split(' '));
  const attached = new Set(spec.attached?.split(' '));
  const options: Options['options'] = [];
  const operands: string[] = [];
  let at = 0;
  while (at < args.length) {
    const word = args[at] as string;
    const isOption = word.length > 1 && word.startsWith('-');
    if (!isOption && spec.leading) break;
    at++;
    if (word === '--') break;
    if (!isOption) operands.push(word);
    else if (word.startsWith('--')) {
      const equals = word.indexOf('=');
      if (equals > 0) options.push({ name: word.slice(0, equals), value: word.slice(equals + 1) });
      else options.push({ name: word, value: valued.has(word) ? args[at++] : undefined });
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word[letter]}`;
        if (valued.has(name) || attached.has(name)) {
          const rest = word.slice(letter + 1);
          options.push({ name, value: rest || (valued.has(name) ? args[at++] : undefined) });
          break;
        }
        options.push({ name });
      }
    }
  }
  return {
    options,
    operands: operands.concat(args.slice(at)),
    has: (...names) => options.some(({ name }) => names.includes(name)),
    values: (...names) => options.flatMap(({ name, value }) => (names.includes(name) ? (value ?? []) : [])),
  };
}

/** `NAME=value` as its two halves. */
export function splitSetting(word: string): [string, string | undefined] {
  const equals = word.indexOf('=');
  return equals < 0 ? [word, undefined] : [word.slice(0, equals), word.slice(equals + 1)];
}
