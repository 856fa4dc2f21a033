// Codex, headless.
import { join } from 'node:path';
import type { Fields } from '../../base/collections.js';
import { fieldsOf } from '../../base/collections.js';
import { MINUTE } from '../../base/text.js';
import { optionAmong } from './client.js';
import type { ClientFailure, ClientPlace, Driver, EventReader, Launch, ReaderOptions } from './driver.js';
import { hooksOff, optionValue, readOnlyFault, takeOption, unlessGiven } from './flags.js';
import { kindOf, since, sumOf, Transcript, textOf } from './transcript.js';

const NO_SANDBOX = ['--dangerously-bypass-approvals-and-sandbox', '--yolo'];
const SERVER = 'mcp_servers.comunicate';
const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const RESET = /again at (?:(\w{3}) (\d\d?)\w\w, (\d{4}) )?(\d\d?):(\d\d) ([AP])M/i;

const homeConfig = ({ env, home, settings }: ClientPlace): Fields =>
  settings(join(env.CODEX_HOME || join(home, '.codex'), 'config.toml'));

/** Whether a word is no option's value, as `review` is in `--profile review`. */
const isCommandAt = (args: string[], at: number): boolean =>
  !/^(-[cmps]|--(config|model|profile))$/.test(args[at - 1] ?? '');

/** What the person's `-c` gives a key. */
function override(args: string[], key: string): string | undefined {
  const pairs = takeOption(args, ['-c', '--config']).values.map((pair) => pair.split(/\s*=\s*(.*)/s));
  return pairs.findLast(([name]) => name === key)?.[1];
}

/** The value in the project's config, or else in the person's. */
function configured(launch: Launch, key: string): unknown {
  const configs = [launch.settings(join(launch.root, '.codex', 'config.toml')), homeConfig(launch)];
  const valueIn = (config: Fields): unknown =>
    key.split('.').reduce((table: unknown, name) => fieldsOf(table)[name], config);
  return configs.map(valueIn).find((value) => value !== undefined);
}

const setting = (launch: Launch, key: string): string => override(launch.args, key) ?? String(configured(launch, key));

/** Codex gives the minute in local time, with the date unless that is today's. The limit ends within that minute. */
function resetIn(text: string, now: number): number | undefined {
  const [, month = '', day, year, hour, minute, half = ''] = RESET.exec(text) ?? [];
  if (!hour) return undefined;
  const time = new Date(now);
  if (year) time.setFullYear(Number(year), MONTHS.indexOf(month), Number(day));
  return time.setHours((Number(hour) % 12) + (half.toUpperCase() === 'P' ? 12 : 0), Number(minute), 0, 0) + MINUTE;
}

function kindIn(text: string): ClientFailure['kind'] | undefined {
  if (text.includes('hit your usage limit')) return 'usage-limit';
  if (text.includes('Quota exceeded')) return 'no-credit';
  if (text.includes('Missing environment variable')) return 'signed-out';
  return kindOf(Number(/status:? (\d{3})\b/.exec(text)?.[1]) || undefined, text);
}

