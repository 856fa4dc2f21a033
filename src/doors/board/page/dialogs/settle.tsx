// A dialog for each way of settling something. Each says what will happen before it does.
import { counted } from '../../../../base/text.js';
import type { WorkCard } from '../../../../person/board/card-rules.js';
import { subjectOf } from '../../../../person/board/subject-rules.js';
import type { Need } from '../../../../person/needs-rules.js';
import type { Claim } from '../../../../records/claims.js';
import { useBoard } from '../context.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Prose, Who } from '../parts/text.js';
import { WithRequest } from './thread.js';

interface AllowProps {
  agentId: string;
  paths: string[];
  request?: Need;
}

/** A request's paths are all that it names, wanted or not, so of several none is ticked. */
function AllowForm({ agentId, paths, request }: AllowProps) {
  const { usual, most } = useBoard().view.project.allowMinutes;
  return (
    <Action
      name="allow"
      subject={request && subjectOf.need(request)}
      input={({ one, all }) =>
        all('path').length > 0
          ? { agentId, paths: all('path'), minutes: Number(one('minutes')), requestId: request?.id }
          : 'Tick at least one path.'
      }
      submit="Allow"
      done={({ allowances }) => `${agentId} may change ${allowances.map(({ path }) => path).join(', ')}.`}
    >
      <fieldset>
        <legend>
          <Who id={agentId} /> alone may change
        </legend>
        {paths.map((path) => (
          <label key={path} class="choice">
            <input type="checkbox" name="path" value={path} defaultChecked={paths.length === 1} /> <code>{path}</code>
          </label>
        ))}
      </fieldset>
      <label>
        For how many minutes
        <input type="number" name="minutes" min={0} max={most} step="any" defaultValue={usual} required />
      </label>
    </Action>
  );
}

export function Allow(props: AllowProps) {
  const form = <AllowForm {...props} />;
  return (
    <Dialog title="Allow a protected path">
      {props.request ? <WithRequest request={props.request}>{form}</WithRequest> : form}
    </Dialog>
  );
}

export function Revoke({ agentId, path }: { agentId: string; path: string }) {
  return (
    <Dialog title="End an allowance">
      <Action
        name="revoke"
        input={() => ({ agentId, paths: path })}
        submit="End it"
        done={() => `${agentId} may no longer change ${path}.`}
      >
        <p>
          <Who id={agentId} /> will no longer be able to change <code>{path}</code>, and is told.
        </p>
      </Action>
    </Dialog>
  );
}

/** One claim, or all those of the dead agent that an item is about. */
export function Release({ agentId, of }: { agentId: string; of: Claim | Need }) {
  const isClaim = 'sequence' in of;
  return (
    <Dialog title={isClaim ? 'Release a claim' : 'Release all claims'}>
      <Action
        name="release"
        subject={isClaim ? subjectOf.claim(of) : subjectOf.need(of)}
        input={() => ({ agentId, paths: isClaim ? [of.path] : [] })}
        submit="Release"
        done={({ claims }) => `Released ${counted(claims.length, 'claim')} of ${agentId}.`}
      >
        {!isClaim && (
          <p>
            <Prose text={of.text} />.
          </p>
        )}
        <p>
          <Who id={agentId} /> loses {isClaim ? <code>{of.path}</code> : 'all its claims'}, and is told. Its files stay
          as they are, but it may need the claim again to commit them.
        </p>
      </Action>
    </Dialog>
  );
}

export function Withdraw({ handoff: { id, name } }: { handoff: NonNullable<WorkCard['handoff']> }) {
  const warning = useBoard().view.work.find(({ handoff }) => handoff?.id === id)?.handoff?.warning;
  return (
    <Dialog title="Withdraw a handoff">
      <Action
        name="withdraw"
        subject={subjectOf.handoff({ id })}
        input={() => ({ branch: name })}
        submit="Withdraw"
        done={() => `Withdrew ${name}.`}
      >
        <p>
          <code>{name}</code> leaves the queue, and its author is told. The branch stays as it is, and can be handed off
          again.
        </p>
        {warning && (
          <p class="warn">
            <Prose text={warning} />.
          </p>
        )}
      </Action>
    </Dialog>
  );
}

export function Dismiss({ need }: { need: Need }) {
  const { id, isAnswered } = need;
  return (
    <Dialog title="Dismiss">
      <WithRequest request={need}>
        <Action
          name="dismiss"
          subject={subjectOf.need(need)}
          input={() => ({ id })}
          submit="Dismiss"
          done={() => 'Dismissed.'}
        >
          <p>
            It leaves the list {isAnswered ? 'with nothing more allowed' : 'without an answer'}, and the agent is not
            told.
          </p>
        </Action>
      </WithRequest>
    </Dialog>
  );
}
