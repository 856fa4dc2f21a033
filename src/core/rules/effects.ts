/** Stands in a word for text that is known only when the command runs. No real argument can hold it. */
export const UNKNOWN = '\0';

export interface RunEffect {
  kind: 'run';
  /** Canonical: wrappers, aliases, global options and option values are gone, as in `['git', 'push', '--force']`. */
  words: string[];
  /** It is done by a request to a server, and the program that `words` name is not used. */
  remote?: boolean;
}

/** A git command that would call our hooks. */
export interface HookedEffect {
  kind: 'hooked';
  subcommand: string;
  /** Absolute, if it is known. */
  folder?: string;
  /** What the command itself sets `core.hooksPath` to. */
  hooksPath?: string;
  /** Where the word `git` ends in the tool call's own text. Absent in a nested shell. */
  programEnd?: number;
  /** The arguments after `git`, as they were given. */
  typed: string[];
}

/** One thing that a tool call would do. */
export type Effect =
  | RunEffect
  | HookedEffect
  /** `incidental`: a shell command's write, which may be scratch output. `tree`: all that a folder holds goes too. */
  | { kind: 'write'; path: string; incidental?: boolean; tree?: boolean }
  /** A client's own tool, or an MCP server. */
  | { kind: 'tool'; name: string }
  /** `how` is the subject of "… would get around the hooks". `admin`: the holder of the admin token may. */
  | { kind: 'bypass'; how: string; admin?: boolean }
  | { kind: 'identity'; how: string; name?: string }
  | { kind: 'unreadable'; why: string };

export function isKnown(word: string | undefined): word is string {
  return word !== undefined && !word.includes(UNKNOWN);
}
