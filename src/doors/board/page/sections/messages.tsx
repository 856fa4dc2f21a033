// Conversations and notices, each in a list of its own, so that neither pushes the other out.
import { counted } from '../../../../base/text.js';
import type { Thread } from '../../../../person/board/search-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Addressing, ThreadDialog } from '../dialogs/thread.js';
import { Opens } from '../parts/dialog.js';
import { Nothing, Rows, Section, usePaging } from '../parts/section.js';
import { Command, Facts, FaultText, Words } from '../parts/text.js';

function ThreadRow({ thread: { id, posts, count, unread } }: { thread: Thread }) {
  const latest = posts.at(-1);
  if (!latest) return null;
  return (
    <Opens look="row" dialog={<ThreadDialog id={id} />}>
      <Addressing post={latest} />
      <span class="preview">
        <Words senderId={latest.senderId} text={latest.content} />
      </span>
      <Facts of={[count > 1 && counted(count, 'message'), unread > 0 && (count > 1 ? `${unread} unread` : 'unread')]} />
    </Opens>
  );
}

export function Threads({ kind }: Pick<Thread, 'kind'>) {
  const { view, chosen } = useBoard();
  const isNotices = kind === 'notice';
  const paging = usePaging(isNotices ? 3 : 5);
  const sent = { items: view.threads.filter((one) => one.kind === kind), total: view.totals[kind] };
  const needsMore = chosen || sent.items.length < Math.min(sent.total, paging.limit);
  const { found, fault } = useLookup(
    'threads',
    needsMore ? { kind, agentId: chosen, limit: paging.limit } : undefined,
    view.revisions.mail,
  );
  const threads = found ?? sent;
  return (
    <Section id={`${kind}s`} title={isNotices ? 'Notices' : 'Conversations'} count={threads.total}>
      <FaultText fault={fault} />
      <Rows {...threads} paging={paging} keyOf={({ id }) => id}>
        {(thread) => <ThreadRow thread={thread} />}
      </Rows>
      {threads.total === 0 && isNotices && <Nothing what="No notices" />}
      {threads.total === 0 && !isNotices && (
        <Nothing what="No conversations">
          What agents tell each other appears here. Start one: <Command words={'send <agent> "<text>"'} />
        </Nothing>
      )}
    </Section>
  );
}
