// Programs that run another command: `env`, `sudo`, `xargs`, `sh -c` and their kind.

import { shellWord } from '../../base/refusal.js';
import { UNKNOWN } from '../effects.js';
import { readOptions, splitSetting } from './options.js';
import { listWord, readFind } from './paths.js';
import { type Command, deeper, locate, type Scope, setForCommand, subshell } from './scope.js';

type Wrapper = (command: Command, scope: Scope) => void;

/** Runs the last `words.length` words of a command. */
function runTail(command: Command, words: string[], scope: Scope): void {
  if (words.length > 0) scope.reading.run({ ...command, words, ends: command.ends?.slice(-words.length) }, scope);
}

/** Words as Bash source again. */
export function quoted(words: string[]): string {
  return words.map((word) => word.split(UNKNOWN).map(shellWord).join('"$_"')).join(' ');
}

/** `skip` operands, such as a duration, come before the command. */
function prefix(valued = '', skip = 0): Wrapper {
  return (command, scope) => {
    const { operands } = readOptions(command.words.slice(1), { valued, leading: true });
    runTail(command, operands.slice(skip), deeper(scope));
  };
}

/** A program that runs commands only under some of its subcommands, as `npm exec` does. */
function under(subcommands: string[], valued = '', skip = 0): Wrapper {
  return (command, scope) => {
    const { operands } = readOptions(command.words.slice(1), { valued, leading: true });
    if (subcommands.includes(operands[0] ?? '')) runner(valued, skip)({ ...command, words: operands }, scope);
  };
}

function runner(valued: string, skip = 0): Wrapper {
  return (command, scope) => {
    const given = readOptions(command.words.slice(1), { valued: `${valued} -c --call --command`, leading: true });
    for (const text of given.values('-c', '--call', '--command')) scope.reading.script(text, 'bash', subshell(scope));
    const [first, ...rest] = given.operands.slice(skip);
    if (first === '-c') scope.reading.script(rest.join(' '), 'bash', subshell(scope));
    else if (first) runTail(command, [first.replace(/(?<=.)@[\w.^~-]*$/, ''), ...rest], deeper(scope));
  };
}

function withSettings(command: Command, operands: string[], scope: Scope): void {
  const found = operands.findIndex((word) => !/^\w+=/.test(word) && word !== '-');
  const start = found < 0 ? operands.length : found;
  for (const word of operands.slice(0, start)) {
    if (word === '-') scope.emptiedBy = 'env -';
    else setForCommand(...splitSetting(word), scope);
  }
  runTail(command, operands.slice(start), scope);
}

const env: Wrapper = (command, outer) => {
  const given = readOptions(command.words.slice(1), {
    valued: '-u --unset -C --chdir -S --split-string -P',
    leading: true,
  });
  const scope = subshell(outer);
  if (given.has('-i', '--ignore-environment')) scope.emptiedBy = 'env -i';
  for (const name of given.values('-u', '--unset')) setForCommand(name, undefined, scope);
  for (const folder of given.values('-C', '--chdir')) scope.folder = locate(scope.folder, folder);
  const [split] = given.values('-S', '--split-string');
  if (split) scope.reading.script(`env ${split} ${quoted(given.operands)}`, 'bash', scope);
  else withSettings(command, given.operands, scope);
};

const sudo: Wrapper = (command, outer) => {
  const given = readOptions(command.words.slice(1), {
    valued: '-u --user -g --group -C -D -h -p -r -t -T -U',
    leading: true,
  });
  const emptiedBy = given.has('-E', '--preserve-env') ? outer.emptiedBy : command.words[0];
  withSettings(command, given.operands, subshell(outer, { emptiedBy }));
};

const shell: Wrapper = ({ words, input }, scope) => {
  const given = readOptions(words.slice(1), { valued: '-o -O --rcfile --init-file', leading: true });
  const [text, , ...parameters] = given.operands;
  if (given.has('-c')) scope.reading.script(text ?? '', 'bash', subshell(scope, { parameters }));
  else if (input && (text === undefined || text === '-' || given.has('-s')))
    scope.reading.script(input, 'bash', subshell(scope));
};

