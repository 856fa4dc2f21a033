// Messages to the person, for as long as they wait for an answer.
import { clipped } from '../answers/arguments.js';
import type { OutgoingMessage } from '../mail/messages.js';
import { tidyPath } from '../paths/paths.js';
import type { Request } from './records.js';

const PREVIEW_CHARACTERS = 200;
const PATHS_KEPT = 20;
/** An agent in a loop must not bury the others. Its older messages stay in the inbox. */
const OPEN_PER_SENDER = 20;

/** How a request for `approve` starts, so that `approve` can tell which it has settled. */
export function approvalRequest(commit: string): string {
  return `Please approve ${commit.slice(0, 12)}`;
}

/** What a text puts in backticks, and each other word that looks like a path. */
function pathsNamedIn(text: string): string[] {
  const quoted = [...text.matchAll(/`([^`\n]{1,4096})`/g)].map(([, path = '']) => path);
  const words = text
    .replace(/`[^`\n]{1,4096}`/g, ' ')
    .split(/[\s"'(),;:?!]+/)
    .filter((word) => word.length <= 4096)
    .map((word) => word.replace(/(?<!\.)\.+$/, ''))
    .filter((word) => /[./]/.test(word));
  return [...new Set([...quoted, ...words].map(tidyPath))].filter((path) => !/(^|\/)\.\.?(\/|$)|[*?]/.test(path));
}

/** `canBeAllowed` tells the paths that `allow` could open. */
export function requestOf(letter: OutgoingMessage, canBeAllowed: (path: string) => boolean): Request {
  const { id, threadId, senderId, content, type, replyTo, sentAt } = letter;
  const paths = pathsNamedIn(content).filter(canBeAllowed).slice(0, PATHS_KEPT);
  // A plain reply is most often a "thanks" or a "done".
  const asks = type === 'assistance_request' || (type === 'text' && (!replyTo || content.includes('?')));
  const preview = clipped(content.trim().replace(/\s+/g, ' '), PREVIEW_CHARACTERS);
  return { id, threadId, senderId, preview, paths, ...(!asks && { untilRead: true }), at: sentAt };
}

/** Asking the same again adds nothing. */
export function withRequest(requests: Request[], request: Request): Request[] {
  const own = requests.filter(({ senderId }) => senderId === request.senderId);
  // Two previews that were cut may be of different messages.
  if (!request.preview.endsWith('…') && own.some(({ preview }) => preview === request.preview)) return requests;
  const dropped = new Set(own.slice(0, 1 - OPEN_PER_SENDER));
  return [...requests.filter((one) => !dropped.has(one)), request];
}
