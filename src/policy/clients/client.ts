// All that is particular to one agent client. A new client is one such record, and a line in index.ts.
import type { Fields } from '../../base/collections.js';

type Environment = Record<string, string | undefined>;

export type Moment = 'start' | 'prompt' | 'before-tool' | 'after-tool' | 'stop';

export interface Answer {
  /** Why the tool call must not run, or at `stop`, why the turn must go on. */
  deny?: string;
  /** Something for the agent to know, which stops nothing. */
  context?: string;
}

/** What `comunicate run` knows as it starts a client. */
export interface Start {
  args: string[];
  /** Git's folders for the worktree. */
  gitFolders: string[];
  /** The client's settings in the home folder, and in the project. */
  settings(): Fields[];
  /** What the client prints for `--help`. */
  help(): string;
}

export interface Client {
  id: string;
  title: string;
  /** What the client sets in an agent's shell: `NAME` with any value, or `NAME=value` exactly. */
  markers: string[];
  /** The variable in which the client's hooks are given the folder where the conversation began. */
  projectVariable?: string;
  /** `folder` holds the launcher. `entry` is what the file lists under an event. */
  hooks: { folder: string; file: string; header?: Fields; entry(command: string, event: string, at: Moment): Fields };
  /** `reference` is how the file names a variable. Without one, the file is TOML and lists their names. */
  server: { file: string; key: string; root?: string; fields?: Fields; args?: string[]; reference?: string };
  instructions: { file: string; header?: string };
  /** Project paths, beside those in `hooks`, that could turn the hooks off or rename an agent. */
  protects?: string[];
  /** Files in the home folder: those that could turn the hooks off, and the one that lists MCP servers. */
  home?: { settings: string[]; servers: string; variable?: string };
  /** What the person must do in the client. We never do it for them. */
  steps: string[];
  /** The events that `connect` hooks. */
  events: Record<string, Moment>;
  /** Names, with spaces between. On Windows a shell tool is PowerShell, unless it is in `bash`. */
  tools: { shell: string; bash?: string; edit?: string; patch?: string };
  turnsGitHooksOff?: boolean;
  /** Started in a subfolder, the client loads none of the project's hooks. */
  startsAtRoot?: boolean;
  /** Context at the start would make the client drop the first prompt, so the briefing comes with that prompt. */
  briefsWithPrompt?: boolean;
  /** For a client that also runs other clients' hooks: whether this payload is its own. */
  sent?(payload: Fields, env: Environment): boolean;
  /** For a client that a waiting hook can wake: the process that stays, idle, after this conversation's turn. */
  idleProcess?(env: Environment, session: string): number | undefined;
  /** Whether these arguments hand the conversation to a daemon, which outlives the run and serves other agents too. */
  detaches?(args: string[]): boolean;
  /** The arguments that `run` adds, each with the reason that it prints. */
  runArguments?(start: Start): { args: string[]; why: string }[];
  /** For a client that skips hooks in silence: what its settings in the home folder do not trust. */
  untrusted?(home: Fields, project: { root: string; file: string; hooks: OurHook[] }): string[];
  /** Clients reject each other's keys, so their shapes are never merged. */
  answer(answer: Answer, event: string, moment?: Moment): object | undefined;
}

/** A hook of ours in a client's settings. */
export interface OurHook {
  event: string;
  /** The entry's index in the event's list, and the handler's index in the entry's `hooks`, if it has that list. */
  at: [entry: number, handler?: number];
  entry: Fields;
  handler: Fields;
}

export const HOOK_SECONDS = 30;
/** The launcher has no extension, so that the project's linters and formatters pass it by. */
export const launcherFile = (client: Client): string => `${client.hooks.folder}/comunicate`;
/** Where the first release put the launcher. */
export const oldLauncherFile = (client: Client): string => `${launcherFile(client)}.cjs`;
