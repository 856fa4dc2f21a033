// Splits a PowerShell or cmd.exe line into simple commands, and translates them into their POSIX equivalents.
// The splitting follows quoting, and knows no other grammar.

import { UNKNOWN } from '../effects.js';
import { reportWrite } from './files.js';
import { splitSetting } from './options.js';
import { type Command, deeper, type Scope, setVariable, spend } from './scope.js';

const TOKENS = {
  powershell:
    /(?<skip><#.*?(?:#>|$)|(?<![^\s;])#[^\n]*|`\r?\n|[^\S\n]+)|(?<redirect>[\d*]?>>?(?:&\d)?)|(?<stop>&&|\|\||[$@]?\(|[;\n|&){}])|@'\r?\n(?<here>.*?)(?:\n'@|$)|@"\r?\n(?<hereSoft>.*?)(?:\n"@|$)|'(?<hard>(?:[^']+|'')*)'?|"(?<soft>(?:[^"`]+|`.?|"")*)"?|(?<bare>\$\{[^}\s]{0,64}\}|`.|[^\s;|&(){}'"`>$]+|\$[\w:]*|.)/gs,
  cmd: /(?<skip>\^\r?\n|[^\S\n]+)|(?<redirect>\d?>>?(?:&\d)?)|(?<stop>[\n|&()])|"(?<hard>[^"]*)"?|\^?(?<here>[^\s|&()"^>]+|.)/gs,
};

const POSIX_EQUIVALENTS: [names: RegExp, program: string][] = [
  [/^(remove-item|ri|rm|del|erase|rd|rmdir|clear-item)$/, 'rm'],
  [/^(move-item|mi|mv|move|rename-item|ren|rni)$/, 'mv'],
  [/^(copy-item|cpi|cp|copy)$/, 'cp'],
  [/^(set-content|add-content|clear-content|out-file|new-item|ni|set-item|tee-object)$/, 'tee'],
  [/^(set-location|push-location|sl|cd|chdir)$/, 'cd'],
];
const NO_PATH = /^-(value|encoding|itemtype|erroraction|ea|filter|include|exclude|inputobject|windowstyle|verb)$/i;

function operandsOf(args: string[]): string[] {
  return args.filter((word, at) => !/^(-\w|\/[a-z]$)/i.test(word) && !NO_PATH.test(args[at - 1] ?? ''));
}

function runEquivalent(program: string, args: string[], scope: Scope): void {
  const all = operandsOf(args).flatMap((word) => word.split(',').filter(Boolean));
  const operands = (program === 'tee' ? all.slice(0, 1) : all).map((word) => word.replaceAll('\\', '/'));
  const variables = operands.filter((word) => /^env:/i.test(word));
  for (const word of variables)
    setVariable(word.replace(/^env:\/?/i, '').toUpperCase(), program === 'rm' ? undefined : (all[1] ?? ''), scope);
  if (variables.length === 0) scope.reading.run({ words: [program, ...operands] }, scope);
}

