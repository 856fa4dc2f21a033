// Names, times and sentences.
import type { ComponentChildren } from 'preact';
import { duration, MINUTE } from '../../../../base/text.js';
import type { PullRequestState } from '../../../../person/board/card-rules.js';
import { useClock } from '../clock.js';
import { useBoard } from '../context.js';
import type { ServerError } from '../server.js';

const HUES = [255, 55, 155, 320, 200, 100, 290, 5, 130, 228];
const ENDING = 5 * MINUTE;
const NAMES: Record<string, string> = {
  '*': 'everyone',
  '(person)': 'you',
  person: 'you',
  '(comunicate)': 'comunicate',
};

/** CSS variables for an agent's colour. Anyone else is grey. A name always goes with it. */
export function useColour(id: string | undefined): { '--hue': number; '--vivid': number } {
  const index = useBoard().view.agents.findIndex((agent) => agent.id === id);
  if (index < 0) return { '--hue': 260, '--vivid': 0.08 };
  return { '--hue': (HUES[index % HUES.length] ?? 0) + 12 * Math.floor(index / HUES.length), '--vivid': 1 };
}

export function Who({ id }: { id: string }) {
  const isAgent = useBoard().view.agents.some((agent) => agent.id === id);
  return (
    <span class="who" style={useColour(id)}>
      {!isAgent && Object.hasOwn(NAMES, id) ? NAMES[id] : id}
    </span>
  );
}

function localTime(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function Ago({ time }: { time: string }) {
  const then = Date.parse(time);
  const { text } = useClock((now) => (now - then < MINUTE ? 'just now' : `${duration(now - then)} ago`));
  return (
    <time dateTime={time} title={localTime(time)}>
      {text}
    </time>
  );
}

export function TimeLeft({ until }: { until: string }) {
  const end = Date.parse(until);
  const { text, now } = useClock((now) => (end > now ? `${duration(end - now)} left` : 'ended'));
  return (
    <time class={end - now < ENDING ? 'ending' : undefined} dateTime={until} title={`until ${localTime(until)}`}>
      {text}
    </time>
  );
}

/** A notice that an earlier version stored may hold a time as machines write it. */
function withLocalTimes(text: string): string {
  return text.replace(/\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\b/g, localTime);
}

/** A sentence of the program's own, which puts names and commands in backticks. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</>;
}

/** What somebody wrote is shown to the letter, and the program's own messages as its other sentences are. */
export function Words({ senderId, text }: { senderId: string; text: string }) {
  return senderId === '(comunicate)' ? <Prose text={withLocalTimes(text)} /> : <span>{text}</span>;
}

export function FaultText({ fault }: { fault?: ServerError }) {
  return (
    <div class="fault" role="alert">
      {[fault?.message, fault?.help].map(
        (text) =>
          text && (
            <p key={text}>
              <Prose text={text} />
            </p>
          ),
      )}
    </div>
  );
}

export function Command({ words }: { words: string }) {
  return <code class="command">{`${useBoard().view.project.program} ${words}`}</code>;
}

export function Badge({ tone, children }: { tone?: 'good' | 'warn' | 'bad'; children: ComponentChildren }) {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}

/** A stored address may come from an import, so only a web address becomes a link. */
export function PullRequest({ url, state }: PullRequestState) {
  const number = /\/pull\/(\d+)$/.exec(url)?.[1];
  return (
    <p class="pull-request">
      {/^https?:\/\//.test(url) ? (
        <a href={url} title={url} target="_blank" rel="noreferrer">
          Pull request{number && ` #${number}`}
        </a>
      ) : (
        url
      )}
      : <Prose text={state} />
    </p>
  );
}

/** The facts that hold, in one quiet line. */
export function Facts({ of }: { of: (string | false | null | undefined)[] }) {
  return <span class="quiet">{of.filter(Boolean).join(' · ')}</span>;
}
