// Puts the commands of PowerShell and cmd.exe into the terms of their POSIX kin.
import { reportWrite } from './files.js';
import { splitSetting } from './options.js';
import { type Command, deeper, type Scope } from './scope.js';
import { setVariable } from './variables.js';

const KIN: [names: RegExp, program: string][] = [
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

function runKin(program: string, args: string[], scope: Scope): void {
  const all = operandsOf(args).flatMap((word) => word.split(',').filter(Boolean));
  const operands = (program === 'tee' ? all.slice(0, 1) : all).map((word) => word.replaceAll('\\', '/'));
  const variables = operands.filter((word) => /^env:/i.test(word));
  for (const word of variables)
    setVariable(word.replace(/^env:\/?/i, '').toUpperCase(), program === 'rm' ? undefined : (all[1] ?? ''), scope);
  if (variables.length === 0) scope.reading.run({ words: [program, ...operands] }, scope);
}

export function runWindowsCommand(command: Command, scope: Scope): void {
  const redirected = (at: number): boolean => command.words[at] === '>' || command.words[at - 1] === '>';
  for (const [at, word] of command.words.entries()) {
    if (command.words[at - 1] === '>' && !/^nul$/i.test(word)) reportWrite(word.replaceAll('\\', '/'), scope);
  }
  const words = command.words.filter((_, at) => !redirected(at));
  const [first = '', ...args] = words;
  const name = first.toLowerCase().replace(/^@/, '');
  const rest = (from: number): Command => ({ words: words.slice(from), ends: command.ends?.slice(from) });
  const kin = KIN.find(([names]) => names.test(name));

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
  } else if (kin) runKin(kin[1], args, scope);
  else if (first) scope.reading.run({ ...command, words: [first.replace(/^@/, ''), ...args] }, scope);
}
