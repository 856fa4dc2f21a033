// `status --watch`: one screen that is redrawn on a terminal, and a report after each change anywhere else.
import kleur from 'kleur';
import { chooseColour } from '../../../base/terminal.js';
import { safe } from '../../../base/text.js';
import { type Follower, follow } from '../../../person/follow.js';
import type { Overview } from '../../../person/overview.js';
import { statusText } from '../../../person/wording.js';
import { failureText } from '../../../team/wording.js';
import type { Workspace } from '../../../team/workspace.js';
import { stopSignal } from '../command.js';

/** The other screen, no cursor, and long lines cut where they would wrap; then all of that undone. */
const [ENTER, LEAVE] = ['\x1b[?1049h\x1b[?25l\x1b[?7l', '\x1b[?7h\x1b[?25h\x1b[?1049l'];
const [HOME, CLEAR_LINE, CLEAR_BELOW] = ['\x1b[H', '\x1b[2K', '\x1b[J'];

async function watchOnScreen(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { stdout } = process;
  let body = (_height: number): string => '';
  const draw = (): void => {
    const height = (stdout.rows || 24) - 1;
    const lines = body(height).split('\n').slice(0, height);
    const footer = kleur.dim('Ctrl-C ends this.');
    stdout.write(`${HOME}${[...lines, footer].map((line) => CLEAR_LINE + line).join('\n')}${CLEAR_BELOW}`);
  };
  const show = (text: typeof body): void => {
    body = text;
    draw();
  };
  stdout.write(ENTER);
  stdout.on('resize', draw);
  const follower: Follower = {
    look: (overview) => show((height) => statusText(overview, workspace, height)),
    failed: (failure) => show(() => failureText(failure, workspace.shell)),
  };
  await follow(workspace, follower, signal).finally(() => stdout.off('resize', draw).write(LEAVE));
}

/** The passing of time and an active agent's heartbeats do not count as a change. */
function gist({ now: _, agents, ...rest }: Overview): string {
  return JSON.stringify([rest, agents.map(({ lastSeen: _, ...agent }) => agent)]);
}

function watchAsLog(workspace: Workspace, asJson: boolean, signal: AbortSignal): Promise<void> {
  let last = '';
  const ifChanged = (current: string, tell: () => void): void => {
    if (current !== last) tell();
    last = current;
  };
  // What `safe` writes for a control character is JSON's own escape.
  const json = (document: unknown): string => safe(JSON.stringify(document));
  const follower: Follower = {
    look(overview) {
      const text = (): string => `${overview.now}\n${statusText(overview, workspace)}\n`;
      ifChanged(gist(overview), () => console.log(asJson ? json(overview) : text()));
    },
    failed: (failure) =>
      ifChanged(failure.message, () => {
        const { kind, message, help } = failure;
        if (asJson) console.log(json({ error: { kind, message, help } }));
        console.error(failureText(failure, workspace.shell));
      }),
  };
  return follow(workspace, follower, signal);
}

export function watchStatus(workspace: Workspace, asJson: boolean): Promise<void> {
  // This file is loaded on demand, with a copy of kleur of its own.
  chooseColour(process.env, process.stdout.isTTY && process.stderr.isTTY);
  const onScreen = process.stdout.isTTY && process.env.TERM !== 'dumb' && !asJson;
  return onScreen ? watchOnScreen(workspace, stopSignal()) : watchAsLog(workspace, asJson, stopSignal());
}
