// A whole thread, and a reply to it.
import { useState } from 'preact/hooks';
import { counted } from '../../../../base/text.js';
import type { Post } from '../../../../person/board/search-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Ago, Badge, FaultText, Who, withLocalTimes } from '../parts/text.js';

export function Addressing({ post }: { post: Pick<Post, 'senderId' | 'to' | 'sentAt'> & Partial<Post> }) {
  const { senderId, to, type, priority, sentAt } = post;
  return (
    <span class="line">
      <span>
        <Who id={senderId} /> <span class="quiet">to</span> <Who id={to} />{' '}
        {priority === 'high' && <Badge tone="warn">high</Badge>}
        {priority === 'urgent' && <Badge tone="bad">urgent</Badge>}{' '}
        {type === 'assistance_request' && <Badge>asks for help</Badge>}
      </span>
      <Ago time={sentAt} />
    </span>
  );
}

/** What somebody wrote is shown to the letter. */
export function wordsOf(senderId: string, text: string): string {
  return senderId === '(comunicate)' ? withLocalTimes(text) : text;
}

function Reply({ posts, preferred }: { posts: Post[]; preferred?: string }) {
  const team = useBoard().view.agents.map(({ id }) => id);
  const named = posts.toReversed().flatMap(({ senderId, recipients }) => [senderId, ...recipients]);
  const parties = [...new Set(named)].filter((id) => team.includes(id));
  // Chosen once: a message that arrives while the person types must not change who gets the reply.
  const [to, setTo] = useState(preferred ?? parties[0]);
  const answered = posts.findLast(({ senderId }) => senderId === to) ?? posts.at(-1);
  if (!to || !answered) return null;
  return (
    <Action
      name="reply"
      input={({ one }) => ({ to, replyTo: answered.id, text: one('text') })}
      submit="Send"
      done={() => `Sent to ${to}.`}
    >
      {parties.length > 1 && (
        <label>
          To
          <select value={to} onChange={({ currentTarget }) => setTo(currentTarget.value)}>
            {parties.toSorted().map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </label>
      )}
      <label>
        Your reply to {to}
        <textarea name="text" rows={3} required />
      </label>
    </Action>
  );
}

/** `replyTo` is the agent that an answer is most likely for. */
export function ThreadDialog({ id, replyTo }: { id: string; replyTo?: string }) {
  const { found, fault } = useLookup('thread', { id }, useBoard().view.revisions.mail);
  return (
    <Dialog title={found ? `A thread of ${counted(found.count, 'message')}` : 'A thread'}>
      <FaultText fault={fault} />
      <ol class="rows">
        {found?.posts.map((post) => (
          <li key={post.id}>
            <Addressing post={post} />
            <p class="content">{wordsOf(post.senderId, post.content)}</p>
            {post.unreadBy.length > 0 && <p class="quiet">Not yet read by {post.unreadBy.join(', ')}</p>}
          </li>
        ))}
      </ol>
      {found && <Reply posts={found.posts} preferred={replyTo} />}
    </Dialog>
  );
}
