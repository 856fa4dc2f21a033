// Values that are typed in another form than the schema's, and can mean only one thing: `"45"`, `"true"`, `Dev`.
import { entry, isFields } from '../base/collections.js';
import { AGENT_ID } from '../records/team.js';

export interface SchemaNode {
  type?: string | string[];
  pattern?: string;
  enum?: unknown[];
  properties?: Record<string, SchemaNode>;
  additionalProperties?: SchemaNode;
  items?: SchemaNode;
}

const NUMBER = /^\s*\d+(\.\d+)?\s*$/;
const TRUTHS: Record<string, boolean> = { true: true, false: false };

function textAsMeant(text: string, node: SchemaNode): unknown {
  const folded = text.trim().toLowerCase();
  if (node.type === 'number' || node.type === 'integer') return NUMBER.test(text) ? Number(text) : text;
  if (node.type === 'boolean') return entry(TRUTHS, folded) ?? text;
  if (node.pattern === AGENT_ID.source) return folded;
  return node.enum?.find((choice) => String(choice).toLowerCase() === folded) ?? text;
}

/** `node` is the JSON Schema of the value. Keys stay as they are. */
export function asMeant(value: unknown, node: SchemaNode | undefined): unknown {
  if (!node) return value;
  if (typeof value === 'string') return textAsMeant(value, node.items ?? node);
  if (Array.isArray(value)) return value.map((item) => asMeant(item, node.items));
  if (!isFields(value)) return value;
  const inner = (key: string): SchemaNode | undefined => entry(node.properties ?? {}, key) ?? node.additionalProperties;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, asMeant(item, inner(key))]));
}

/** So that an editor does not mark a number in quotes, a name with capitals, or a key with nothing after it. */
export function widened(node: SchemaNode): SchemaNode {
  const { type, pattern, properties, additionalProperties, items } = node;
  const isNumber = type === 'number' || type === 'integer';
  const inner = Object.entries(properties ?? {}).map(([key, one]) => [key, widened(one)]);
  return {
    ...node,
    ...(type && !node.enum && { type: [type, isNumber ? 'string' : [], 'null'].flat() }),
    ...(isNumber && { pattern: NUMBER.source }),
    ...(pattern === AGENT_ID.source && { pattern: pattern.replaceAll('a-z', 'A-Za-z') }),
    ...(properties && { properties: Object.fromEntries(inner) }),
    ...(additionalProperties && { additionalProperties: widened(additionalProperties) }),
    ...(items && { items: { ...widened(items), type: items.type } }),
  };
}
