// How a client's settings start the program.
import { CLONE_LAUNCHER } from '../hooks/scripts.js';
import { type Client, launcherFile } from '../policy/clients/client.js';

/**
 * Git runs an alias from the top folder, with its own `sh`, on every system. This one runs the launcher in git's
 * folder, which no branch or conflict changes, or else the committed one. It holds no quote, since Windows PowerShell
 * drops those: the empty `IFS` keeps a path with spaces whole.
 */
function alias(client: Client, folderVariable?: string): string {
  const steps = [
    'IFS=',
    ...(folderVariable ? [`cd \${${folderVariable}:-.}`] : []),
    `f=$(git rev-parse --git-common-dir)/comunicate/${CLONE_LAUNCHER}`,
    `[ -f $f ] || f=${launcherFile(client)}`,
    '. $f',
  ];
  return `alias.comunicate=!${steps.join('; ')}`;
}

/** Git's arguments for the MCP server, in front of the program's own. */
export function startArguments(client: Client): string[] {
  const { root } = client.server;
  return [...(root ? ['-C', root] : []), '-c', alias(client), 'comunicate'];
}

/** A hook that only tells the agent something says so: should it fail, it must not block a prompt or hold a turn. */
export function hookCommand(client: Client, isGate: boolean): string {
  const setting = alias(client, client.hooks.roam ? client.projectVariable : undefined);
  return `git -c '${setting}' comunicate guard ${client.id}${isGate ? '' : ' tell'}`;
}

const STARTS = [
  /git -c 'alias\.comunicate=!IFS=; [^']*; \. \$f' comunicate/,
  /node -e "[^"]*" \S+/,
  /node ("\$[^"]*\/comunicate\.cjs"|\.\S*\/comunicate\.cjs)/,
];

/** Whether `connect`, in this version or an earlier one, wrote the command just so. */
export function isGenerated(command: unknown): boolean {
  return STARTS.some(({ source }) => new RegExp(`^${source} guard \\w+( tell| wake)?$`).test(String(command)));
}
