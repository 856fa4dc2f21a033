import { useEffect, useRef } from 'preact/hooks';
import { FaultText } from '../parts/text.js';
import type { Session } from '../session.js';

export function SignIn({ session }: { session: Session }) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = 'comunicate';
    field.current?.focus();
  }, []);
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    void session.signIn(field.current?.value.trim() ?? '', 'That is not the admin token.');
    field.current?.form?.reset();
  };
  return (
    <main>
      <form id="sign-in" class="panel" onSubmit={onSubmit}>
        <h1>Open the board</h1>
        <p>
          Use the link that <code>comunicate serve</code> printed, or the admin token from <code>comunicate init</code>.
        </p>
        <input type="text" autocomplete="username" defaultValue="admin" hidden />
        <label>
          Admin token
          <input ref={field} id="token" type="password" autocomplete="current-password" required />
        </label>
        <FaultText fault={session.fault} />
        <button type="submit" class="main">
          Open
        </button>
        <p class="quiet">
          Lost it? <code>comunicate rotate-token --admin</code> makes a new one.
        </p>
      </form>
    </main>
  );
}
