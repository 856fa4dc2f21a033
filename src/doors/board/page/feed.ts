// Keeps the page connected to the server's feed, and retries when the connection ends.
import { useEffect, useState } from 'preact/hooks';
import type { BoardView } from '../../../person/board/view.js';
import { setClock } from './clock.js';
import { faultOf, readFeed, type ServerError, type Update } from './server.js';
import type { Session } from './session.js';

const RETRY_MS = 2000;

interface Feed {
  /** The last view that arrived. */
  view?: BoardView;
  /** Why the view is out of date. */
  fault?: ServerError;
}

export function useFeed(pass: string, lose: Session['lose']): Feed {
  const [feed, setFeed] = useState<Feed>({});
  useEffect(() => {
    const connection = new AbortController();
    const { signal } = connection;
    let known: Update = {};
    const receive = (update: Update): void => {
      known = { ...known, ...update };
      if (update.now && !known.failure) setClock(update.now);
      const fault = known.failure ? { ...known.failure, status: 503 } : undefined;
      setFeed({ view: known.now ? (known as BoardView) : undefined, fault });
    };
    const stayConnected = async (): Promise<void> => {
      while (!signal.aborted) {
        const fault = await readFeed(pass, receive, signal).catch(faultOf);
        if (signal.aborted) return;
        if (fault?.status === 401) return lose(pass, fault.ended);
        setFeed(({ view }) => ({ view, fault: fault ?? { message: 'the server closed the connection' } }));
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    };
    void stayConnected();
    return () => connection.abort();
  }, [pass]);
  return feed;
}
