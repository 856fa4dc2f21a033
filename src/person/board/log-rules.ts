// Makes the end of a log readable. Nothing is shortened before `endOf`, since part of a secret would not be masked.
// That is why the drivers' readers are not used here: they give only the first words of each event.
import { type Fields, isFields } from '../../base/collections.js';
import { lastDrawn } from '../../base/text.js';
import { visible } from './file-rules.js';

/** Where the clients' events keep what was said, asked for and answered, and how each is introduced. */
const SHOWN = new Map([
  ...['text', 'thinking', 'content', 'message', 'result', 'output', 'aggregated_output'].map((key) => [key, '']),
  ...['name', 'tool', 'tool_name', 'toolName'].map((key) => [key, '> ']),
  ...['file_path', 'filePath', 'path', 'pattern', 'query'].map((key) => [key, '  ']),
  ...['error', 'errors'].map((key) => [key, 'error: ']),
  ['command', '$ '],
] as [string, string][]);
/** These repeat a result, or list what the client has loaded. */
const SKIPPED = new Set(['tool_use_result', 'mcp_servers', 'plugins', 'servers', 'skills', 'tools']);
const DEEPEST = 8;

function textsIn(value: unknown, key: string, depth = 0): string[] {
  if (typeof value === 'string') return SHOWN.has(key) && value.trim() ? [SHOWN.get(key) + value.trimEnd()] : [];
  if (depth > DEEPEST || SKIPPED.has(key)) return [];
  if (Array.isArray(value)) return value.flatMap((one) => textsIn(one, key, depth + 1));
  return isFields(value) ? Object.entries(value).flatMap(([name, one]) => textsIn(one, name, depth + 1)) : [];
}

/** Puts words in place of each line that is a client's event. Other lines stay as they are. */
export function readableEvents(log: string, parse: (line: string) => Fields | undefined): string {
  const lines: string[] = [];
  let isSpeaking = false;
  for (const line of log.split('\n')) {
    const event = parse(line);
    // Gemini CLI sends a message in pieces, which may end in the middle of a word.
    const piece = event?.delta === true && typeof event.content === 'string' ? event.content : undefined;
    if (piece !== undefined) lines.push((isSpeaking ? lines.pop() : '') + piece);
    else if (typeof event?.type !== 'string') lines.push(line);
    // A call's end repeats its start, and a result the last message.
    else for (const text of textsIn(event, '')) if (text !== lines.at(-1)) lines.push(text);
    isSpeaking = piece !== undefined;
  }
  return lines.join('\n');
}

/** The whole lines among the last `most` characters. `isCut` says that the text itself starts within a line. */
export function endOf(text: string, most: number, isCut = false): string {
  const lines = text.slice(-most).split('\n');
  if ((isCut || text.length > most) && lines.length > 1) lines.shift();
  return lines.map((line) => visible(lastDrawn(line).trimEnd())).join('\n');
}
