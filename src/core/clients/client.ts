// All that is particular to one agent client. A new client is one such record, and a line in index.ts.

type Fields = Record<string, unknown>;
export type Moment = 'start' | 'before-tool' | 'between-tools';

export interface Answer {
  deny?: string;
  /** Something for the agent to know, which stops nothing. */
  context?: string;
}

export interface Client {
  id: string;
  title: string;
  /** What it sets in an agent's shell: `NAME` with any value, or `NAME=value` exactly. */
  markers: string[];
  /** The variable in which its hooks are given the project's folder. */
  projectVariable?: string;
  /** `folder` holds the launcher. `root` is how a hook command names the project's root, if it may start elsewhere. */
  hooks: { folder: string; file: string; root?: string; header?: Fields; entries(command: string): Fields };
  /** `reference` is how the file names a variable. Without one, the file is TOML and lists their names. */
  server: { file: string; key: string; root?: string; fields?: Fields; args?: string[]; reference?: string };
  instructions: { file: string; header?: string };
  /** Project paths, beside those in `hooks`, that could turn the hooks off or rename an agent. */
  protects?: string[];
  /** Files in the home folder: those that could turn the hooks off, and the one that lists MCP servers. */
  home?: { settings: string[]; servers: string };
  /** What the user must still do in the client. */
  afterwards: string;
  /** Here and in `tools`: names, with spaces between. */
  events: Partial<Record<Moment, string>>;
  /** On Windows a shell tool is PowerShell, unless it is in `bash`. */
  tools: { shell: string; bash?: string; edit?: string; patch?: string };
  turnsGitHooksOff?: boolean;
  /** A field that only its payloads have. It also runs other clients' hooks, and takes only their refusals. */
  payloadField?: string;
  /** Clients reject each other's keys, so their shapes are never merged. */
  answer(answer: Answer, event: string, moment?: Moment): object | undefined;
}

export const HOOK_SECONDS = 30;
export const launcherFile = (client: Client): string => `${client.hooks.folder}/comunicate.cjs`;
