import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { counted } from '../../../../base/text.js';
import type { FoundFile, Some } from '../../../../person/board/search-rules.js';
import { useBoard, useLookup } from '../context.js';
import { Dialog, Opens } from '../parts/dialog.js';
import { type Paging, Rows, usePaging } from '../parts/section.js';
import { Facts, FaultText, Words } from '../parts/text.js';
import { ClaimRow, Holder } from '../sections/claims.js';
import { TaskRow } from './task.js';
import { Addressing, ThreadDialog } from './thread.js';

const TYPING_PAUSE_MS = 200;

function FileRow({ file: { path, isTracked, claim, owners, access } }: { file: FoundFile }) {
  const domain = owners.length > 0 ? `in the domain of ${owners.join(', ')}` : !access && 'in no domain';
  return (
    <>
      <code>{path}</code>{' '}
      <Facts
        of={[!isTracked && 'not tracked', domain, access === 'open' ? 'open to all' : access, !claim && 'not claimed']}
      />
      {claim && <Holder claim={claim} path={path} />}
    </>
  );
}

interface GroupProps<T> {
  title: string;
  found: Some<T>;
  paging: Paging;
  keyOf(item: T): string;
  children(item: T): ComponentChildren;
}

function Group<T>({ title, found, ...rows }: GroupProps<T>) {
  if (found.total === 0) return null;
  return (
    <section aria-label={`${title} found`}>
      <h3>
        {title} <span class="count">{found.total.toLocaleString('en')}</span>
      </h3>
      <Rows {...found} {...rows} />
    </section>
  );
}

export function Search() {
  const [typed, setTyped] = useState('');
  const [text, setText] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setText(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const [files, claims, tasks, messages] = [usePaging(5), usePaging(5), usePaging(5), usePaging(5)];
  const limit = Math.max(files.limit, claims.limit, tasks.limit, messages.limit);
  const { found, fault } = useLookup('search', text ? { text, limit } : undefined, useBoard().view.revisions.claims);
  const total = found && found.files.total + found.claims.total + found.tasks.total + found.messages.total;
  return (
    <Dialog title="Search">
      <label>
        Files, claims, tasks and messages
        <input
          type="search"
          maxLength={4096}
          data-first
          onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        />
      </label>
      <p class="quiet" role="status">
        {total === undefined ? 'Type a path to find who holds it, or any words.' : counted(total, 'result')}
      </p>
      <FaultText fault={fault} />
      {found && (
        <>
          <Group title="Files" found={found.files} paging={files} keyOf={({ path }) => path}>
            {(file) => <FileRow file={file} />}
          </Group>
          <Group title="Claims" found={found.claims} paging={claims} keyOf={({ path }) => path}>
            {(claim) => <ClaimRow claim={claim} />}
          </Group>
          <Group title="Tasks" found={found.tasks} paging={tasks} keyOf={({ id }) => id}>
            {(task) => <TaskRow task={task} />}
          </Group>
          <Group title="Messages" found={found.messages} paging={messages} keyOf={({ id }) => id}>
            {(post) => (
              <Opens
                look="row"
                dialog={<ThreadDialog id={post.threadId} match={{ postId: post.id, word: found.word }} />}
              >
                <Addressing post={post} />
                <span>
                  <Words senderId={post.senderId} text={post.excerpt} />
                </span>
              </Opens>
            )}
          </Group>
        </>
      )}
    </Dialog>
  );
}
