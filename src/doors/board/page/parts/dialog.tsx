// What is read or done in a dialog stays as it is while the lists behind it change.
import { type ComponentChildren, createContext, type VNode } from 'preact';
import { useContext, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { useBoard } from '../context.js';

export const CloseContext = createContext(() => {});

interface DialogProps {
  title: string;
  /** For diffs and logs. */
  isWide?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, isWide, children }: DialogProps) {
  const { fault } = useBoard();
  const close = useContext(CloseContext);
  const element = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const [dialog, opener] = [element.current, document.activeElement];
    const place = opener?.closest<HTMLElement>('.place');
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('[data-first]')?.focus();
    return () => {
      // Closing gives the focus back to the opener, but an action may have taken that off the page.
      dialog?.close();
      if (!opener?.isConnected) place?.focus({ preventScroll: true });
    };
  }, []);
  // A dialog that left with the whole board, as when the server started again, comes back with it.
  const onClose = (): void => {
    if (element.current?.isConnected) close();
  };
  return (
    <dialog ref={element} class={isWide ? 'wide' : undefined} aria-labelledby={id} onClose={onClose}>
      <div class="dialog-head">
        <h2 id={id}>{title}</h2>
        {fault && <strong class="bad">Out of date</strong>}
        <button type="button" onClick={close}>
          Close
        </button>
      </div>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}

interface OpensProps {
  dialog: VNode;
  /** `row` and `link` look like text. */
  look?: 'main' | 'row' | 'link';
  /** For a screen reader, where a list has many buttons with the same words. */
  label?: string;
  children: ComponentChildren;
}

export function Opens({ dialog, look, label, children }: OpensProps) {
  const { open } = useBoard();
  const element = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => {
    const button = element.current;
    // What was settled leaves the page, and the keyboard must not fall back to the top with it.
    return () => {
      if (button === document.activeElement) button?.closest<HTMLElement>('.place')?.focus({ preventScroll: true });
    };
  }, []);
  return (
    <button
      ref={element}
      type="button"
      class={look}
      aria-label={label}
      aria-haspopup="dialog"
      onClick={() => open(dialog)}
    >
      {children}
    </button>
  );
}
