// Words that the person has typed and not sent. They outlast the dialog, a reload and a new server.
import { useId, useState } from 'preact/hooks';

const PREFIX = `comunicate draft ${location.pathname} `;

/** Without a form, forgets all drafts. */
export function forgetDrafts(form?: HTMLFormElement): void {
  const keys = form
    ? [...form.querySelectorAll<HTMLElement>('[data-draft]')].map(({ dataset }) => PREFIX + dataset.draft)
    : Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  for (const key of keys) localStorage.removeItem(key);
}

interface Props {
  label: string;
  name: string;
  /** Names the draft among all others. */
  about: string;
  /** With none, it takes one line. */
  rows?: number;
  isOptional?: boolean;
}

export function Draft({ label, name, about, rows, isOptional }: Props) {
  const key = PREFIX + about;
  const [kept] = useState(() => localStorage.getItem(key) ?? '');
  const keep = ({ currentTarget }: Event): void => {
    const { value } = currentTarget as HTMLInputElement;
    if (value) localStorage.setItem(key, value);
    else localStorage.removeItem(key);
  };
  const id = useId();
  const field = { id, name, 'data-draft': about, defaultValue: kept, required: !isOptional, onInput: keep };
  return (
    <label for={id}>
      <span>
        {label} {isOptional && <span class="quiet">(optional)</span>}
      </span>
      {rows ? <textarea rows={rows} {...field} /> : <input type="text" {...field} />}
    </label>
  );
}
