// Commits that went around the guard, or that an agent asks for: what they change, and then yes or no.
import { subjectOf } from '../../../../person/board/subject-rules.js';
import type { Need } from '../../../../person/needs-rules.js';
import { useLookup } from '../context.js';
import { approve, type Choice, Choices, sendBack } from '../parts/choices.js';
import { Dialog } from '../parts/dialog.js';
import { Diff } from '../parts/diff.js';
import { Rows, usePaging } from '../parts/section.js';
import { FaultText } from '../parts/text.js';
import { WithRequest } from './thread.js';

interface Props {
  need: Need;
  first?: Choice;
}

function Commits({ need, first }: Props) {
  const { id, kind, range = '', agentId } = need;
  const subject = subjectOf.need(need);
  const paging = usePaging(20);
  const { found, fault } = useLookup('commits', { id, limit: paging.limit });
  const isWhole = found !== undefined && found.items.length === found.total;
  return (
    <>
      <p>
        {kind === 'request'
          ? 'By approving this commit you vouch for what it changes. To say no, reply to the request.'
          : 'These did not pass through the guard. By approving them you vouch for what they change.'}
      </p>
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
        others={{ 'Send back': kind === 'approval' && sendBack({ id, subject, agentId }) }}
        first={first}
      />
    </>
  );
}

export function Approval(props: Props) {
  const commits = <Commits {...props} />;
  return (
    <Dialog title="Commits to approve" isWide>
      {props.need.kind === 'request' ? <WithRequest request={props.need}>{commits}</WithRequest> : commits}
    </Dialog>
  );
}