function runWindowsCommand(command: Command, scope: Scope): void {
  const redirected = (at: number): boolean => command.words[at] === '>' || command.words[at - 1] === '>';
  for (const [at, word] of command.words.entries()) {
    if (command.words[at - 1] === '>' && !/^nul$/i.test(word)) reportWrite(word.replaceAll('\\', '/'), scope);
  }
  const words = command.words.filter((_, at) => !redirected(at));
  const [first = '', ...args] = words;
  const name = first.toLowerCase().replace(/^@/, '');
  const rest = (from: number): Command => ({ words: words.slice(from), ends: command.ends?.slice(from) });
  const equivalent = POSIX_EQUIVALENTS.find(([names]) => names.test(name));

  if (first.startsWith('$') && args[0] === '=') {
    const variable = first.replace(/^\$\{?|\}$/g, '');
    if (/^env:/i.test(variable)) setVariable(variable.slice(4).toUpperCase(), args[1], scope);
    else scope.variables.set(variable, args.slice(1).join(' '));
    // `$out = git push` runs git, and `$text = 'git push'` is a single word.
    if (args.length > 2) runWindowsCommand(rest(2), deeper(scope));
  } else if (name === '.' || name === 'return') runWindowsCommand(rest(1), deeper(scope));
  else if (name === 'set' || name === 'setx') {
    const [variable, value = args[1]] = splitSetting(args[0] ?? '');
    if (value !== undefined) setVariable(variable.toUpperCase(), value || undefined, scope);
  } else if (name === 'iex' || name === 'invoke-expression') {
    scope.reading.script(operandsOf(args).join(' ') || (command.input ?? ''), 'powershell', deeper(scope));
  } else if (/^(start-process|saps|start)$/.test(name)) {
    const started = args.filter(
      (word) => word && !/^(-(FilePath|ArgumentList|Args|Wait|NoNewWindow|PassThru)|\/\w+)$/i.test(word),
    );
    const split = started.flatMap((word, at) => (at === 0 ? word : word.split(/[ ,]+/).filter(Boolean)));
    if (split.length > 0) scope.reading.run({ words: split }, deeper(scope));
  } else if (equivalent) runEquivalent(equivalent[1], args, scope);
  else if (first) scope.reading.run({ ...command, words: [first.replace(/^@/, ''), ...args] }, scope);
}

function interpolate(text: string, scope: Scope): string {
  return text.replace(/`(.)|\$\(([^()]*)\)|\$\{?((?:env:)?\w+)\}?/gis, (_, escaped, script, name) => {
    if (script) scope.reading.script(script, 'powershell', deeper(scope));
    const value = escaped ?? scope.variables.get(name?.replace(/^env:/i, '')) ?? UNKNOWN;
    spend(scope, value.length);
    return value;
  });
}

export function readWindows(text: string, dialect: 'powershell' | 'cmd', scope: Scope): void {
  let words: string[] = [];
  let ends: (number | undefined)[] = [];
  let inWord = false;
  // A string at the start of a statement is a value to PowerShell, unless `&` or `.` calls it.
  let isValue = false;
  let called = false;
  let input: string | undefined;
  const finish = (stop: string): void => {
    if (words.length > 0 && !isValue) runWindowsCommand({ words, ends, input }, scope);
    input = stop === '|' && isValue ? words[0] : undefined;
    [words, ends, inWord, isValue, called] = [[], [], false, false, stop === '&'];
  };

  for (const match of text.matchAll(TOKENS[dialect])) {
    const { skip, redirect, stop, here, hereSoft, hard, soft, bare } = match.groups ?? {};
    spend(scope, match[0].length);
    if (stop) finish(stop);
    else if (skip || redirect) {
      inWord = false;
      if (redirect && !redirect.includes('&')) {
        words.push('>');
        ends.push(undefined);
      }
    } else {
      const assigned =
        words.length === 0 && bare?.startsWith('$') && /^\s*\+?=/.test(text.substr(match.index + bare.length, 40));
      const value = assigned
        ? (bare as string)
        : (here ?? hard?.replaceAll("''", "'") ?? interpolate(soft ?? hereSoft ?? bare ?? '', scope));
      if (words.length === 0) isValue = dialect === 'powershell' && bare === undefined && !called;
      // The `=` of an assignment is a word of its own, also with no space around it.
      const startsValue = words.length === 1 && words[0]?.startsWith('$') && /^\+?=/.test(value);
      if (startsValue) {
        words.push('=');
        ends.push(undefined);
      }
      const piece = startsValue ? value.replace(/^\+?=/, '') : value;
      if (startsValue) inWord = false;
      if (startsValue && !piece) continue;
      words.push((inWord ? words.pop() : '') + piece);
      ends[words.length - 1] = scope.nested ? undefined : match.index + match[0].length;
      inWord = true;
    }
  }
  finish('');
}
