// The place that is shown and the dialogs over it. Each is a step in the browser's history, so Back undoes the last.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';

export type Place = 'needs' | 'work' | 'claims' | 'messages' | 'refusals';

interface Step {
  place: Place;
  /** How many dialogs are open. */
  depth: number;
}

const currentStep = (): Step => history.state ?? { place: 'needs', depth: 0 };

/** Kept outside the board, so that its dialogs are still open after signing in again. */
let shown = { place: currentStep().place, dialogs: [] as VNode[] };
/** Set while the board is on the page. */
let redraw: (() => void) | undefined;
let isGoingBack = false;

/** Makes the history agree with what is shown. Going back takes a moment, and nothing may be added meanwhile. */
function record(): void {
  if (isGoingBack) return;
  const { place, dialogs } = shown;
  const { depth, place: recorded } = currentStep();
  if (depth > dialogs.length) {
    isGoingBack = true;
    history.go(dialogs.length - depth);
    return;
  }
  if (recorded !== place) history.pushState({ place, depth }, '');
  for (let next = depth + 1; next <= dialogs.length; next++) history.pushState({ place, depth: next }, '');
}

function show(change: Partial<typeof shown>): void {
  shown = { ...shown, ...change };
  redraw?.();
  record();
}

addEventListener('popstate', () => {
  const { place, depth } = currentStep();
  const wasOurs = isGoingBack;
  isGoingBack = false;
  if (redraw) show(wasOurs ? {} : { place, dialogs: shown.dialogs.slice(0, depth) });
});

export const goTo = (place: Place): void => show({ place });
export const openDialog = (dialog: VNode): void => show({ dialogs: [...shown.dialogs, dialog] });
export const closeDialog = (dialog: VNode): void => show({ dialogs: shown.dialogs.filter((one) => one !== dialog) });

export function useNavigation(): typeof shown {
  const [, setShown] = useState(shown);
  useEffect(() => {
    const own = (): void => setShown(shown);
    redraw = own;
    // After a reload, the history still counts the dialogs that were open.
    show({});
    return () => {
      if (redraw === own) redraw = undefined;
    };
  }, []);
  return shown;
}
