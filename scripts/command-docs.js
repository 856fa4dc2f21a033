// Writes docs/commands.md from the built program's own help.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const PROGRAM = fileURLToPath(new URL('../dist/comunicate.cjs', import.meta.url));
export const PAGE = new URL('../docs/commands.md', import.meta.url);

const INTRODUCTION = `# Commands

<!-- Written by \`npm run docs\` from the program's help. -->

\`comunicate <command> --help\` explains each flag, and gives an example. \`--json\` prints one document on stdout: the result,
\`{violations}\` or \`{error: {kind, message, help}}\`. Notices go to stderr.

The exit code is 0 when done, 1 when a [rule](rules.md) refuses, 2 for bad usage or config, and 3 when it could not decide.

| Command and flags | What it does |
|---|---|`;

/** Each command's words and help, subcommands included. */
export async function commandHelp(words = []) {
  const { stdout } = await execa(process.execPath, [PROGRAM, ...words, '--help']);
  const names = [...stdout.split('\nExample')[0].matchAll(/^ {2}([a-z][a-z-]*)(?= )/gm)].map(([, name]) => name);
  const hasCommands = /^Usage: .*\[command\]/.test(stdout);
  const found = words.length > 0 && !hasCommands ? [{ words, help: stdout }] : [];
  for (const name of hasCommands ? names.filter((each) => each !== 'help') : [])
    found.push(...(await commandHelp([...words, name])));
  return found;
}

function row({ help }) {
  const [usage, summary] = help.split('\n\n');
  const call = usage.replace('Usage: comunicate ', '').replace(' [options]', '');
  const flags = [...help.matchAll(/^ {2}(?:-\w, )?(--[a-z-]+(?: [<[]\S+)?)/gm)]
    .map(([, flag]) => flag)
    .filter((flag) => flag !== '--json' && flag !== '--help' && !call.includes(flag));
  const sentence = summary
    .replaceAll('\n', ' ')
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/[|<*]/g, '\\$&');
  return `| ${[call, ...flags].map((each) => `\`${each}\``).join(' ')} | ${sentence} |`;
}

export function commandsPage(commands) {
  return `${[INTRODUCTION, ...commands.map(row)].join('\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, commandsPage(await commandHelp()));
