// What can be done about a diff. It stays at the foot of the dialog, however long the diff is.
import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { counted } from '../../../../base/text.js';
import { Action } from './action.js';
import { Draft } from './draft.js';
import { Who } from './text.js';

export type Choice = 'Send back' | 'Retry' | 'Revert';

/** Draws a form, with these buttons beside its own. */
export type Form = (beside: ComponentChildren) => VNode;

interface Props {
  /** Shown until one of the others is chosen. */
  approve?: Form | false;
  others: Partial<Record<Choice, Form | false>>;
  first?: Choice;
}

export function Choices({ approve, others, first }: Props) {
  const [chosen, choose] = useState(first);
  const element = useRef<HTMLDivElement>(null);
  const wasUsed = useRef(false);
  const pick = (choice?: Choice) => () => {
    wasUsed.current = true;
    choose(choice);
  };
  // The button that was pressed has left the page.
  useLayoutEffect(() => {
    if (wasUsed.current) element.current?.querySelector<HTMLElement>('textarea, [type=button]')?.focus();
  }, [chosen]);
  const buttons = (Object.keys(others) as Choice[])
    .filter((name) => others[name])
    .map((name) => (
      <button key={name} type="button" onClick={pick(name)}>
        {name}…
      </button>
    ));
  const form = chosen && others[chosen];
  if (!approve && buttons.length === 0) return null;
  const cancel = (
    <button type="button" onClick={pick()}>
      Cancel
    </button>
  );
  return (
    <div class="choices" ref={element}>
      <div key={form && chosen}>
        {form ? form(cancel) : approve ? approve(buttons) : <div class="aside">{buttons}</div>}
      </div>
    </div>
  );
}

/** `range` names the commits whose diff is shown, so nothing that was made since is approved. */
export function approve(range: string, subject: string, isHeld = false): Form {
  return (beside) => (
    <Action
      name="approve"
      subject={subject}
      input={() => ({ range })}
      submit="Approve"
      beside={beside}
      done={({ approved, waits }) => {
        if (waits) return `Approved, but it cannot land yet: ${waits}.`;
        return isHeld ? 'Approved: it may land.' : `Approved ${counted(approved.length, 'commit')}.`;
      }}
    />
  );
}

/** `id` is a task's or an approval's. */
export function sendBack({ id, subject, agentId }: { id: string; subject: string; agentId?: string }): Form {
  return (beside) => (
    <Action
      name="sendBack"
      subject={subject}
      input={({ one }) => ({ id, note: one('note') })}
      submit="Send back"
      beside={beside}
      done={({ task, branch }) => `Sent ${task?.id ?? branch} back.`}
    >
      <p>This work will not land as it is.{agentId && [' ', <Who key="who" id={agentId} />, ' gets your note.']}</p>
      <Draft label="What has to change" name="note" about={`return ${id}`} rows={2} />
    </Action>
  );
}
