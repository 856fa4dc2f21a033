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

function typeOf({ type, items, enum: choices, minimum, exclusiveMinimum, maximum }) {
  if (choices) return choices.map(code).join(', ');
  if (type === 'array') return `list of ${typeOf(items)}`;
  const bounds = [
    minimum !== undefined && `from ${minimum}`,
    exclusiveMinimum !== undefined && `above ${exclusiveMinimum}`,
    maximum !== undefined && `up to ${maximum}`,
  ];
  return [type, ...bounds].filter(Boolean).join(' ');
}

function section(tool) {
  const { name, description, inputSchema, annotations } = listing(tool, DEFAULT_POLICY);
  const rows = Object.entries(inputSchema.properties ?? {}).map(([argument, schema]) => {
    const fallback = 'default' in schema ? code(schema.default) : 'optional';
    const need = inputSchema.required?.includes(argument) ? 'required' : fallback;
    return `| ${code(argument)} | ${typeOf(schema)} | ${need} | ${prose(schema.description ?? '')} |`;
  });
  const traits = [annotations.readOnlyHint && 'Read-only.', tool.needsWorktree && 'Not offered over HTTP.'];
  return [
    `### ${code(name)}`,
    [prose(description), ...traits].filter(Boolean).join(' '),
    rows.length > 0 && ['| Argument | Type | Default | Notes |', '|---|---|---|---|', ...rows].join('\n'),
    `Gives ${tool.gives}.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function page() {
  const [written] = readFileSync(PAGE, 'utf8').replaceAll('\r\n', '\n').split(MARK);
  return `${written}${MARK}\n\n${TOOLS.map(section).join('\n\n')}\n`;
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
