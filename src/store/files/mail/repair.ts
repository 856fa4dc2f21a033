import { counted } from '../../../core/answers/duration.js';
import { asFailure } from '../../../core/answers/failure.js';
import type { StoreFault } from '../../store.js';
import { type Documents, readIfPresent } from '../documents.js';
import { damaged, tooNew } from '../format.js';
import { inspectDocument, setAside } from '../repair.js';
import type { Head } from './format.js';
import { Inbox } from './inbox.js';
import { listInboxes, listParts, type Part, parsePart, partNamed, readPart, removePart } from './parts.js';

function examine(documents: Documents, part: Part) {
  const [main, spare] = [documents.pathOf(part.file), documents.spareOf(part.file)].map(readIfPresent);
  return { main, spare, ofMain: parsePart(part, main), ofSpare: parsePart(part, spare) };
}

/** Under the inbox's lock. */
function restorePart(documents: Documents, inbox: Inbox, part: Part): string {
  const file = documents.pathOf(part.file);
  const { main, spare, ofMain, ofSpare } = examine(documents, part);
  if (main && 'state' in ofMain) {
    documents.writeBytes(part.file, main);
    return `wrote a new spare copy of \`${file}\``;
  }
  if ('newer' in ofSpare) throw tooNew(documents.spareOf(part.file), ofSpare.newer);
  const aside = setAside(documents, part.file);
  const kept = aside ? `; the damaged file is now \`${aside}\`` : '';
  if (spare && 'state' in ofSpare) {
    documents.writeBytes(part.file, spare);
    return `restored \`${file}\` from its spare copy${kept}`;
  }
  setAside(documents, `spare/${part.file}`);
  const head = documents.read(inbox.spec);
  documents.write(inbox.spec, { ...head, spills: head.spills.filter(({ name }) => name !== part.name) });
  return `\`${file}\` had no sound spare copy, and the inbox goes on without its messages${kept}`;
}

function inspectPart(documents: Documents, inbox: Inbox, part: Part): StoreFault[] {
  const file = documents.pathOf(part.file);
  const { ofMain, ofSpare } = examine(documents, part);
  const repair = (): Promise<string> => documents.locked(inbox.spec.file, () => restorePart(documents, inbox, part));
  if ('newer' in ofMain) {
    const { message, help } = tooNew(file, ofMain.newer);
    return [{ problem: message, help }];
  }
  if ('damage' in ofMain) return [{ problem: damaged(file, ofMain.damage).message, repair }];
  return 'damage' in ofSpare
    ? [{ problem: `the spare copy of \`${file}\` is damaged: ${ofSpare.damage}`, repair }]
    : [];
}

/** A spill that no head lists: a killed writer left it, or its head was lost. */
function strayFault(documents: Documents, inbox: Inbox, part: Part): StoreFault {
  const file = documents.pathOf(part.file);
  const adopt = (head: Head): string => {
    if (head.spills.some(({ name }) => name === part.name)) return `\`${file}\` is in use`;
    const { ofMain, ofSpare } = examine(documents, part);
    if ('newer' in ofMain) throw tooNew(file, ofMain.newer);
    const sound = [ofMain, ofSpare].find((parsed) => 'state' in parsed);
    const added = sound ? inbox.load(head, sound.state.messages) : 0;
    if (!sound) setAside(documents, part.file);
    removePart(documents, part);
    return `removed \`${file}\`, and put ${counted(added, 'message')} from it back in the inbox`;
  };
  return { problem: `\`${file}\` belongs to no inbox`, repair: () => inbox.change(adopt) };
}

/** With no head to go by, the archives tell how far the sequence had got, and every spill is taken as unread. */
function rebuildHead(documents: Documents, inbox: Inbox): string {
  const { spec, agentId } = inbox;
  const aside = setAside(documents, spec.file);
  const spills = listParts(documents, 'spill', agentId);
  const sequence = listParts(documents, 'archive', agentId).reduce((most, { last }) => Math.max(most, last), 0);
  const head = { ...spec.empty, sequence };
  documents.write(spec, head);
  const added = inbox.load(
    head,
    spills.flatMap((part) => readPart(documents, part)),
  );
  for (const part of spills) removePart(documents, part);
  const done = `\`${documents.pathOf(spec.file)}\` had no sound spare copy, and starts again with ${counted(added, 'unread message')} from its other files`;
  return aside ? `${done}; the damaged file is now \`${aside}\`` : done;
}

function soundHead(documents: Documents, inbox: Inbox): Head | undefined {
  try {
    return documents.read(inbox.spec);
  } catch (error) {
    if (asFailure(error).kind === 'undecided') return undefined;
    throw error;
  }
}

export function inspectMail(documents: Documents): StoreFault[] {
  const parts = [...listParts(documents, 'archive'), ...listParts(documents, 'spill')];
  return [...new Set([...listInboxes(documents), ...parts.map(({ agentId }) => agentId)])].flatMap((agentId) => {
    const inbox = new Inbox(documents, agentId);
    const head = soundHead(documents, inbox);
    const own = parts.filter((part) => part.agentId === agentId);
    const spills = own.filter(({ name }) => !name.endsWith('.gz'));
    const listed = head ? head.spills.map(({ name }) => partNamed(name)) : spills;
    const strays = spills.filter((part) => !listed.some(({ name }) => name === part.name));
    const archives = own.filter(({ name }) => name.endsWith('.gz'));
    return [
      ...inspectDocument(documents, inbox.spec, () => rebuildHead(documents, inbox)),
      ...[...listed, ...archives].flatMap((part) => inspectPart(documents, inbox, part)),
      ...strays.map((part) => strayFault(documents, inbox, part)),
    ];
  });
}
