// A section, and the lists in it.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { useBoard } from '../context.js';
import { Who } from './text.js';

const MORE_AT_ONCE = 50;

interface SectionProps {
  id: string;
  title: string;
  count?: number;
  note?: ComponentChildren;
  buttons?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ id, title, count, note, buttons, children }: SectionProps) {
  return (
    <section id={id} class="panel" aria-labelledby={`${id}-title`}>
      <header>
        <h2 id={`${id}-title`}>
          {title} {Boolean(count) && <span class="count">{count?.toLocaleString('en')}</span>}
        </h2>
        {note && <div class="quiet">{note}</div>}
        {buttons && <div class="aside">{buttons}</div>}
      </header>
      {children}
    </section>
  );
}

/** What an empty section says. With an agent chosen, the advice would mislead. */
export function Nothing({ what, children }: { what: string; children?: ComponentChildren }) {
  const { chosen } = useBoard();
  return (
    <p class="empty">
      {what}
      {chosen ? [' for ', <Who key="who" id={chosen} />, '.'] : ['. ', children]}
    </p>
  );
}

export interface Paging {
  limit: number;
  more(): void;
}

export function usePaging(first: number): Paging {
  const [limit, setLimit] = useState(first);
  return { limit, more: () => setLimit(limit + MORE_AT_ONCE) };
}

interface RowsProps<T> {
  items: T[];
  /** How many there are, when `items` holds only the first. */
  total?: number;
  paging: Paging;
  keyOf(item: T): string | number;
  kind?: string;
  /** Picks the rows that are shown however far down they are. */
  mustShow?(item: T): boolean;
  children(item: T): ComponentChildren;
}

/** The first rows of a list, and a way to the rest. The row last used stays, however many new ones push it down. */
export function Rows<T>({
  items,
  total = items.length,
  paging,
  keyOf,
  kind = 'rows',
  mustShow,
  children,
}: RowsProps<T>) {
  const [used, setUsed] = useState<T | undefined>(undefined);
  const isUsed = (item: T): boolean => used !== undefined && keyOf(item) === keyOf(used);
  const shown = items.filter((item, at) => at < paging.limit || isUsed(item) || mustShow?.(item));
  const rest = total - shown.length;
  const more = ({ currentTarget }: Event): void => {
    // The button goes with the last rows, and the keyboard must not fall back to the top of the page.
    if (rest <= MORE_AT_ONCE)
      ((currentTarget as Element).previousElementSibling as HTMLElement).focus({ preventScroll: true });
    paging.more();
  };
  return (
    <>
      <ul class={kind} tabIndex={-1}>
        {shown.map((item) => (
          <li key={keyOf(item)} onFocusIn={() => setUsed(item)} onPointerDown={() => setUsed(item)}>
            {children(item)}
          </li>
        ))}
      </ul>
      {rest > 0 && (
        <button type="button" class="more" onClick={more}>
          {rest > MORE_AT_ONCE ? `Show ${MORE_AT_ONCE} more of ${rest.toLocaleString('en')}` : `Show ${rest} more`}
        </button>
      )}
    </>
  );
}
