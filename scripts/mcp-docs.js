// Writes the tool reference in docs/mcp.md, and the snapshot of the schemas, from the tools themselves.
// Run it with `node --import tsx scripts/mcp-docs.js` after a change to a tool.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { listing } from '../src/doors/mcp/listing.js';
import { TOOLS } from '../src/doors/mcp/tools/index.js';
import { DEFAULT_POLICY } from '../src/policy/policy-rules.js';

export const PAGE = fileURLToPath(new URL('../docs/mcp.md', import.meta.url));
export const SNAPSHOT = fileURLToPath(new URL('../test/mcp/tools.snap', import.meta.url));
const MARK = '<!-- Generated from here on by scripts/mcp-docs.js, except for the last column. -->';

const code = (value) => `\`${value}\``;
const prose = (text) => text.replace(/[|<*]/g, '\\$&');
const namesOf = (tools) => tools.map(({ name }) => code(name)).join(', ');

/** What a tool gives is written by hand, in the table's last column. */
function row(tool, table) {
  const { description, inputSchema } = listing(tool, DEFAULT_POLICY);
  const { properties = {}, required = [] } = inputSchema;
  const names = Object.keys(properties)
    .filter((name) => name !== 'token')
    .map((name) => (required.includes(name) ? name : `${name}?`));
  const gives = new RegExp(`^\\| .${tool.name}\\(.* \\| (.+) \\|$`, 'm').exec(table)?.[1];
  if (!gives) throw new Error(`add a row for ${tool.name} to docs/mcp.md, with what it gives`);
  return `| ${code(`${tool.name}(${names.join(', ')})`)} | ${prose(description)} | ${gives} |`;
}

export function page() {
  const [written, before] = readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n').split(MARK);
  const table = ['| Tool | What it does | Gives |', '|---|---|---|', ...TOOLS.map((tool) => row(tool, before))].join(
    '\n',
  );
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
