// A form that asks the server to act, and shows why if it will not.
import type { ComponentChildren } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Outcome } from '../../../../base/refusal.js';
import { SUBJECT_CHANGED, subjectOf } from '../../../../person/board/subject-rules.js';
import { useBoard } from '../context.js';
import { type ActionName, act, faultOf, type Input, type Result, type ServerError } from '../server.js';
import { CloseContext } from './dialog.js';
import { forgetDrafts } from './draft.js';
import { FaultText } from './text.js';

/** The values of a form's fields, by name. */
export interface Fields {
  one(name: string): string;
  all(name: string): string[];
}

interface Props<Name extends ActionName> {
  name: Name;
  /** Gives a sentence instead, if the form is not complete. */
  input(fields: Fields): Input<Name> | string;
  /** From `subjectOf`: what the dialog was opened about. Once that has changed, the form does not act. */
  subject?: string;
  /** The words on its button. */
  submit: string;
  /** What to say once it is done. */
  done(result: Extract<Result<Name>, { ok: true }>): string;
  /** Other buttons, beside its own. */
  beside?: ComponentChildren;
  children?: ComponentChildren;
}

const UNANSWERED: ServerError = {
  message: 'The server does not answer, so this may or may not have been done.',
  help: 'The board shows which, once it is live again.',
};

const CHANGED: ServerError = { message: `Nothing to do here: ${SUBJECT_CHANGED}.` };

export function Action<Name extends ActionName>({ name, input, subject, submit, done, beside, children }: Props<Name>) {
  const { pass, view, tell } = useBoard();
  const close = useContext(CloseContext);
  const [state, setState] = useState<{ isBusy?: boolean; fault?: ServerError }>({});
  // The server checks every subject. The page has all of Needs you, so for an item it can say so at once.
  const isGone = !state.isBusy && subject?.startsWith('need ') && !view.needsYou.map(subjectOf.need).includes(subject);

  const onSubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (state.isBusy || isGone) return;
    const form = event.currentTarget as HTMLFormElement;
    const data = new FormData(form);
    const fields: Fields = { one: (key) => String(data.get(key) ?? ''), all: (key) => data.getAll(key).map(String) };
    const given = input(fields);
    if (typeof given === 'string') return setState({ fault: { message: given } });
    setState({ isBusy: true });
    try {
      const result = await act(pass, name, Object.assign({ subject }, given));
      const outcome = result as Outcome<{ warnings?: string[] }>;
      if (outcome.ok) {
        forgetDrafts(form);
        tell([done(result as Parameters<typeof done>[0]), outcome.warnings?.join('; ')].filter(Boolean).join(' '));
        return close();
      }
      const causes = outcome.violations.map(
        ({ path, reason, rule }) => `${path ? `\`${path}\`: ` : ''}${reason} [${rule}]`,
      );
      setState({ fault: { message: `Refused: ${causes.join('; ')}` } });
    } catch (error) {
      const fault = faultOf(error);
      setState({ fault: fault.status ? { ...fault, message: `Not done: ${fault.message}` } : UNANSWERED });
    }
  };

  return (
    <form onSubmit={onSubmit} onInput={() => state.fault && !state.fault.help && setState({})}>
      {children}
      <FaultText fault={isGone ? CHANGED : state.fault} />
      {!isGone && (
        <div class="aside">
          <button type="submit" class="main" aria-disabled={state.isBusy}>
            {submit}
          </button>
          {beside}
        </div>
      )}
    </form>
  );
}
