// The page of a person who is signed in.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { BoardContext, type BoardState } from './context.js';
import { Search } from './dialogs/search.js';
import { useFeed } from './feed.js';
import { closeDialog, goTo, openDialog as open, type Place, useNavigation } from './navigation.js';
import { CloseContext } from './parts/dialog.js';
import { FaultText, Prose } from './parts/text.js';
import { Agents } from './sections/agents.js';
import { Allowances, Claims } from './sections/claims.js';
import { RepositoryMap } from './sections/map.js';
import { Threads } from './sections/messages.js';
import { Needs } from './sections/needs.js';
import { Refusals } from './sections/refusals.js';
import { TopBar } from './sections/top-bar.js';
import { Stages } from './sections/work.js';
import { Conflicts, Worktrees } from './sections/worktrees.js';
import type { Session } from './session.js';

const TOLD_FOR_MS = 12_000;

const PLACES: Record<Place, (() => VNode | null)[]> = {
  needs: [Needs, Allowances, Agents],
  work: [Stages, Conflicts, Worktrees],
  claims: [Claims, RepositoryMap],
  messages: [() => <Threads kind="conversation" />, () => <Threads kind="notice" />],
  refusals: [Refusals],
};

export function Board({ pass, session }: { pass: string; session: Session }) {
  const { view, fault } = useFeed(pass, session.lose);
  // A wide screen shows every place, and a narrow one only this.
  const { place, dialogs } = useNavigation();
  const [choice, choose] = useState<string | undefined>(undefined);
  const [told, tell] = useState('');
  const chosen = view?.agents.find(({ id }) => id === choice)?.id;

  useEffect(() => {
    const timer = setTimeout(() => tell(''), TOLD_FOR_MS);
    return () => clearTimeout(timer);
  }, [told]);

  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (!view || document.querySelector('dialog[open]')) return;
      if (event.key === 'Escape') choose(undefined);
      if (event.key !== '/' || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      open(<Search />);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [Boolean(view)]);

  const board: BoardState | undefined = view && { pass, view, fault, chosen, choose, open, tell };
  return (
    <>
      <TopBar board={board} fault={fault} place={place} onPlace={goTo} onSignOut={session.signOut} />
      <main data-stale={Boolean(fault)} tabIndex={-1}>
        {fault?.status && (
          <div class="alarm" id="failure">
            <strong>The board cannot be read now. It recovers by itself once this is mended.</strong>
            <FaultText fault={fault} />
          </div>
        )}
        {board && (
          <BoardContext.Provider value={board}>
            {Object.entries(PLACES).map(([id, sections]) => (
              <div key={id} id={id} class="place" data-current={id === place} tabIndex={-1}>
                {sections.map((Section) => (
                  <Section key={Section} />
                ))}
              </div>
            ))}
            {dialogs.map((dialog) => (
              <CloseContext.Provider key={dialog} value={() => closeDialog(dialog)}>
                {dialog}
              </CloseContext.Provider>
            ))}
          </BoardContext.Provider>
        )}
        <p id="told" role="status">
          <Prose text={told} />
        </p>
      </main>
    </>
  );
}
