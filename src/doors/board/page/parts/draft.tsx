// Words that the person has typed and not sent. They outlast the dialog, a reload and a new server.
import { useState } from 'preact/hooks';

const PREFIX = `comunicate draft ${location.pathname} `;

/** Without a form, forgets all drafts. */
export function forgetDrafts(form?: HTMLFormElement): void {
  const keys = form
    ? [...form.querySelectorAll<HTMLElement>('[data-draft]')].map(({ dataset }) => PREFIX + dataset.draft)
    : Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  for (const key of keys) localStorage.removeItem(key);
}

/** `about` names the draft among all others. */
export function Draft({ label, name, about, rows }: { label: string; name: string; about: string; rows: number }) {
  const key = PREFIX + about;
  const [kept] = useState(() => localStorage.getItem(key) ?? '');
  const keep = (text: string): void => (text ? localStorage.setItem(key, text) : localStorage.removeItem(key));
  return (
    <label>
      {label}
      <textarea
        name={name}
        rows={rows}
        data-draft={about}
        defaultValue={kept}
        required
        onInput={({ currentTarget }) => keep(currentTarget.value)}
      />
    </label>
  );
}
