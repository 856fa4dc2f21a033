// Joins our flags with those that the person gave.
import { optionAmong } from './client.js';
import type { Fault } from './driver.js';

/** The values of an option, under any of its names, and the other arguments. A list runs up to the next option. */
export function takeOption(args: string[], names: string[], isList = false): { values: string[]; rest: string[] } {
  const [values, rest]: [string[], string[]] = [[], []];
  let isOpen = false;
  for (const word of args) {
    const name = optionAmong([word], ...names);
    if (name) {
      isOpen = word === name;
      if (!isOpen) values.push(word.slice(name.length + 1));
    } else if (isOpen && !word.startsWith('-')) {
      values.push(word);
      isOpen = isList;
    } else {
      rest.push(word);
      isOpen = false;
    }
  }
  return { values, rest };
}

export function optionValue(args: string[], ...names: string[]): string | undefined {
  return takeOption(args, names).values.at(-1);
}

/** `words`, unless the person gave their option, or one of `others` that settles the same. */
export function unlessGiven(args: string[], words: [string, ...string[]], ...others: string[]): string[] {
  return optionAmong(args, words[0], ...others) ? [] : words;
}

/** The fault of a mode in which the agent can only read. */
export function readOnlyFault(args: string[], mode: string, ...names: string[]): Fault | undefined {
  if (optionValue(args, ...names) !== mode) return undefined;
  const given = `\`${optionAmong(args, ...names)} ${mode}\``;
  return { problem: `could edit nothing under ${given}`, help: `leave out ${given}` };
}

export function hooksOff(setting: string): Fault {
  return { problem: `would run none of our hooks: ${setting} turns them off`, help: `remove ${setting}` };
}
