// What stays in view however far the page is scrolled: whether it is live, and whether the person is needed.
import { useEffect } from 'preact/hooks';
import type { BoardView } from '../../../../person/board/view.js';
import type { BoardState } from '../context.js';
import { Search } from '../dialogs/search.js';
import type { Place } from '../navigation.js';
import { Ago, Prose } from '../parts/text.js';
import type { ServerError } from '../server.js';
import { nameOfNeed } from './needs.js';

function placesOf({ needsYou, work, totals }: BoardView): [Place, string, number][] {
  return [
    ['needs', 'Needs you', needsYou.length],
    ['work', 'Work', work.filter(({ stage }) => stage !== 'landed').length],
    ['claims', 'Claims', totals.claims],
    ['messages', 'Messages', totals.conversation],
    ['refusals', 'Refusals', totals.openRefusals],
  ];
}

function needsLine({ needsYou }: BoardView): string {
  const newest = needsYou.toSorted((a, b) => Date.parse(a.since) - Date.parse(b.since)).at(-1);
  if (!newest) return '';
  const what = `${nameOfNeed(newest).toLowerCase()}${newest.agentId ? `, ${newest.agentId}` : ''}`;
  return needsYou.length === 1 ? `1 needs you: ${what}` : `${needsYou.length} need you. Newest: ${what}`;
}

interface Props {
  board?: BoardState;
  fault?: ServerError;
  place: Place;
  onPlace(place: Place): void;
  onSignOut(): void;
}

export function TopBar({ board, fault, place, onPlace, onSignOut }: Props) {
  const view = board?.view;
  const waiting = view?.needsYou.length;
  const marks = fault ? '(out of date) ' : waiting ? `(${waiting}) ` : '';
  const title = `${marks}${view ? `${view.project.name} · ` : ''}comunicate`;
  useEffect(() => {
    document.title = title;
  }, [title]);

  const go = (id: Place) => (event: Event) => {
    event.preventDefault();
    onPlace(id);
    // On a narrow screen the place is hidden until the page has been drawn again.
    requestAnimationFrame(() => {
      document.getElementById(id)?.focus({ preventScroll: true });
      document.getElementById(id)?.scrollIntoView();
    });
  };
  return (
    <header class="top">
      <div class="bar">
        <img src="board/icon.svg" alt="" width={22} height={22} />
        <h1>{view?.project.name ?? 'comunicate'}</h1>
        {view && (
          <nav aria-label="Sections">
            {placesOf(view).map(([id, name, count]) => (
              <a key={id} href={`#${id}`} data-current={id === place} onClick={go(id)}>
                {name} <span class="count">{count.toLocaleString('en')}</span>
              </a>
            ))}
          </nav>
        )}
        <span id="connection" role="status" class={fault ? 'bad' : view && 'good'}>
          {fault ? 'Out of date' : view ? 'Live' : 'Connecting…'}
        </span>
        {board && (
          <button type="button" aria-haspopup="dialog" aria-keyshortcuts="/" onClick={() => board.open(<Search />)}>
            Search
          </button>
        )}
        <button type="button" onClick={onSignOut}>
          Sign out
        </button>
      </div>
      {fault && (
        <p id="stale" class="strip">
          {view && ['Last read ', <Ago key="ago" time={view.now} />, '. ']}Trying again: <Prose text={fault.message} />
        </p>
      )}
      <div role="status">
        {view && Boolean(waiting) && (
          <button type="button" id="calling" class="strip" onClick={go('needs')}>
            {needsLine(view)}
          </button>
        )}
      </div>
      {board?.chosen && (
        <button type="button" id="chosen" class="strip" onClick={() => board.choose(undefined)}>
          Showing {board.chosen} only. Show everyone
        </button>
      )}
    </header>
  );
}
