/** Each `cat` gets a session of its own first, since the program's group is ended before the last output has passed. */
const THROUGH_CAT = `apart() { until kill -0 -- "-$!" || ! kill -0 "$!"; do :; done 2>/dev/null; }
exec 3> >(exec setsid cat); apart
exec 4> >(exec setsid cat >&2 3>&-); apart
exec "$@" < <(cat 3>&- 4>&-) >&3 2>&4 3>&- 4>&-`;

/**
 * The command, such that its output arrives in Codex's sandbox too. Node gives a child sockets for pipes, and on Linux
 * that sandbox forbids asking a socket what it is: a Node program there, such as ESLint, then prints into nothing.
 */
export function withRealPipes(command: string[], env: NodeJS.ProcessEnv): string[] {
  const isSandboxed = process.platform === 'linux' && env.CODEX_SANDBOX_NETWORK_DISABLED;
  // Bash would read ~/.bashrc, taking a socket on stdin for a remote login.
  return isSandboxed ? ['bash', '--norc', '-c', THROUGH_CAT, 'bash', ...command] : command;
}
