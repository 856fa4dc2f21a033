// Signing in and out. All tabs of a browser share one pass.
import { useEffect, useState } from 'preact/hooks';
import type { PassEnd } from '../passes.js';
import { forgetDrafts } from './parts/draft.js';
import { faultOf, getPass, returnPass, type ServerError } from './server.js';

// Not a cookie: those go to every port of a host, and so to any development server that an agent starts.
const PASS_KEY = `comunicate pass ${location.pathname}`;
/** A pass stays here from signing out until the server has ended it. */
const UNENDED_KEY = `comunicate pass to end ${location.pathname}`;
const RETRY_MS = 3000;

const ENDS: Record<PassEnd, string> = {
  'signed-out': 'You signed out in another tab.',
  'new-admin-token': 'You were signed out, because the admin token changed.',
  'too-many': 'You were signed out, because too many other browsers have signed in since.',
  unknown: 'You were signed out, because the server started again.',
};
const NOT_ENDED: ServerError = {
  message: 'Signed out here, but the pass was not ended: the server does not answer.',
  help: 'This page keeps trying. Stopping the server, or `comunicate rotate-token --admin`, ends every pass.',
};

export interface Session {
  pass?: string;
  /** A link's code is being traded for a pass. */
  isOpening?: boolean;
  /** Why there is no pass. */
  fault?: ServerError;
  signIn(secret: string, wrong: string): Promise<void>;
  signOut(): void;
  /** The server no longer takes this pass. */
  lose(pass: string, end?: PassEnd): void;
}

const storedPass = (): string | undefined => localStorage.getItem(PASS_KEY) ?? undefined;
const linkCode = (): string | null => new URLSearchParams(location.hash.slice(1)).get('code');

/** Whether the server is rid of the pass that was signed out. */
async function endPass(): Promise<boolean> {
  const pass = localStorage.getItem(UNENDED_KEY);
  const fault = pass && (await returnPass(pass).catch(faultOf));
  if (fault && fault.status !== 401) return false;
  if (localStorage.getItem(UNENDED_KEY) === pass) localStorage.removeItem(UNENDED_KEY);
  return true;
}

export function useSession(): Session {
  const [state, setState] = useState<Pick<Session, 'pass' | 'isOpening' | 'fault'>>(() =>
    linkCode() ? { isOpening: true } : { pass: storedPass() },
  );

  const keepEnding = async (): Promise<void> => {
    while (!(await endPass())) {
      setState((now) => (now.pass || now.fault ? now : { fault: NOT_ENDED }));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    setState((now) => (now.fault === NOT_ENDED ? { fault: { message: 'The pass has been ended now.' } } : now));
  };

  const signIn: Session['signIn'] = async (secret, wrong) => {
    try {
      const pass = await getPass(secret);
      localStorage.setItem(PASS_KEY, pass);
      setState({ pass });
    } catch (error) {
      const { status, message, help } = faultOf(error);
      const fault =
        status === 401
          ? { message: wrong }
          : {
              message: `Not opened: ${message}.`,
              help: help ?? (status === 503 ? 'Run `comunicate doctor`.' : undefined),
            };
      setState({ pass: storedPass(), fault });
    }
  };

  useEffect(() => {
    const openLink = (): void => {
      const code = linkCode();
      if (!code) return;
      history.replaceState(null, '', location.pathname);
      void signIn(code, 'That link has been used already, or is too old.');
    };
    // A new link, pasted into a tab that is open already, changes only the fragment.
    addEventListener('hashchange', openLink);
    addEventListener('storage', ({ key, newValue }) => {
      if (key === PASS_KEY && newValue) setState({ pass: newValue });
      if (key === UNENDED_KEY && newValue)
        setState((now) => (now.pass === newValue ? { fault: { message: ENDS['signed-out'] } } : now));
    });
    openLink();
    void keepEnding();
  }, []);

  return {
    ...state,
    signIn,
    signOut() {
      if (state.pass) localStorage.setItem(UNENDED_KEY, state.pass);
      localStorage.removeItem(PASS_KEY);
      forgetDrafts();
      setState({});
      void keepEnding();
    },
    lose(pass, end = 'unknown') {
      if (storedPass() === pass) localStorage.removeItem(PASS_KEY);
      setState((now) => (now.pass === pass ? { fault: { message: ENDS[end] } } : now));
    },
  };
}
