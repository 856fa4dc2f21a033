// Commits that went around the guard: what they change, and then yes or no.
import { subjectOf } from '../../../../person/board/subject-rules.js';
import type { Need } from '../../../../person/needs-rules.js';
import { useLookup } from '../context.js';
import { approve, type Choice, Choices, sendBack } from '../parts/choices.js';
import { Dialog } from '../parts/dialog.js';
import { Diff } from '../parts/diff.js';
import { Rows, usePaging } from '../parts/section.js';
import { FaultText } from '../parts/text.js';

export function Approval({ need, first }: { need: Need; first?: Choice }) {
  const { id, range = '', agentId } = need;
  const subject = subjectOf.need(need);
  const paging = usePaging(20);
  const { found, fault } = useLookup('commits', { id, limit: paging.limit });
  const isWhole = found !== undefined && found.items.length === found.total;
  return (
    <Dialog title="Commits to approve" isWide>
      <p>These did not pass through the guard. By approving them you vouch for what they change.</p>
      <FaultText fault={fault} />
      {found && (
        <Rows {...found} paging={paging} keyOf={(commit) => commit.id}>
          {(commit) => (
            <>
              <h3>
                <code class="quiet">{commit.id.slice(0, 12)}</code> {commit.title}
              </h3>
              <Diff files={commit.files} />
            </>
          )}
        </Rows>
      )}
      {found && !isWhole && <p class="warn">You can approve once all {found.total} commits are shown.</p>}
      <Choices
        approve={isWhole && approve(range, subject)}
        others={{ 'Send back': sendBack({ id, subject, agentId }) }}
        first={first}
      />
    </Dialog>
  );
}
