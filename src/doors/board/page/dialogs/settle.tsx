// A dialog for each way of settling something. Each says what will happen before it does.
import { counted } from '../../../../base/text.js';
import { useBoard, useLookup } from '../context.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Rows, usePaging } from '../parts/section.js';
import { FaultText, Prose, Who } from '../parts/text.js';

export function Allow({ agentId, paths }: { agentId: string; paths: string[] }) {
  const { usual, most } = useBoard().view.project.allowMinutes;
  return (
    <Dialog title="Allow a protected path">
      <Action
        name="allow"
        input={({ one, all }) => ({ agentId, paths: all('path'), minutes: Number(one('minutes')) })}
        submit="Allow"
        done={({ allowances }) => `${agentId} may change ${allowances.map(({ path }) => path).join(', ')}.`}
      >
        <fieldset>
          <legend>
            <Who id={agentId} /> alone may change
          </legend>
          {paths.map((path) => (
            <label key={path} class="choice">
              <input type="checkbox" name="path" value={path} defaultChecked /> <code>{path}</code>
            </label>
          ))}
        </fieldset>
        <label>
          For how many minutes
          <input type="number" name="minutes" min={0} max={most} step="any" defaultValue={usual} required />
        </label>
      </Action>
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

export function ApproveHeld({ range, text, command }: { range: string; text: string; command: string }) {
  return (
    <Dialog title="Approve held work">
      <Action name="approve" input={() => ({ range })} submit="Approve" done={() => 'Approved: it may land.'}>
        <p>
          <Prose text={text} />
        </p>
        <code class="command">{command}</code>
      </Action>
    </Dialog>
  );
}

export function Approve({ range }: { range: string }) {
  const paging = usePaging(20);
  const { found, fault } = useLookup('commits', { range, limit: paging.limit });
  return (
    <Dialog title="Approve commits">
      <p>These did not pass through the guard. By approving them you vouch for what they change.</p>
      <FaultText fault={fault} />
      {found && (
        <Action
          name="approve"
          input={() => ({ range })}
          submit="Approve"
          done={({ approved }) => `Approved ${counted(approved.length, 'commit')}.`}
        >
          <Rows {...found} paging={paging} keyOf={({ id }) => id}>
            {({ id, subject, paths }) => (
              <>
                <code class="quiet">{id.slice(0, 12)}</code> {subject}
                <code class="content">{paths.join('\n')}</code>
              </>
            )}
          </Rows>
        </Action>
      )}
    </Dialog>
  );
}

/** With no paths, all of the agent's claims. */
export function Release({ agentId, paths }: { agentId: string; paths: string[] }) {
  const held = useBoard().view.agents.find(({ id }) => id === agentId)?.claims;
  return (
    <Dialog title={paths.length > 0 ? 'Release a claim' : 'Release all claims'}>
      <Action
        name="release"
        input={() => ({ agentId, paths })}
        submit="Release"
        done={({ claims }) => `Released ${counted(claims.length, 'claim')} of ${agentId}.`}
      >
        <p>
          <Who id={agentId} /> loses{' '}
          {paths.length > 0 ? <code>{paths.join(', ')}</code> : held ? `its ${counted(held, 'claim')}` : 'its claims'},
          and is told. Its files stay as they are, but it may need the claim again to commit them.
        </p>
      </Action>
    </Dialog>
  );
}

export function Withdraw({ handoff }: { handoff: string }) {
  return (
    <Dialog title="Withdraw a handoff">
      <Action name="withdraw" input={() => ({ branch: handoff })} submit="Withdraw" done={() => `Withdrew ${handoff}.`}>
        <p>
          <code>{handoff}</code> leaves the queue, and its author is told. The branch stays as it is, and can be handed
          off again.
        </p>
      </Action>
    </Dialog>
  );
}

export function Dismiss({ id }: { id: string }) {
  return (
    <Dialog title="Dismiss">
      <Action name="dismiss" input={() => ({ id })} submit="Dismiss" done={() => 'Dismissed.'}>
        <p>It leaves the list without an answer, and the agent is not told.</p>
      </Action>
    </Dialog>
  );
}
