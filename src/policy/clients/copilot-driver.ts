// Copilot CLI, headless.
import { join } from 'node:path';
import { entry, type Fields, fieldsOf } from '../../base/collections.js';
import { isWithin } from './client.js';
import type { ClientFailure, Driver, EventReader, Launch, ReaderOptions } from './driver.js';
import { hooksOff, readOnlyFault, takeOption, unlessGiven } from './flags.js';
import { amountOf, jsonIn, kindOf, since, sumOf, Transcript, textOf } from './transcript.js';

const USAGE = 'copilot-usage.json';
const KINDS: Record<string, ClientFailure['kind']> = {
  authentication: 'signed-out',
  authorization: 'signed-out',
  rate_limit: 'usage-limit',
  quota: 'no-credit',
  context_limit: 'context-full',
};

function homeSettings({ env, home, settings }: Launch, name: string): Fields {
  return settings(join(env.COPILOT_HOME || join(home, '.copilot'), name));
}

function isTrusted(launch: Launch): boolean {
  const { args, env, root, mainRoot } = launch;
  if (args.includes('--trust-folder') || env.COPILOT_ALLOW_ALL === 'true') return true;
  const folders = [homeSettings(launch, 'config.json').trustedFolders ?? []].flat();
  return folders.some((folder) => isWithin(root, folder) || isWithin(mainRoot, folder));
}

/**
 * Copilot knows a command by its program, as `node`, or for some programs with the subcommand, as `npm test`. A rule
 * with more words than that matches nothing, so each shorter start is listed too, as an exact name.
 */
function shellRules(command: string): string[] {
  const words = command.split(' ');
  const starts = words.slice(1, 4).map((_, at) => words.slice(0, at + 1).join(' '));
  return [`${command}:*`, ...starts].map((name) => `shell(${name})`);
}

function reader(reading: ReaderOptions): EventReader {
  return new Transcript(reading, (transcript) => ({
    event({ type, data: given, sessionId, exitCode }) {
      const data = fieldsOf(given);
      transcript.named(sessionId);
      if (type === 'result' && exitCode === 0) return transcript.answered();
      if (type === 'tool.execution_start')
        return transcript.began(data.toolCallId, textOf(data.toolName), data.arguments);
      if (type === 'tool.execution_complete') {
        const hasFailed = data.success === false || Boolean(fieldsOf(data.shellExecution).exitCode);
        return transcript.ended(data.toolCallId, hasFailed);
      }
      if (type === 'assistant.message' && data.content)
        return data.parentToolCallId ? transcript.busy(textOf(data.content)) : transcript.said(textOf(data.content));
      if (type === 'assistant.message_delta' || type === 'assistant.reasoning_delta')
        return transcript.busy('thinking');
      if (type !== 'session.error' && type !== 'model.call_failure') return undefined;
      const text = textOf(data.message ?? data.errorMessage);
      const kind = entry(KINDS, textOf(data.errorType)) ?? kindOf(amountOf(data.statusCode), text);
      return transcript.failing(kind, text);
    },
    complaint(line) {
      if (line.includes('No session, task, or name matched')) transcript.failing('unknown-session', line);
      if (line.includes('No authentication information')) transcript.failing('signed-out', line);
    },
    end() {
      const models = Object.values(fieldsOf(jsonIn(reading.written(USAGE))?.modelMetrics));
      const total = models.reduce(
        (sum: number, one) => sum + sumOf(fieldsOf(one).usage, 'inputTokens', 'outputTokens'),
        0,
      );
      return { tokens: since(reading.before?.tokens, total || undefined) };
    },
  }));
}

export const copilotDriver: Driver = {
  unfit: [
    ...['--resume', '-r', '--continue', '--session-id', '--connect', '--usage-output-file'],
    ...['--prompt', '-p', '--interactive', '-i', '--acp', '--server', '--worktree', '-C', '--plan'],
  ],
  fault(launch) {
    const { root, mainRoot, settings } = launch;
    const all = [
      ...['config.json', 'settings.json'].map((name) => homeSettings(launch, name)),
      ...['settings.json', 'settings.local.json'].map((name) => settings(join(root, '.github', 'copilot', name))),
    ];
    if (all.findLast((one) => 'disableAllHooks' in one)?.disableAllHooks)
      return hooksOff('the setting `disableAllHooks`');
    if (isTrusted(launch)) return readOnlyFault(launch.args, 'plan', '--mode');
    return {
      problem: `does not trust ${mainRoot}, and would run none of our hooks`,
      help: 'start `copilot` there, and trust the folder for future sessions',
    };
  },
  start({ args: given, commands, folder, resume, freshId }) {
    const allowed = takeOption(takeOption(given, ['--output-format']).rest, ['--allow-tool'], true);
    // Copilot refuses this flag beside a conversation's id. The variables below do its work.
    const args = allowed.rest.filter((word) => word !== '--trust-folder');
    // Its tool for new files makes no folder.
    const shell = [...commands, 'mkdir'].flatMap(shellRules);
    return {
      args: [
        ...[...args, '--output-format', 'json', ...unlessGiven(args, ['--no-ask-user'])],
        ...(args.some((word) => /^--[\w-]*github-mcp/.test(word)) ? [] : unlessGiven(args, ['--disable-builtin-mcps'])),
        ...['--usage-output-file', join(folder, USAGE), resume ? `--resume=${resume}` : `--session-id=${freshId}`],
        ...['--allow-tool', [...new Set([...allowed.values, 'write', ...shell, 'comunicate'])].join(',')],
      ],
      // `fault` has found the worktree, or its project, trusted.
      env: { GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: 'true', GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP: 'true' },
      files: { [USAGE]: '' },
      session: resume ?? freshId,
    };
  },
  reader,
};
