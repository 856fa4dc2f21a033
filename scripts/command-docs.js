// Writes docs/commands.md from the built program's own help.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const PROGRAM = fileURLToPath(new URL('../dist/comunicate.cjs', import.meta.url));
export const PAGE = new URL('../docs/commands.md', import.meta.url);

const INTRODUCTION = `# Commands

<!-- Written by \`npm run docs\` from the program's help. -->

Every command takes \`--help\`, and \`--json\` for one document on stdout. A refusal's document is \`{violations}\`, and a
failure's is \`{error: {kind, message, help}}\`. Notices go to stderr. Relative paths start at the current folder.

| Exit code | Meaning |
|---|---|
| 0 | Done, or allowed |
| 1 | Refused by a [rule](rules.md) |
| 2 | Bad usage or config |
| 3 | Could not decide, or I/O |
`;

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

export function commandsPage(commands) {
  const sections = commands.map(({ words, help }) => {
    const [usage, summary, ...rest] = help.split('\n\n');
    const details = rest
      .map((block) => block.replace(/\n {2}(--json|-h, --help) .*/g, ''))
      .filter((block) => block !== 'Options:');
    const sentence = summary.replaceAll('\n', ' ').replace(/^./, (first) => first.toUpperCase());
    return `## ${words.join(' ')}\n\n${sentence}.\n\n\`\`\`\n${[usage.replace('Usage: ', ''), ...details].join('\n\n')}\n\`\`\`\n`;
  });
  return [INTRODUCTION, ...sections].join('\n');
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, commandsPage(await commandHelp()));
