// What the guard stopped, what stands in the way now, and whether it has gone through since.
import type { RuleId } from '../../../../base/refusal.js';
import type { FollowedRefusal } from '../../../../person/board/refusal-rules.js';
import { settledText } from '../../../../person/settled-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Allow } from '../dialogs/settle.js';
import { Opens } from '../parts/dialog.js';
import { Nothing, Rows, Section, usePaging } from '../parts/section.js';
import { Ago, Badge, FaultText, Prose, Who } from '../parts/text.js';
import { Holder } from './claims.js';

/** For the common rules that cannot be asked again from what the log keeps. */
const WAYS_ON: Partial<Record<RuleId, string>> = {
  'review-failed': 'fix the findings and try again. If it halts, that appears under Needs you.',
  'review-inconclusive': 'try again, once the reviewer can run.',
  'decision-violated': 'follow the decision record, or have the record changed.',
  'push-not-allowed': 'hand the branch off to an agent that may push.',
  'protected-branch': 'work on a branch of its own, and hand that off.',
  'unguarded-commit': 'your approval, under Needs you.',
  'hook-bypass': 'run the command without skipping the hooks.',
  'unidentified-agent': 'an identity, which you give by starting it with `comunicate run`.',
  'invalid-token': 'a new token, from `comunicate rotate-token`.',
  'admin-only': 'ask you to run the command.',
};

function Holding({ refusal: { standing, settled } }: { refusal: FollowedRefusal }) {
  if (settled) return <Badge tone="good">{settledText(settled)}</Badge>;
  if (standing === 'clear') return <Badge tone="good">free to try again</Badge>;
  return standing === 'open' ? <Badge tone="bad">open</Badge> : <Badge>past</Badge>;
}

function RefusalRow({ refusal }: { refusal: FollowedRefusal }) {
  const { at, actor, action, door, standing, obstacles, violations = [] } = refusal;
  const paging = usePaging(2);
  const causes = [...new Map(violations.map((one) => [`${one.rule} ${one.path}`, one])).values()];
  return (
    <div data-standing={standing}>
      <span class="line">
        <span>
          <Who id={actor} />: {action} <span class="quiet">({door})</span> <Holding refusal={refusal} />
        </span>
        <Ago time={at} />
      </span>
      <Rows kind="causes" items={causes} paging={paging} keyOf={({ rule, path }) => `${rule} ${path}`}>
        {({ rule, path }) => {
          const now = standing === 'open' ? obstacles.find((one) => one.path === path) : undefined;
          const way = now ? (
            <code>{now.remedy}</code>
          ) : (
            standing === 'open' && WAYS_ON[rule] && <Prose text={WAYS_ON[rule]} />
          );
          return (
            <>
              <span class={standing === 'open' ? 'bad' : 'quiet'}>{rule}</span> {path && <code>{path}</code>}
              {now?.claim && <Holder claim={now.claim} path={now.path} />}
              {way && <p class="quiet">Next step: {way}</p>}
              {now?.rule === 'protected-path' && (
                <Opens label={`Allow ${now.path}`} dialog={<Allow agentId={actor} paths={[now.path]} />}>
                  Allow
                </Opens>
              )}
            </>
          );
        }}
      </Rows>
    </div>
  );
}

export function Refusals() {
  const { view, chosen } = useBoard();
  const paging = usePaging(5);
  const sent = { items: view.refusals, total: view.totals.refusals };
  const needsMore = chosen || sent.items.length < Math.min(sent.total, paging.limit);
  const { found, fault } = useLookup(
    'refusals',
    needsMore ? { agentId: chosen, limit: paging.limit } : undefined,
    view.revisions.audit,
  );
  const refusals = found ?? sent;
  return (
    <Section
      id="refusal-list"
      title="Refusals"
      count={refusals.total}
      note={!chosen && refusals.total > 0 && `${view.totals.openRefusals} open.`}
    >
      <FaultText fault={fault} />
      <Rows {...refusals} paging={paging} keyOf={({ number }) => number}>
        {(refusal) => <RefusalRow refusal={refusal} />}
      </Rows>
      {refusals.total === 0 && <Nothing what="No refusals">What the guard stops appears here.</Nothing>}
    </Section>
  );
}
