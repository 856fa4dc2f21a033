// Writes the tool reference in docs/mcp.md, and the snapshot of the schemas, from the tools themselves.
// Run it with `node --import tsx scripts/mcp-docs.js` after a change to a tool.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { DEFAULT_POLICY } from '../src/core/policy/compile.js';
import { listing } from '../src/mcp/schema.js';
import { TOOLS } from '../src/mcp/tools/index.js';

export const PAGE = fileURLToPath(new URL('../docs/mcp.md', import.meta.url));
export const SNAPSHOT = fileURLToPath(new URL('../test/mcp/tools.snap', import.meta.url));
const MARK = '<!-- Generated from here on by scripts/mcp-docs.js. -->';

const code = (value) => `\`${value}\``;
const prose = (text) => text.replace(/[|<*]/g, '\\$&');
const namesOf = (tools) => tools.map(({ name }) => code(name)).join(', ');

function row(tool) {
  const { description, inputSchema } = listing(tool, DEFAULT_POLICY);
  const { properties = {}, required = [] } = inputSchema;
  const names = Object.keys(properties)
    .filter((name) => name !== 'token')
    .map((name) => (required.includes(name) ? name : `${name}?`));
  return `| ${code(`${tool.name}(${names.join(', ')})`)} | ${prose(description)} | ${tool.gives} |`;
}

export function page() {
  const [written] = readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n').split(MARK);
  const table = ['| Tool | What it does | Gives |', '|---|---|---|', ...TOOLS.map(row)].join('\n');
  const local = namesOf(TOOLS.filter(({ needsWorktree }) => needsWorktree));
  return `${written}${MARK}\n\n${table}\n\nThese need a working tree, and are not offered over HTTP: ${local}.\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(PAGE, page());
  writeFileSync(
    SNAPSHOT,
    `${JSON.stringify(
      TOOLS.map((tool) => listing(tool, DEFAULT_POLICY)),
      null,
      2,
    )}\n`,
  );
}
