// Where each branch stands against the base, and which would not merge.
import type { WorktreeOverview } from '../../../../branches/forecast.js';
import { worktreesByTrouble } from '../../../../person/trouble-rules.js';
import { useBoard, useChosen } from '../context.js';
import { Rows, Section, usePaging } from '../parts/section.js';
import { Badge, Facts, Prose, Who } from '../parts/text.js';

export function Conflicts() {
  const isShown = useChosen();
  const conflicts = useBoard().view.conflicts.filter(({ agents }) => isShown(...agents));
  const paging = usePaging(5);
  if (conflicts.length === 0) return null;
  return (
    <Section id="conflicts" title="Conflicts" count={conflicts.length} note="These would not merge.">
      <Rows items={conflicts} paging={paging} keyOf={({ branches, agents }) => [branches, agents].join()}>
        {({ branches, agents, paths }) => (
          <>
            {agents[0] && <Who id={agents[0]} />} <code>{branches[0]}</code> and {agents[1] && <Who id={agents[1]} />}{' '}
            <code>{branches[1]}</code>
            <code class="content warn">{paths.join(', ')}</code>
          </>
        )}
      </Rows>
    </Section>
  );
}

function WorktreeRow({ worktree }: { worktree: WorktreeOverview }) {
  const { path, agentId, branch, taskId, stage, idle, ahead, behind, dirty, operation, conflicts, unknown } = worktree;
  return (
    <div class="split">
      <div>
        <code>{branch ?? 'no branch'}</code>{' '}
        <Facts
          of={[
            taskId,
            ahead !== null && `${ahead} ahead, ${behind} behind`,
            Boolean(dirty) && `${dirty} uncommitted`,
            `in ${path.split(/[\\/]/).at(-1)}/`,
          ]}
        />
        {operation && <p class="warn">In the middle of a {operation}</p>}
        {unknown && (
          <p class="quiet">
            Unknown: <Prose text={unknown} />
          </p>
        )}
      </div>
      <div class="aside">
        {agentId && <Who id={agentId} />}
        {conflicts.length > 0 && <Badge tone="warn">conflicts</Badge>}
        {stage && <Badge>{idle ? 'idle' : stage.replace('-', ' ')}</Badge>}
      </div>
    </div>
  );
}

export function Worktrees() {
  const { view } = useBoard();
  const isShown = useChosen();
  const worktrees = worktreesByTrouble(view.worktrees.filter(({ agentId }) => isShown(agentId)));
  const paging = usePaging(5);
  if (worktrees.length === 0) return null;
  return (
    <Section id="worktrees" title="Worktrees" count={worktrees.length} note={view.base && `Against ${view.base}.`}>
      <Rows
        items={worktrees}
        paging={paging}
        keyOf={({ path }) => path}
        mustShow={({ operation }) => operation !== null}
      >
        {(worktree) => <WorktreeRow worktree={worktree} />}
      </Rows>
    </Section>
  );
}
