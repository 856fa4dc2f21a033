// What a tool call would do, as the shell reader and the client guard describe it to the rules.

/** Stands in a word for text that is known only when the command runs. No real argument can hold it. */
export const UNKNOWN = '\0';

export interface RunEffect {
  kind: 'run';
  /** Canonical: wrappers, aliases, global options and option values are gone, as in `['git', 'push', '--force']`. */
  words: string[];
  /** The operation is a request to a server, and the program that `words` name is not used. */
  remote?: boolean;
  /** The command, request or tool that was really used, where that only counts as the operation. */
  via?: string;
  /** A push that leaves its branch to git, and its remote too unless that is given. */
  implied?: { remote?: string };
  /** Where a program other than git or gh runs, if that is known. */
  folder?: string;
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

/** How a file differs from the last commit. A file that was edited after it was staged is in both states. */
export type UnsavedState = 'staged' | 'edited' | 'untracked' | 'ignored';

/** A command that throws unsaved changes away, or takes them out of the checkout. */
export interface DiscardEffect {
  kind: 'discard';
  /** The subject of "… would wipe". */
  how: string;
  /** Absolute, if it is known. */
  folder?: string;
  /** Git's pathspecs, from `folder`. With none, the command takes the whole checkout. */
  pathspecs?: string[];
  takes: UnsavedState[];
  /** The commit whose files it puts in their place. */
  source?: string;
  /** The command leaves the source's version as a change to commit, so files without unsaved changes count too. */
  rewrites?: boolean;
  /** The command touches only the files in which the source differs from HEAD. */
  onlyDiffering?: boolean;
  /** The command stashes the changes. */
  stashes?: boolean;
  /** `git clean`: the patterns of `-e`, the lack of `-d`, and `-ff`. */
  spared?: string[];
  sparesNewFolders?: boolean;
  takesRepositories?: boolean;
}

/** A command that removes entries from the stash. */
export interface UnstashEffect {
  kind: 'unstash';
  action: 'pop' | 'drop' | 'branch' | 'clear';
  /** As typed, such as `stash@{1}`. */
  entry?: string;
  folder?: string;
}

/** `incidental`: a shell command's write, which may be scratch output. `tree`: all that a folder holds goes too. */
export interface WriteEffect {
  kind: 'write';
  path: string;
  incidental?: boolean;
  tree?: boolean;
}

/** One thing that a tool call would do. */
export type Effect =
  | RunEffect
  | HookedEffect
  | WriteEffect
  | DiscardEffect
  | UnstashEffect
  /** A git command that changes the files of the checkout at this folder, which is not where the call starts. */
  | { kind: 'checkout'; folder: string }
  /** `comunicate claim`, which the commands after it can rely on. */
  | { kind: 'claim'; paths: string[] }
  /** A client's own tool, or an MCP server. */
  | { kind: 'tool'; name: string }
  /**
   * `how` is the subject of "… would get around the hooks". `admin`: the holder of the admin token may.
   * `folder`: it concerns only the repository there.
   */
  | { kind: 'bypass'; how: string; admin?: boolean; folder?: string }
  | { kind: 'identity'; how: string; name?: string; folder?: string }
  | { kind: 'unreadable'; why: string };

export function isKnown(word: string | undefined): word is string {
  return word !== undefined && !word.includes(UNKNOWN);
}
