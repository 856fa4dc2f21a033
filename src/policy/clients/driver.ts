// What the supervisor learns from a client that runs with nobody watching.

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
