// Gemini CLI, headless.
import { dirname, join } from 'node:path';
import type { Fields } from '../../base/collections.js';
import { fieldsOf } from '../../base/collections.js';
import { isWithin, optionAmong } from './client.js';
import type { ClientPlace, Driver, EventReader, Launch, ReaderOptions } from './driver.js';
import { hooksOff, readOnlyFault, takeOption } from './flags.js';
import { amountOf, kindOf, Transcript, textOf } from './transcript.js';

const EVENTS = ['--output-format', 'stream-json'];
const POLICY = 'gemini-policy.toml';
/** Gemini CLI denies a whole command line for any one program in it that is not listed. */
const SMALL_TOOLS = ['cd', 'pwd', 'ls', 'cat', 'head', 'tail', 'grep', 'wc', 'echo', 'mkdir'];
/** Gemini CLI exits with the HTTP status modulo 256. */
const STATUSES = [401, 402, 403, 429, 500, 502, 503, 504, 529];
const NO_KEY = 41;
const ESCAPED = 'Each at sign below has had one backslash put before it, which is not in the files or the task.';

const homeFolder = ({ env, home }: ClientPlace): string => join(env.GEMINI_CLI_HOME || home, '.gemini');
const homeSettings = (place: ClientPlace): Fields => place.settings(join(homeFolder(place), 'settings.json'));

function policyOf(...rules: Fields[]): string {
  const line = ([key, value]: [string, unknown]): string => `${key} = ${JSON.stringify(value)}\n`;
  return rules.map((rule) => `[[rule]]\n${Object.entries(rule).map(line).join('')}`).join('\n');
}

/** The person's answer for a folder, if they gave one. The longest path that covers it decides. */
function trustOf(launch: Launch, folder: string): boolean | undefined {
  const { env, settings } = launch;
  if (env.GEMINI_RESTRICTED_MODE === 'true' || env.GEMINI_CLI_TRUST_WORKSPACE === 'false') return false;
  const asksForTrust = fieldsOf(fieldsOf(homeSettings(launch).security).folderTrust).enabled !== false;
  if (env.GEMINI_CLI_TRUST_WORKSPACE === 'true' || !asksForTrust) return true;
  const answers = settings(env.GEMINI_CLI_TRUSTED_FOLDERS_PATH || join(homeFolder(launch), 'trustedFolders.json'));
  const [answer] = Object.entries(answers)
    .filter(([path, level]) => isWithin(folder, level === 'TRUST_PARENT' ? dirname(path) : path))
    .sort(([a], [b]) => b.length - a.length);
  return answer && (answer[1] === 'TRUST_FOLDER' || answer[1] === 'TRUST_PARENT');
}

function reader(reading: ReaderOptions): EventReader {
  return new Transcript(reading, (transcript) => {
    let tokens: number | undefined;
    let [error, complaint] = ['', ''];
    return {
      event(event) {
        const { type } = event;
        if (type === 'init') return transcript.named(event.session_id);
        if (type === 'message' && event.role === 'assistant')
          return transcript.said(textOf(event.content), event.delta === true);
        if (type === 'tool_use') return transcript.began(event.tool_id, textOf(event.tool_name), event.parameters);
        if (type === 'tool_result') return transcript.ended(event.tool_id, event.status !== 'success');
        if (type !== 'result') return undefined;
        tokens = amountOf(fieldsOf(event.stats).total_tokens);
        if (event.status === 'success') return transcript.answered();
        error = textOf(fieldsOf(event.error).message).slice(0, 2000);
        return transcript.failing(kindOf(undefined, error), error);
      },
      complaint(line) {
        complaint = line;
        if (line.startsWith('Error resuming session')) transcript.failing('unknown-session', line);
        if (!/^Attempt \d+ failed/.test(line)) return;
        const status = Number(/(?:status |"code":)(\d{3})\b/.exec(line)?.[1]) || undefined;
        transcript.failing(
          kindOf(status, line) ?? (/quota|Retrying after/i.test(line) ? 'usage-limit' : 'overloaded'),
          line,
        );
      },
      end(exitCode) {
        // 401 gives 145 and 403 gives 147, which are no signals that end a process.
        const status = exitCode === NO_KEY ? 401 : STATUSES.find((one) => one % 256 === exitCode);
        if (status) transcript.failing(kindOf(status, error), error || complaint);
        return { tokens };
      },
    };
  });
}

