// How a client is started with nobody watching, and what is learnt from it.
import type { Fields } from '../../base/collections.js';

export interface Usage {
  tokens?: number;
  dollars?: number;
}

/** Why a client could not go on, through no fault of the task's work. */
export interface ClientFailure {
  kind: 'signed-out' | 'no-credit' | 'usage-limit' | 'overloaded' | 'context-full' | 'unknown-session';
  /** In the client's words. */
  text: string;
  /** When a usage limit ends, as `Date.now()` counts, if the client says. */
  resetsAt?: number;
}

/** What one start of a client came to. The usage is of this start alone. */
export interface ClientEnding extends Usage {
  failure?: ClientFailure;
  /** The model's last message. */
  lastWords?: string;
  /** What the client said of an error that is no `failure`, such as a turn limit or a flag that it does not know. */
  error?: string;
}

/** Reads the output of one start of a client. It keeps a bounded amount, however much it is given. */
export interface EventReader {
  /** Returns a few words on what the agent does, if the line shows progress. A client's retry shows none. */
  read(line: string, stream: 'stdout' | 'stderr'): string | undefined;
  /** The conversation's id, as soon as it is known. */
  readonly session?: string;
  /** A tool call has begun and not ended, as during a long test run. */
  readonly isInCall: boolean;
  /** `exitCode` is absent if a signal ended the client. One that was stopped while it retried has that failure. */
  end(exitCode: number | undefined): ClientEnding;
}

export interface ReaderOptions {
  /** What the conversation had used before this start. */
  before?: Usage;
  /** The conversation's id, if we chose it. */
  session?: string;
  /** The most characters that are kept of the model's last message. */
  mostWords?: number;
  now(): number;
  /** The text of a file that the client wrote in our folder, or nothing. */
  written(name: string): string;
}

/** Where a client is started. A driver does no I/O but through these functions. */
export interface ClientPlace {
  env: Record<string, string | undefined>;
  home: string;
  /** Ours, for the files that the flags name. */
  folder: string;
  /** A JSON or TOML file's settings. An absent file has none. */
  settings(file: string): Fields;
}

export interface Launch extends ClientPlace {
  /** What the person gave after the program. */
  args: string[];
  /** The top of the worktree, and of the checkout that the person trusts. */
  root: string;
  mainRoot: string;
  /** The starts of the shell commands that the agent needs: git, ours, and the project's own. */
  commands: string[];
  /** The conversation to go on with. */
  resume?: string;
  /** An id for a new conversation. */
  freshId: string;
  /** The git hooks cannot decide without the network. */
  hasRemoteStore: boolean;
  hasModelReviewer: boolean;
  /** Why a sandbox that needs bubblewrap on Linux, and these other programs there, cannot start. */
  sandboxFault(...programs: string[]): string | undefined;
  /** Runs the client with these arguments, and gives its output if it fails. */
  failureOf(args: string[]): string | undefined;
}

export interface Flags {
  args: string[];
  env?: Record<string, string>;
  /** To be written in our folder first, by name. */
  files?: Record<string, string>;
  /** The conversation's id, if the flags choose it. */
  session?: string;
}

export interface Fault {
  problem: string;
  help: string;
}

export interface Driver {
  reportsCost?: boolean;
  /** The options with which it would not take its task from stdin, work in the worktree, or be resumed by us. */
  unfit: string[];
  /** Why it would run unguarded, or could do no work. */
  fault(launch: Launch): Fault | undefined;
  /** All its arguments, the person's among them. */
  start(launch: Launch): Flags;
  reader(reading: ReaderOptions): EventReader;
  /**
   * The flags with which the model can only read `project`, whose own settings are not loaded. It starts in our empty
   * folder, unless `startsInProject`. A trial gives up soon where a review would retry.
   */
  reviewer?(place: ClientPlace & { project: string; program: string[]; isTrial?: boolean }): ReviewerFlags;
}

export interface ReviewerFlags extends Flags {
  startsInProject?: boolean;
  /** Keeps the client from reading a prompt's text as its own syntax. */
  escape?(prompt: string): string;
}