function callOf(item: Fields): [tool: string, input: unknown] | undefined {
  if (item.type === 'command_execution')
    return ['shell', { command: textOf(item.command).replace(/^\S*sh -l?c (['"]?)(.*)\1$/s, '$2') }];
  if (item.type === 'file_change') return ['edit', [item.changes].flat()[0]];
  return /tool_call$|^web_search$/.test(textOf(item.type))
    ? [textOf(item.tool ?? item.type), item.arguments]
    : undefined;
}

function reader(reading: ReaderOptions): EventReader {
  return new Transcript(reading, (transcript) => {
    let tokens: number | undefined;
    return {
      event(event) {
        const { type } = event;
        if (type === 'thread.started') return transcript.named(event.thread_id);
        if (type === 'error' || type === 'turn.failed') {
          const text = textOf(event.message ?? fieldsOf(event.error).message);
          return transcript.failing(kindIn(text), text, resetIn(text, reading.now()));
        }
        if (type === 'turn.completed') {
          tokens = sumOf(event.usage, 'input_tokens', 'output_tokens');
          return transcript.answered();
        }
        const item = fieldsOf(event.item);
        const call = callOf(item);
        if (call && type === 'item.started') return transcript.began(item.id, ...call);
        if (call && type === 'item.completed') return transcript.ended(item.id, item.status !== 'completed');
        if (item.type === 'agent_message') return transcript.said(textOf(item.text));
        return item.type && item.type !== 'error' ? transcript.busy('thinking') : undefined;
      },
      complaint(line) {
        if (line.includes('no rollout found')) transcript.failing('unknown-session', line);
      },
      end: () => ({ tokens: since(reading.before?.tokens, tokens) }),
    };
  });
}

/** The settings of our MCP server, which runs outside the sandbox. */
function serverSettings(launch: Launch): Record<string, unknown> {
  if (!configured(launch, SERVER)) return {};
  const passed = [configured(launch, `${SERVER}.env_vars`) ?? []].flat();
  return {
    [`${SERVER}.default_tools_approval_mode`]: 'approve',
    [`${SERVER}.required`]: true,
    [`${SERVER}.startup_timeout_sec`]: configured(launch, `${SERVER}.startup_timeout_sec`) ?? 60,
    // Codex gives a server few variables, and a model reviewer may need any of the others to sign in.
    ...(launch.hasModelReviewer && { [`${SERVER}.env_vars`]: [...new Set([...passed, ...Object.keys(launch.env)])] }),
  };
}

const asOverrides = (settings: [string, unknown][]): string[] =>
  settings.flatMap(([key, value]) => ['-c', `${key}=${JSON.stringify(value)}`]);

export const codexDriver: Driver = {
  unfit: ['--ephemeral', '--worktree', '--cloud', '--remote', '--cd', '-C'],
  fault(launch) {
    const { args } = launch;
    const other = args.find((word, at) => /^(resume|fork|review)$/.test(word) && isCommandAt(args, at));
    if (other) return { problem: `cannot take a task under \`${other}\``, help: `leave out \`${other}\`` };
    if (optionAmong(args, '--ignore-user-config')) return hooksOff('`--ignore-user-config`');
    if (takeOption(args, ['--disable']).values.includes('hooks')) return hooksOff('`--disable hooks`');
    if (setting(launch, 'features.hooks') === 'false' && !takeOption(args, ['--enable']).values.includes('hooks'))
      return hooksOff('the setting `features.hooks = false`');
    const mode = optionValue(args, '--sandbox', '-s') ?? override(args, 'sandbox_mode') ?? '';
    if (optionAmong(args, ...NO_SANDBOX) || mode.includes('danger-full-access')) return undefined;
    if (launch.hasRemoteStore && setting(launch, 'sandbox_workspace_write.network_access') !== 'true') {
      return {
        problem: 'could not commit: in its sandbox the git hooks cannot reach PostgreSQL',
        help: 'to give its commands the network, add `-c sandbox_workspace_write.network_access=true`',
      };
    }
    // Codex brings a bubblewrap of its own, so where the system's does not serve, only Codex can tell.
    const why = launch.sandboxFault() && launch.failureOf(['sandbox', '--', 'git', '--version']);
    if (!why || !/bwrap|bubblewrap|namespace|landlock|sandbox/i.test(why))
      return readOnlyFault(args, 'read-only', '--sandbox', '-s');
    return { problem: `cannot start its sandbox: ${why}`, help: 'on Linux it needs bubblewrap and user namespaces' };
  },
  start(launch) {
    const { resume } = launch;
    const args = launch.args.filter(
      (word, at, all) => !/^(-|--json)$/.test(word) && !(/^(exec|e)$/.test(word) && isCommandAt(all, at)),
    );
    const reviewsItself = optionAmong(args, '--approve-for-me', ...NO_SANDBOX);
    const hasMode = reviewsItself || override(args, 'sandbox_mode');
    const settings = Object.entries({ ...(!reviewsItself && { approval_policy: 'never' }), ...serverSettings(launch) });
    return {
      args: [
        ...['exec', '--json', ...(hasMode ? [] : unlessGiven(args, ['--sandbox', 'workspace-write'], '-s'))],
        ...asOverrides(settings.filter(([key]) => override(args, key) === undefined)),
        ...args,
        ...(resume ? ['resume', resume, '-'] : []),
      ],
    };
  },
  reader,
  reviewer(place) {
    const servers = Object.keys(fieldsOf(homeConfig(place).mcp_servers));
    const off = ['hooks', 'apps', 'plugins', 'browser_use', 'computer_use', 'image_generation'];
    return {
      args: [
        ...(place.program.includes('exec') ? [] : ['exec']),
        // A rule of the person's may let a command out of the sandbox.
        ...['--json', '--sandbox', 'read-only', '--ephemeral', '--skip-git-repo-check', '--ignore-rules'],
        ...asOverrides([
          ...Object.entries({ approval_policy: 'never', web_search: 'disabled', project_root_markers: [] }),
          ...off.map((name): [string, unknown] => [`features.${name}`, false]),
          ...servers.map((name): [string, unknown] => [`mcp_servers.${name}.enabled`, false]),
        ]),
        '-',
      ],
    };
  },
};