export const geminiDriver: Driver = {
  unfit: ['--resume', '-r', '--session-id', '--session-file', '--worktree', '-w', '--prompt-interactive', '-i'],
  fault(launch) {
    const { root, mainRoot, settings } = launch;
    const configs = [homeSettings(launch), settings(join(root, '.gemini', 'settings.json'))].map(({ hooksConfig }) =>
      fieldsOf(hooksConfig),
    );
    if (configs.findLast(({ enabled }) => enabled !== undefined)?.enabled === false)
      return hooksOff('the setting `hooksConfig.enabled: false`');
    if (configs.some(({ disabled }) => [disabled].flat().includes('comunicate')))
      return hooksOff('`comunicate` in the setting `hooksConfig.disabled`');
    const own = trustOf(launch, root);
    if (own ?? trustOf(launch, mainRoot)) return readOnlyFault(launch.args, 'plan', '--approval-mode');
    const folder = own === false ? root : mainRoot;
    return { problem: `does not trust ${folder}`, help: 'start `gemini` there, and trust the folder' };
  },
  start(launch) {
    const { commands, folder, resume } = launch;
    const { values: given, rest: args } = takeOption(
      takeOption(launch.args, ['--output-format', '-o']).rest,
      ['--policy'],
      true,
    );
    // `--policy` takes the place of the person's own policies, so those are named too. Their rules outrank ours.
    const usual = [homeSettings(launch).policyPaths ?? []].flat().map(textOf);
    const theirs = [given, usual].find(({ length }) => length > 0) ?? [join(homeFolder(launch), 'policies')];
    const hasMode = optionAmong(args, '--approval-mode', '--yolo', '-y');
    const allow = { decision: 'allow', priority: 0 };
    const shell = { ...allow, toolName: 'run_shell_command' };
    const policy = policyOf(
      { ...shell, commandPrefix: commands, allowRedirection: true, allowCommandSubstitution: true },
      { ...shell, commandPrefix: SMALL_TOOLS },
      { ...allow, mcpName: 'comunicate', toolName: '*' },
      // `auto_edit` would allow it.
      { toolName: 'web_fetch', decision: 'deny', priority: 0 },
    );
    return {
      args: [
        ...args,
        ...EVENTS,
        ...(hasMode ? [] : ['--approval-mode', 'auto_edit']),
        ...(resume ? ['--resume', resume] : []),
        // With a mode of the person's that allows everything, our rules could only take rights away.
        ...(/(^| )(--yolo|-y|--approval-mode[ =]yolo)( |$)/.test(args.join(' '))
          ? given
          : [...theirs, join(folder, POLICY)]
        ).flatMap((path) => ['--policy', path]),
      ],
      // `fault` has found the worktree, or its project, trusted.
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
      files: { [POLICY]: policy },
    };
  },
  reader,
  reviewer: ({ folder, project }) => ({
    args: [
      ...[...EVENTS, '--approval-mode', 'default', '--policy', join(folder, POLICY), '--include-directories', project],
      ...['--extensions', 'none', '--allowed-mcp-server-names', 'none'],
    ],
    // What is trusted is our own folder, where it starts. It loads no settings from the folder that it may read.
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    files: {
      [POLICY]: policyOf(
        { toolName: ['read_file', 'list_directory', 'glob', 'grep_search'], decision: 'allow', priority: 999 },
        { toolName: '*', decision: 'deny', priority: 998 },
      ),
    },
    // Gemini CLI would take `@name` for a file to attach, and leaves the backslashes in.
    escape: (prompt) => (prompt.includes('@') ? `${ESCAPED}\n\n${prompt.replaceAll('@', '\\@')}` : prompt),
  }),
};
