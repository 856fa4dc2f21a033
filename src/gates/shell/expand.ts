// Works out a Bash word as far as the script itself tells.
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ParsedScript, SyntaxNode, Word, WordPart } from 'unbash';
import { isKnown, UNKNOWN } from '../effects.js';
import { listOutput } from './paths.js';
import { type Scope, spend } from './scope.js';

const PATH_QUESTION = /^--(git-dir|absolute-git-dir|git-common-dir|git-path|show-toplevel)$/;

function variable(name: string, scope: Scope): string {
  if (name === 'PWD') return scope.folder ?? UNKNOWN;
  if (name === '@' || name === '*') return scope.parameters?.join(' ') ?? UNKNOWN;
  if (/^[1-9]$/.test(name)) return scope.parameters ? (scope.parameters[Number(name) - 1] ?? '') : UNKNOWN;
  return scope.variables.get(name) ?? UNKNOWN;
}

/** What a command prints, for the few whose output follows from their words. */
export function knownOutput(words: string[], input: string | undefined, scope: Scope): string | undefined {
  const [program, ...args] = words;
  if (program === 'echo') return args.filter((word) => !/^-[neE]+$/.test(word)).join(' ');
  if (program === 'printf')
    return args
      .filter((word) => !/^(--|%s(\\n)?)$/.test(word))
      .join('\n')
      .replaceAll('\\n', '\n');
  if (program === 'cat' && args.length === 0) return input;
  // The real name is random. What counts is that it is new, and lies outside the repository.
  if (program === 'mktemp' && args.every((word) => /^-[dq]+$/.test(word))) return join(tmpdir(), 'tmp.XXXXXXXXXX');
  if (program === 'pwd') return scope.folder;
  if (program === 'which' || (program === 'command' && args[0] === '-v')) return args.at(-1);
  if (program === 'git' && args[0] === 'rev-parse' && args.every(isKnown) && args.some((a) => PATH_QUESTION.test(a))) {
    return scope.reading.surroundings.gitPath(args.slice(1), scope.folder);
  }
  return undefined;
}

function printed(stage: SyntaxNode, input: string | undefined, scope: Scope): string | undefined {
  if (stage.type !== 'Command' || !stage.name) return undefined;
  const words = [stage.name, ...stage.args].flatMap((word) => (word.type === 'Word' ? fields(word, scope) : word.text));
  const document = stage.redirects.find((redirect) => redirect.type === 'HereDoc');
  return listOutput(words, input, scope) ?? knownOutput(words, document?.body.text ?? input, scope);
}

function substitution(script: ParsedScript | undefined, scope: Scope): string {
  const only = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  let output: string | undefined;
  for (const stage of only?.type === 'Pipeline' ? only.commands : [only ?? []].flat())
    output = printed(stage, output, scope);
  return output?.trimEnd() ?? UNKNOWN;
}

function partValue(part: WordPart, scope: Scope): string {
  switch (part.type) {
    case 'Literal':
    case 'Glob':
    case 'SingleQuoted':
    case 'AnsiCQuoted':
      return part.value;
    case 'DoubleQuoted':
    case 'LocaleString':
      return joined(part.parts, scope);
    case 'SimpleExpansion':
      return variable(part.text.slice(1), scope);
    case 'ParameterExpansion': {
      const { parameter, prefix, index, operation } = part;
      const value = prefix || index ? UNKNOWN : variable(parameter, scope);
      if (!operation) return value;
      if (operation.type !== 'Default' || !/[-=]/.test(operation.operator)) return UNKNOWN;
      return value && isKnown(value) ? value : wordValue(operation.operand, scope);
    }
    case 'CommandExpansion':
      return substitution(part.script, scope);
    default:
      return UNKNOWN;
  }
}

export function joined(parts: readonly WordPart[], scope: Scope): string {
  let text = '';
  for (const part of parts) {
    const value = partValue(part, scope);
    spend(scope, value.length);
    text += value;
  }
  return text;
}

/** A word where the shell does not split it, as in an assignment. */
export function wordValue(word: Word, scope: Scope): string {
  return joined(word.parts ?? [{ ...word, type: 'Literal', text: word.text, value: word.value }], scope);
}

const isList = (part: WordPart): boolean => part.type === 'BraceExpansion' && /^\{[\w./,*?-]*\}$/.test(part.text);

/** `{a,b}.{c,d}` is four words. */
function withLists(parts: readonly WordPart[], scope: Scope): string[] {
  let words = [''];
  for (const part of parts) {
    const items = isList(part) ? part.text.slice(1, -1).split(',') : [joined([part], scope)];
    spend(scope, words.length * items.length * (8 + (words[0]?.length ?? 0)));
    words = words.flatMap((start) => items.map((item) => start + item));
  }
  return words;
}

/** The arguments that a word becomes. Patterns stay, and are expanded only where their files matter. */
export function fields(word: Word, scope: Scope): string[] {
  const values = splitWord(word, scope);
  if (word.parts?.some(({ type }) => type === 'Glob')) for (const value of values) scope.reading.unquoted.add(value);
  return values;
}

function splitWord(word: Word, scope: Scope): string[] {
  const { parts = [], text } = word;
  if (scope.parameters && /^"?\$(@|\{@\})"?$/.test(text)) {
    for (const parameter of scope.parameters) spend(scope, parameter.length);
    return scope.parameters;
  }
  if (parts.some(isList)) return withLists(parts, scope);
  const value = wordValue(word, scope);
  const splits = parts.some(({ type }) => type.endsWith('Expansion')) && !/["'\\]/.test(text.replace(/\$\(.*/s, ''));
  return splits ? value.split(/\s+/).filter(Boolean) : [value];
}
