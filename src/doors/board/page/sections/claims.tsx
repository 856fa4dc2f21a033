// Claims, and the protected paths that agents may change for now.
import type { Claim } from '../../../../records/claims.js';
import { useBoard, useChosen, useLookup } from '../context.js';
import { Release, Revoke } from '../dialogs/settle.js';
import { Opens } from '../parts/dialog.js';
import { Nothing, Rows, Section, usePaging } from '../parts/section.js';
import { Command, FaultText, TimeLeft, Who } from '../parts/text.js';

function ReleaseButton({ claim }: { claim: Claim }) {
  const { agentId, path } = claim;
  return (
    <Opens label={`Release ${path}`} dialog={<Release agentId={agentId} of={claim} />}>
      Release
    </Opens>
  );
}

/** Who holds `path`, which may lie under the claimed folder. */
export function Holder({ claim, path }: { claim: Claim; path: string }) {
  return (
    <div class="split">
      <p>
        Held by <Who id={claim.agentId} />
        {claim.path !== path && [' through ', <code key="path">{claim.path}</code>]},{' '}
        <TimeLeft until={claim.expiresAt} />
        {claim.reason && `: ${claim.reason}`}
      </p>
      <ReleaseButton claim={claim} />
    </div>
  );
}

export function ClaimRow({ claim }: { claim: Claim }) {
  return (
    <div class="split">
      <div>
        <code class="path">{claim.path}</code>
        <p>
          <Who id={claim.agentId} /> <TimeLeft until={claim.expiresAt} />{' '}
          {claim.reason && <span class="quiet">· {claim.reason}</span>}
        </p>
      </div>
      <ReleaseButton claim={claim} />
    </div>
  );
}

export function Claims() {
  const { view, chosen } = useBoard();
  const isShown = useChosen();
  const paging = usePaging(8);
  const sent = view.claims.filter(({ agentId }) => isShown(agentId));
  const total = view.agents.find(({ id }) => id === chosen)?.claims ?? view.totals.claims;
  const isShort = sent.length < Math.min(total, paging.limit);
  const { found, fault } = useLookup(
    'claims',
    isShort ? { agentId: chosen, limit: paging.limit } : undefined,
    view.revisions.claims,
  );
  return (
    <Section id="claim-list" title="Claims" count={total} note={total > 1 && 'The first to end comes first.'}>
      <FaultText fault={fault} />
      <Rows items={found?.items ?? sent} total={total} paging={paging} keyOf={({ sequence }) => sequence}>
        {(claim) => <ClaimRow claim={claim} />}
      </Rows>
      {total === 0 && (
        <Nothing what="No claims">
          An agent takes one to edit outside its domain: <Command words={'claim <path> --reason "<why>"'} />
        </Nothing>
      )}
    </Section>
  );
}

export function Allowances() {
  const { allowances } = useBoard().view;
  const paging = usePaging(5);
  if (allowances.length === 0) return null;
  return (
    <Section id="allowances" title="Allowed for now" count={allowances.length}>
      <Rows items={allowances} paging={paging} keyOf={({ agentId, path }) => `${agentId} ${path}`}>
        {({ agentId, path, expiresAt }) => (
          <div class="split">
            <p>
              <Who id={agentId} /> may change <code>{path}</code> <TimeLeft until={expiresAt} />
            </p>
            <Opens label={`End the allowance for ${path}`} dialog={<Revoke agentId={agentId} path={path} />}>
              End
            </Opens>
          </div>
        )}
      </Rows>
    </Section>
  );
}
