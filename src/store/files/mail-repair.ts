// Finds and repairs damaged inbox files, for `doctor`.
import { asFailure } from '../../base/failure.js';
import { counted } from '../../base/text.js';
import type { StoreFault } from '../store.js';
import { type Documents, examineDocument, inspectDocument, setAside } from './documents.js';
import { tooNew } from './format.js';
import {
  type Head,
  Inbox,
  listInboxes,
  listParts,
  type Part,
  partNamed,
  partSpec,
  readPart,
  removePart,
} from './inbox.js';

/** Drops a part that is lost along with its spare copy. The caller holds the inbox's lock. */
function dropPart(documents: Documents, { spec }: Inbox, part: Part): string {
  const aside = setAside(documents, part.file);
  setAside(documents, `spare/${part.file}`);
  const head = documents.read(spec);
  documents.write(spec, { ...head, spills: head.spills.filter(({ name }) => name !== part.name) });
  return `\`${documents.pathOf(part.file)}\` had no sound spare copy, and the inbox goes on without its messages${aside}`;
}

/** A spill that no head lists: a killed writer left it, or its head was lost. */
function strayFault(documents: Documents, inbox: Inbox, part: Part): StoreFault {
  const file = documents.pathOf(part.file);
  const adopt = (head: Head): string => {
    if (head.spills.some(({ name }) => name === part.name)) return `\`${file}\` is in use`;
    const copies = [file, documents.spareOf(part.file)].map((copy) => examineDocument(partSpec(part), copy).parsed);
    if (copies[0] && 'newer' in copies[0]) throw tooNew(file, copies[0].newer);
    const sound = copies.find((parsed) => 'state' in parsed);
    const added = sound ? inbox.load(head, sound.state.messages) : 0;
    if (!sound) setAside(documents, part.file);
    removePart(documents, part);
    return `removed \`${file}\`, and put ${counted(added, 'message')} from it back in the inbox`;
  };
  return { problem: `\`${file}\` belongs to no inbox`, repair: () => inbox.change(adopt) };
}

/** Without the head file, the archives give the last sequence number, and all spilled mail counts as unread. */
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
  return `\`${documents.pathOf(spec.file)}\` had no sound spare copy, and starts again with ${counted(added, 'unread message')} from its other files${aside}`;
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
      ...[...listed, ...archives].flatMap((part) =>
        inspectDocument(documents, partSpec(part), () => dropPart(documents, inbox, part)),
      ),
      ...strays.map((part) => strayFault(documents, inbox, part)),
    ];
  });
}
