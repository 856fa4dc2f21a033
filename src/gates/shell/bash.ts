// Walks a Bash script, and hands on each simple command that could run. Every branch counts as taken.
import { type Command as CommandNode, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { UNKNOWN } from '../effects.js';
import { fields, joined, knownOutput, wordValue } from './expand.js';
import { reportWrite } from './files.js';
import { listOutput, listWord, pathsOf } from './paths.js';
import { deeper, report, type Scope, setForCommand, setVariable, spend, subshell } from './scope.js';

const MAX_LOOP_TURNS = 32;

function inputOf(redirects: readonly Redirection[], scope: Scope): string | undefined {
  const from = redirects.findLast(({ type }) => type !== 'Redirect');
  if (from?.type === 'HereDoc') return from.body.parts ? joined(from.body.parts, scope) : from.body.text;
  return from?.target && wordValue(from.target, scope);
}

/** Returns what the command prints, if that is known. */
function simpleCommand(node: CommandNode, scope: Scope, piped?: string): string | undefined {
  forEachChild(node, (child) => visit(child, scope));
  const words: string[] = [];
  const ends: (number | undefined)[] = [];
  for (const word of node.name ? [node.name, ...node.args] : []) {
    const values =
      word.type === 'Word'
        ? fields(word, scope)
        : [`${word.name}=${word.value.type === 'Word' ? wordValue(word.value, scope) : UNKNOWN}`];
    for (const value of values) {
      words.push(value);
      ends.push(values.length === 1 && !scope.nested ? word.end : undefined);
    }
  }
  const assignments = node.prefix.filter((part) => part.type === 'Assignment');
  const own = node.name && assignments.length > 0 ? subshell(scope) : scope;
  for (const { name, value, append } of assignments) {
    const text = value.type === 'Word' && !append ? wordValue(value, own) : UNKNOWN;
    (node.name ? setForCommand : setVariable)(name, text, own);
  }
  if (words.length === 0) return undefined;

  const input = inputOf(node.redirects, scope) ?? piped;
  const body = scope.reading.functions.get(words[0] as string);
  if (body) callFunction(words[0] as string, body, words.slice(1), own);
  const from = node.redirects.findLast((redirect) => redirect.type === 'Redirect' && redirect.operator === '<');
  const inputFile = from?.type === 'Redirect' && from.target ? wordValue(from.target, scope) : undefined;
  scope.reading.run({ words, input, inputFile, ends }, own);
  return listOutput(words, input, scope) ?? (words[0] === 'git' ? undefined : knownOutput(words, input, scope));
}

function callFunction(name: string, body: SyntaxNode, parameters: string[], scope: Scope): void {
  const { functions } = scope.reading;
  // A function that calls itself is read once.
  functions.delete(name);
  visit(body, deeper(scope, { parameters, nested: true }));
  functions.set(name, body);
}

function visit(node: SyntaxNode, scope: Scope): void {
  spend(scope, 0);
  let inner = scope;
  switch (node.type) {
    case 'Command':
      simpleCommand(node, scope);
      return;
    case 'Pipeline': {
      let piped: string | undefined;
      for (const stage of node.commands) {
        const own = node.commands.length > 1 ? subshell(scope) : scope;
        if (stage.type !== 'Command') visit(stage, piped === undefined ? own : { ...own, input: piped });
        piped = stage.type === 'Command' ? simpleCommand(stage, own, piped) : undefined;
      }
      return;
    }
    case 'Function':
      // The body is read here too, since the client's shell may keep it for a later tool call.
      callFunction(node.name.value, node.body, [], subshell(scope));
      return;
    case 'For': {
      for (const word of node.wordlist ?? []) visit(word, scope);
      const values = node.wordlist?.flatMap((word) => fields(word, scope)) ?? [];
      const unrolled = !scope.inLoop && values.length > 0 && values.length <= MAX_LOOP_TURNS;
      const loop = deeper(scope, { inLoop: true });
      const here = { ...scope };
      const files = (): string[] => values.flatMap((value) => pathsOf(value, here));
      for (const value of unrolled ? values : [listWord(scope, { files })]) {
        setVariable(node.name.value, value, loop);
        visit(node.body, loop);
      }
      return;
    }
    case 'Redirect':
      if (
        node.target &&
        node.operator.includes('>') &&
        !(node.operator === '>&' && /^[\d-]+$/.test(node.target.text))
      ) {
        reportWrite(wordValue(node.target, scope), scope);
      }
      break;
    case 'Script':
      if (node.errors?.[0])
        report(scope, { kind: 'unreadable', why: `it is not valid Bash: ${node.errors[0].message}` });
      if (node.source !== undefined) inner = deeper(scope, { nested: true });
      break;
    case 'Subshell':
      inner = subshell(scope);
      break;
    case 'ArithmeticExpansion':
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      // The parser reads the text again at each level.
      spend(scope, node.text.length);
      inner = subshell(scope);
      break;
  }
  forEachChild(node, (child) => visit(child, inner));
}

export function readBash(text: string, scope: Scope): void {
  visit(parse(text), scope);
}
