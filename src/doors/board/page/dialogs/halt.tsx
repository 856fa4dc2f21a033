// The two ways out of a halted review.
import type { Finding } from '../../../../records/reviews.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Draft } from '../parts/draft.js';
import { Badge, Facts, Prose, Who } from '../parts/text.js';

function FindingText({ finding }: { finding: Finding }) {
  const { id, severity, reviewer, rule, path, line, message } = finding;
  return (
    <span>
      <Badge tone="bad">{severity}</Badge> {path && <code>{line ? `${path}:${line}` : path}</code>}{' '}
      <Prose text={message} /> <Facts of={[reviewer, rule, id]} />
    </span>
  );
}

interface HaltProps {
  subject: string;
  findings: Finding[];
}

export function Reset({ agentId, subject, findings }: HaltProps & { agentId: string }) {
  return (
    <Dialog title="Reset a halted review">
      <Action
        name="reset"
        subject={subject}
        input={() => ({ agentId })}
        submit="Reset"
        done={() => `${agentId} may try again.`}
      >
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

export function Waive({ subject, findings }: HaltProps) {
  return (
    <Dialog title="Waive findings">
      <Action
        name="waive"
        subject={subject}
        input={({ one, all }) => {
          const [first, ...more] = all('finding');
          return first ? { ids: [first, ...more], reason: one('reason') } : 'Tick at least one finding.';
        }}
        submit="Waive"
        done={({ cleared }) =>
          `Waived. ${cleared.length > 0 ? 'The halt has ended.' : 'The other findings still stand.'}`
        }
      >
        <fieldset>
          <legend>Those that you tick will no longer stop any agent, on any branch</legend>
          {findings.map((finding) => (
            <label key={finding.id} class="choice">
              <input type="checkbox" name="finding" value={finding.id} defaultChecked={findings.length === 1} />
              <FindingText finding={finding} />
            </label>
          ))}
        </fieldset>
        <Draft label="Why it is no fault" name="reason" about={subject} rows={2} />
      </Action>
    </Dialog>
  );
}
