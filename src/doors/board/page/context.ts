// What every part of the board can reach.
import { createContext, type VNode } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { BoardView } from '../../../person/board/view.js';
import { faultOf, type Input, type LookupName, look, type Result, type ServerError } from './server.js';

export interface BoardState {
  pass: string;
  view: BoardView;
  /** Why the view is out of date. */
  fault?: ServerError;
  /** The agent whose work alone is shown. */
  chosen?: string;
  choose(agentId: string | undefined): void;
  /** Shows a dialog, over any that is open. */
  open(dialog: VNode): void;
  /** Says what an action did. */
  tell(text: string): void;
}

export const BoardContext = createContext(undefined as unknown as BoardState);

export function useBoard(): BoardState {
  return useContext(BoardContext);
}

/** Returns a test of whether something that concerns these agents is to be shown. */
export function useChosen(): (...agentIds: (string | null | undefined)[]) => boolean {
  const { chosen } = useBoard();
  return (...agentIds) => !chosen || agentIds.includes(chosen);
}

/** Asks again when `input` or `revision` changes, and keeps the last answer meanwhile. With no input it asks nothing. */
export function useLookup<Name extends LookupName>(
  name: Name,
  input: Input<Name> | undefined,
  revision?: number | string,
): { found?: Result<Name>; fault?: ServerError } {
  const { pass, fault } = useBoard();
  const [state, setState] = useState<{ found?: Result<Name>; fault?: ServerError }>({});
  const [asked, setAsked] = useState(revision);
  const [isWaiting, setWaiting] = useState(false);
  // On a busy team the revision can rise faster than answers come, so it does not cut a question short.
  if (!isWaiting && asked !== revision) setAsked(revision);
  useEffect(() => {
    setWaiting(Boolean(input));
    if (!input) return setState({});
    const asking = new AbortController();
    const finish = (change: Parameters<typeof setState>[0]): void => {
      if (asking.signal.aborted) return;
      setState(change);
      setWaiting(false);
    };
    look(pass, name, input, asking.signal).then(
      (found) => finish({ found }),
      (error) => finish(({ found }) => ({ found, fault: faultOf(error) })),
    );
    return () => asking.abort();
  }, [name, JSON.stringify(input), asked, Boolean(fault)]);
  return input ? state : {};
}
