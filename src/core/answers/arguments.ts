// Checks on what a caller passes. What gets stored is checked for its type too: a program without types can pass anything.
import { usage } from './failure.js';
import { checkLimit, type LIMITS } from './limits.js';

const LONGEST_QUOTE = 80;

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/u, '')}…` : text;
}

/** A caller's word in backticks, for an error. */
export function quoted(word: string): string {
  return `\`${clipped(word, LONGEST_QUOTE)}\``;
}

export function checkText(name: string, value: unknown, limit: keyof typeof LIMITS): void {
  if (typeof value !== 'string') throw usage(`\`${name}\` must be text`);
  checkLimit(limit, Buffer.byteLength(value), `\`${name}\``);
}

export function checkChoice(name: string, value: unknown, choices: readonly string[]): void {
  if (!choices.includes(value as string)) {
    throw usage(`\`${name}\` must be one of ${choices.join(', ')}, not ${quoted(String(value))}`);
  }
}

export function checkCount(name: string, value: number, least: number): void {
  if (!Number.isInteger(value) || value < least) {
    throw usage(`\`${name}\` must be a whole number from ${least}, not ${quoted(String(value))}`);
  }
}
