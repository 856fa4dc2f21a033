// A diff's files. However large it is, only a few hundred lines are drawn until the person asks for more.
import { useMemo, useState } from 'preact/hooks';
import { counted, safe } from '../../../../base/text.js';
import { isMarked, type ShownFile } from '../../../../person/board/file-rules.js';
import { type DiffLine, diffLines, wordsOf } from '../../../../person/board/line-rules.js';
import { Rows, usePaging } from './section.js';
import { Badge, Prose } from './text.js';

/** Files start open until this many characters of the patch are used. Each counts as at most `oneFile`. */
const OPEN = { all: 40_000, oneFile: 15_000, largest: 2_000_000 };
const LINES = { first: 300, more: 20_000, block: 100 };
const TONES = { added: 'good', deleted: 'bad', changed: undefined, renamed: undefined } as const;

const figure = (count: number): string => count.toLocaleString('en');

function Line({ line }: { line: DiffLine }) {
  const { kind, before, after } = line;
  const Text = kind === 'added' ? 'ins' : kind === 'removed' ? 'del' : 'span';
  return (
    <div class={kind} data-before={before} data-after={after}>
      <Text>{wordsOf(line).map(({ text, isChanged }, at) => (isChanged ? <mark key={at}>{text}</mark> : text))}</Text>
    </div>
  );
}

function Lines({ patch }: { patch: string }) {
  const lines = useMemo(() => diffLines(patch), [patch]);
  const [limit, setLimit] = useState(LINES.first);
  // The board is drawn again at each update, and these are not. The browser lays out only the blocks in view.
  const blocks = useMemo(
    () =>
      Array.from({ length: Math.ceil(Math.min(limit, lines.length) / LINES.block) }, (_, block) => (
        <div key={block} class={block * LINES.block < LINES.first ? undefined : 'later'}>
          {lines.slice(block * LINES.block, (block + 1) * LINES.block).map((line, at) => (
            <Line key={at} line={line} />
          ))}
        </div>
      )),
    [lines, limit],
  );
  const rest = lines.length - limit;
  const more = ({ currentTarget }: Event): void => {
    ((currentTarget as Element).previousElementSibling as HTMLElement).focus({ preventScroll: true });
    setLimit(limit + LINES.more);
  };
  return (
    <>
      <div class="lines" tabIndex={-1}>
        {blocks}
      </div>
      {rest > 0 && (
        <button type="button" class="more" onClick={more}>
          {rest > LINES.more
            ? `Show ${figure(LINES.more)} more of ${figure(rest)} lines`
            : `Show the other ${figure(rest)} lines`}
        </button>
      )}
    </>
  );
}

function Counts({ files }: { files: ShownFile[] }) {
  const sum = (field: 'added' | 'removed'): string => figure(files.reduce((total, file) => total + file[field], 0));
  return (
    <span class="counts">
      <span class="good">+{sum('added')}</span> <span class="bad">−{sum('removed')}</span>
    </span>
  );
}

function File({ file, startsOpen }: { file: ShownFile; startsOpen: boolean }) {
  const { path, from, status, patch, isProtected, held, isOutside } = file;
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details class="file" open={isOpen} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <code>{safe(from ? `${from} → ${path}` : path)}</code> <Badge tone={TONES[status]}>{status}</Badge>{' '}
        {isProtected && <Badge tone="bad">protected</Badge>} {held && <Badge tone="warn">held</Badge>}{' '}
        {isOutside && <Badge tone="warn">outside its domain</Badge>} {!file.isBinary && <Counts files={[file]} />}
      </summary>
      {held && (
        <p class="warn">
          It <Prose text={held} />.
        </p>
      )}
      {patch === undefined ? (
        <p class="warn">Too large to show here. Read it in git.</p>
      ) : (
        isOpen && <Lines patch={patch} />
      )}
    </details>
  );
}

export function Diff({ files }: { files: ShownFile[] }) {
  const paging = usePaging(50);
  const rows = useMemo(() => {
    let used = 0;
    return files.map((file, at) => {
      const size = file.patch?.length ?? 0;
      const startsOpen = used < OPEN.all && size < OPEN.largest;
      used += Math.min(size, OPEN.oneFile);
      return { file, at, startsOpen };
    });
  }, [files]);
  const statuses = Object.keys(TONES).flatMap((name) => {
    const count = files.filter(({ status }) => status === name).length;
    return count > 0 ? `${figure(count)} ${name}` : [];
  });
  const marked = files.filter(isMarked).length;
  if (files.length === 0) return <p class="empty">No file has changed.</p>;
  return (
    <div class="diff">
      <p>
        {counted(files.length, 'file')}: {statuses.join(', ')}. <Counts files={files} />
      </p>
      {marked > 0 && <p class="warn">Listed first: {counted(marked, 'file')} to look at closely.</p>}
      <Rows kind="files" items={rows} paging={paging} keyOf={({ at }) => at}>
        {({ file, startsOpen }) => <File file={file} startsOpen={startsOpen} />}
      </Rows>
    </div>
  );
}
