// A form that asks the server to act, and shows why if it will not.
import type { ComponentChildren } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { Outcome } from '../../../../base/refusal.js';
import { useBoard } from '../context.js';
import { type ActionName, act, faultOf, type Input, type Result, type ServerError } from '../server.js';
import { CloseContext } from './dialog.js';
import { FaultText } from './text.js';

/** The values of a form's fields, by name. */
export interface Fields {
  one(name: string): string;
  all(name: string): string[];
}

interface Props<Name extends ActionName> {
  name: Name;
  input(fields: Fields): Input<Name>;
  /** The words on its button. */
  submit: string;
  /** What to say once it is done. */
  done(result: Extract<Result<Name>, { ok: true }>): string;
  children?: ComponentChildren;
}

const UNANSWERED: ServerError = {
  message: 'The server does not answer, so this may or may not have been done.',
  help: 'The board shows which, once it is live again.',
};

export function Action<Name extends ActionName>({ name, input, submit, done, children }: Props<Name>) {
  const { pass, tell } = useBoard();
  const close = useContext(CloseContext);
  const [state, setState] = useState<{ isBusy?: boolean; fault?: ServerError }>({});

  const onSubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (state.isBusy) return;
    const data = new FormData(event.currentTarget as HTMLFormElement);
    const fields: Fields = { one: (key) => String(data.get(key) ?? ''), all: (key) => data.getAll(key).map(String) };
    setState({ isBusy: true });
    try {
      const result = await act(pass, name, input(fields));
      const outcome = result as Outcome<{ warnings?: string[] }>;
      if (outcome.ok) {
        tell([done(result as Parameters<typeof done>[0]), ...(outcome.warnings ?? [])].join(' '));
        return close();
      }
      const causes = outcome.violations.map(
        ({ path, reason, rule }) => `${path ? `\`${path}\`: ` : ''}${reason} [${rule}]`,
      );
      setState({ fault: { message: `Refused: ${causes.join('; ')}`, help: outcome.violations[0]?.remedy } });
    } catch (error) {
      const fault = faultOf(error);
      setState({ fault: fault.status ? { ...fault, message: `Not done: ${fault.message}` } : UNANSWERED });
    }
  };

  return (
    <form onSubmit={onSubmit}>
      {children}
      <FaultText fault={state.fault} />
      <button type="submit" class="main" aria-disabled={state.isBusy}>
        {submit}
      </button>
    </form>
  );
}
