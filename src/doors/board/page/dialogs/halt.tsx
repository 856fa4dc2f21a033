// The two ways out of a halted review.
import type { Finding } from '../../../../records/reviews.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Badge, Facts, Who } from '../parts/text.js';

function FindingText({ finding }: { finding: Finding }) {
  const { id, severity, reviewer, rule, path, line, message } = finding;
  return (
    <span>
      <Badge tone="bad">{severity}</Badge> {path && <code>{line ? `${path}:${line}` : path}</code>} {message}{' '}
      <Facts of={[reviewer, rule, id]} />
    </span>
  );
}

export function Reset({ agentId, findings }: { agentId: string; findings: Finding[] }) {
  return (
    <Dialog title="Reset a halted review">
      <Action name="reset" input={() => ({ agentId })} submit="Reset" done={() => `${agentId} may try again.`}>
        <p>
          <Who id={agentId} /> may try again, on each of its branches, and is told. It still has to fix:
        </p>
        <ul class="rows">
          {findings.map((finding) => (
            <li key={finding.id}>
              <FindingText finding={finding} />
            </li>
          ))}
        </ul>
      </Action>
    </Dialog>
  );
}

export function Waive({ findings }: { findings: Finding[] }) {
  return (
    <Dialog title="Waive a finding">
      <Action
        name="waive"
        input={({ one }) => ({ id: one('finding'), reason: one('reason') })}
        submit="Waive"
        done={({ cleared }) =>
          `Waived. ${cleared.length > 0 ? 'The halt has ended.' : 'The other findings still stand.'}`
        }
      >
        <fieldset>
          <legend>It will no longer stop any agent, on any branch</legend>
          {findings.map((finding) => (
            <label key={finding.id} class="choice">
              <input type="radio" name="finding" value={finding.id} defaultChecked={findings.length === 1} required />
              <FindingText finding={finding} />
            </label>
          ))}
        </fieldset>
        <label>
          Why it is no fault
          <input type="text" name="reason" required data-first />
        </label>
      </Action>
    </Dialog>
  );
}