const xargs: Wrapper = ({ words, input }, scope) => {
  const valued = '-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file';
  const given = readOptions(words.slice(1), { valued, attached: '-i', leading: true });
  const mark = given.values('-I', '-J', '-i', '--replace')[0] || (given.has('-i', '--replace') ? '{}' : undefined);
  const isShort = input !== undefined && input.length < 256 && !input.includes('\n');
  const files = (): string[] | undefined => input?.split(mark ? '\n' : /\s+/).filter(Boolean);
  const line = isShort ? input : listWord(scope, { files, under: scope.folder });
  const filled = mark
    ? given.operands.map((word) => word.split(mark).join(line))
    : [...given.operands, ...line.split(' ')];
  if (given.operands.length > 0) scope.reading.run({ words: filled }, deeper(scope));
};

const powershell: Wrapper = ({ words, input }, scope) => {
  const at = words.findIndex((word) => /^[-/](c|com\w*|e|ec|enc\w*)$/i.test(word));
  const rest = at < 0 ? words.slice(1).filter((word) => !word.startsWith('-')) : words.slice(at + 1);
  const encoded = /^.e/i.test(words[at] ?? '');
  const text = encoded ? Buffer.from(rest[0] ?? '', 'base64').toString('utf16le') : rest.join(' ');
  scope.reading.script(text.replace(/^-$/, '') || (input ?? ''), 'powershell', subshell(scope));
};

const cmd: Wrapper = ({ words }, scope) => {
  const rest = words.slice(words.findIndex((word) => /^\/\/?[ck]$/i.test(word)) + 1 || words.length);
  const text = rest.length === 1 ? rest : rest.map((word) => (word.includes(' ') ? `"${word}"` : word));
  scope.reading.script(text.join(' '), 'cmd', subshell(scope));
};

const PACKAGE_OPTIONS = '-p --package --prefix -w --workspace --filter -C --dir --cwd';

const GROUPS: [string, Wrapper][] = [
  ['builtin nohup setsid unbuffer chronic busybox winpty noglob nocorrect call', prefix()],
  ['command', (command, scope) => /^-\w*v/i.test(command.words[1] ?? '') || prefix()(command, scope)],
  [
    'exec',
    (command, scope) => prefix('-a')(command, command.words[1] === '-c' ? { ...scope, emptiedBy: 'exec -c' } : scope),
  ],
  ['time', prefix('-f -o --format --output')],
  ['nice ionice', prefix('-n -c --adjustment --class')],
  ['stdbuf', prefix('-i -o -e')],
  ['caffeinate', prefix('-t -w')],
  ['wsl', prefix('-d --distribution -u --user --cd')],
  ['timeout gtimeout', prefix('-s --signal -k --kill-after', 1)],
  ['taskset chrt', prefix('', 1)],
  ['flock script', runner('-w --timeout -E', 1)],
  ['su', (command, scope) => runner('-s', 1)(command, { ...scope, emptiedBy: 'su' })],
  ['npx bunx pnpx uvx', runner(PACKAGE_OPTIONS)],
  ['npm pnpm yarn bun', under(['exec', 'x', 'dlx'], PACKAGE_OPTIONS)],
  ['uv poetry pipenv bundle mise', under(['run', 'exec'])],
  ['direnv', under(['exec'], '', 1)],
  ['env cross-env', env],
  ['sudo doas', sudo],
  ['sh bash zsh dash ksh ash fish', shell],
  ['eval', ({ words }, scope) => scope.reading.script(words.slice(1).join(' '), 'bash', deeper(scope))],
  ['trap', ({ words }, scope) => scope.reading.script(words[words[1] === '--' ? 2 : 1] ?? '', 'bash', subshell(scope))],
  [
    'watch',
    ({ words }, scope) =>
      scope.reading.script(
        readOptions(words.slice(1), { valued: '-n --interval', leading: true }).operands.join(' '),
        'bash',
        subshell(scope),
      ),
  ],
  ['xargs', xargs],
  ['find', ({ words }, scope) => readFind(words.slice(1), scope)],
  ['powershell pwsh', powershell],
  ['cmd', cmd],
];

export const WRAPPERS = new Map(GROUPS.flatMap(([names, wrapper]) => names.split(' ').map((name) => [name, wrapper])));
