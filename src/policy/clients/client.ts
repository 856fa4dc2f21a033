// All that is particular to one agent client. A new client is one such record, and a line in index.ts.
import type { Fields } from '../../base/collections.js';

type Environment = Record<string, string | undefined>;

export type Moment = 'start' | 'prompt' | 'before-tool' | 'after-tool' | 'stop';

export interface HookAnswer {
  /** Why the tool call must not run, or at `stop`, why the turn must go on. */
  deny?: string;
  /** Something for the agent to know, which stops nothing. */
  context?: string;
}

/** What `comunicate run` knows as it starts a client. */
export interface ClientStart {
  args: string[];
  env: Environment;
  /** The worktree's top folder. */
  root: string;
  /** Stdin is a terminal, so the client can ask the person. */
  canAsk: boolean;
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
  hooks: {
    /** Holds the launcher. */
    folder: string;
    file: string;
    header?: Fields;
    /** The hooks run wherever the conversation has gone, which may be outside the project. */
    roam?: boolean;
    /** What the file lists under an event. */
    entry(command: string, event: string, at: Moment): Fields;
  };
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
  /** Why the client, started so, would run none of our hooks and not say so. `run` then refuses. */
  skipsHooks?(start: ClientStart): { why: string; step: string } | undefined;
  /** What its sandbox on Linux puts in a worktree, as devices, wherever the project has nothing of that name. */
  placeholders?: { files: string[]; folders: string[] };
  /** The arguments that `run` adds, each with the reason that it prints. */
  runArguments?(start: ClientStart): { args: string[]; why: string }[];
  /** For a client that skips hooks in silence: what its settings in the home folder do not trust. */
  untrusted?(home: Fields, project: { root: string; file: string; hooks: OurHook[] }): string[];
  /** Clients reject each other's keys, so their shapes are never merged. */
  answer(answer: HookAnswer, event: string, moment?: Moment): object | undefined;
}

/** A hook of ours in a client's settings. */
export interface OurHook {
  event: string;
  /** The entry's index in the event's list, and the handler's index in the entry's `hooks`, if it has that list. */
  at: [entry: number, handler?: number];
  entry: Fields;
  handler: Fields;
}

/** The first of these options that the arguments hold, alone or with `=value`. */
export function optionAmong(args: string[], ...options: string[]): string | undefined {
  return options.find((option) => args.some((word) => word === option || word.startsWith(`${option}=`)));
}

/** Whether `path` is `folder`, or lies in it. */
export function isWithin(path: string, folder: unknown): boolean {
  const withOneSlash = (one: unknown): string => `${one}/`.replace(/[\\/]+/g, '/');
  return withOneSlash(path).startsWith(withOneSlash(folder));
}

export const HOOK_SECONDS = 30;
export const launcherFile = ({ hooks }: Client): string => `${hooks.folder}/comunicate.sh`;
/** Where earlier versions put their launchers, which were Node scripts. */
export const oldLauncherFiles = ({ hooks }: Client): string[] => [
  `${hooks.folder}/comunicate.cjs`,
  `${hooks.folder}/comunicate`,
];
