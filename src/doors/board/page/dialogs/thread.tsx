// A whole thread, and a reply to it.
import type { ComponentChildren } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import { counted, pathList } from '../../../../base/text.js';
import type { Post } from '../../../../person/board/search-rules.js';
import type { Need } from '../../../../person/needs-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Action } from '../parts/action.js';
import { Dialog } from '../parts/dialog.js';
import { Draft } from '../parts/draft.js';
import { Ago, Badge, FaultText, Prose, Who, Words } from '../parts/text.js';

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

/** The message that a request stands for, whole. `children` come only with it, so that nothing is settled unseen. */
export function WithRequest({ request, children }: { request: Need; children: ComponentChildren }) {
  const { found, fault } = useLookup('thread', { id: request.threadId ?? '' }, useBoard().view.revisions.mail);
  const post = found?.posts.find(({ id }) => id === request.messageId);
  // A request outlives a message that an import has replaced.
  const isLost = !post && (found || fault?.status === 400);
  return (
    <>
      {post && (
        <blockquote>
          <Addressing post={post} />
          <p class="content">{post.content}</p>
        </blockquote>
      )}
      {isLost ? (
        <blockquote>
          <Prose text={request.text} />
        </blockquote>
      ) : (
        <FaultText fault={fault} />
      )}
      {(post || isLost) && children}
    </>
  );
}

/** A post's text, scrolled to the first place that has the word. */
function AtMatch({ post: { senderId, content }, word }: { post: Post; word: string }) {
  const mark = useRef<HTMLElement>(null);
  useEffect(() => mark.current?.scrollIntoView({ block: 'center' }), []);
  const whole = content.normalize('NFC');
  const match = new RegExp(word.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'), 'iu').exec(whole);
  let [from, to] = match ? [match.index, match.index + match[0].length] : [0, 0];
  // A name in backticks is marked whole, so that they stay in pairs.
  const name = [...whole.matchAll(/`[^`\n]+`/g)].find(
    ({ index, 0: text }) => index < from && from < index + text.length,
  );
  if (name) [from, to] = [name.index, Math.max(to, name.index + name[0].length)];
  return (
    <>
      <Words senderId={senderId} text={whole.slice(0, from)} />
      <mark ref={mark}>
        <Words senderId={senderId} text={whole.slice(from, to)} />
      </mark>
      <Words senderId={senderId} text={whole.slice(to)} />
    </>
  );
}

function Reply({ threadId, posts, preferred }: { threadId: string; posts: Post[]; preferred?: string }) {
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
      done={({ notAllowed }) =>
        `Sent to ${to}.${notAllowed ? ` A reply does not allow ${pathList(notAllowed)}: choose Allow or Dismiss.` : ''}`
      }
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
      <Draft label={`Your reply to ${to}`} name="text" about={`thread ${threadId}`} rows={3} />
    </Action>
  );
}

interface ThreadProps {
  id: string;
  /** The agent that an answer is most likely for. */
  replyTo?: string;
  /** What a search found. */
  match?: { postId: string; word: string };
}

export function ThreadDialog({ id, replyTo, match }: ThreadProps) {
  const { found, fault } = useLookup('thread', { id }, useBoard().view.revisions.mail);
  return (
    <Dialog title={found ? `A thread of ${counted(found.count, 'message')}` : 'A thread'}>
      <FaultText fault={fault} />
      <ol class="rows">
        {found?.posts.map((post) => (
          <li key={post.id}>
            <Addressing post={post} />
            <p class="content">
              {post.id === match?.postId ? (
                <AtMatch post={post} word={match.word} />
              ) : (
                <Words senderId={post.senderId} text={post.content} />
              )}
            </p>
            {post.unreadBy.length > 0 && <p class="quiet">Not yet read by {post.unreadBy.join(', ')}</p>}
          </li>
        ))}
      </ol>
      {found && <Reply threadId={id} posts={found.posts} preferred={replyTo} />}
    </Dialog>
  );
}
