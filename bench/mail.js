// Sending and reading over MCP, in a full inbox against an empty one.
import { rmSync } from 'node:fs';
import { PRIORITIES } from '../src/records/messages.js';
import { Documents } from '../src/store/files/documents.js';
import { writePart } from '../src/store/files/inbox.js';
import { letter, messages, storeOf } from '../test/support/mail.js';
import { closeSessions, connect } from '../test/support/mcp.js';
import { guarded } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';

const ROUNDS = 400;
/** The size of the archives that reading one message at a time leaves. */
const ARCHIVE = 51;
const BETWEEN_SPILLS = 40;

const ms = (value) => `${value.toFixed(2)} ms`;

/** Mail that has come and gone as it does in use, so that the files are as many and as small. */
async function fill(repo) {
  const { mail } = storeOf(repo);
  const old = messages('archived', 100_000, () => ({ readAt: new Date().toISOString() }));
  const documents = new Documents(repo.path('.git/comunicate'));
  for (let at = ARCHIVE; at < old.length; at += ARCHIVE)
    writePart(documents, 'archive', 'archived', old.slice(at - ARCHIVE, at));
  await mail.load(old.slice(-ARCHIVE));
  const unread = messages('crowded', 10_000, (at) => ({ priority: PRIORITIES[at % 4] }));
  for (let at = 0; at < unread.length; at += BETWEEN_SPILLS) await mail.load(unread.slice(at, at + BETWEEN_SPILLS));
}

export default async function () {
  const repo = guarded({ hooks: false, agents: { sender: {}, fresh: {}, archived: {}, empty: {}, crowded: {} } });
  await fill(repo);
  try {
    const { call } = await connect(repo);
    const { content: message } = letter();
    const send = (recipientId) => call('send_agent_message', { token: repo.tokens.sender, recipientId, message });
    const exchange = (id) => send(id).then(() => call('get_agent_messages', { token: repo.tokens[id] }));
    const emptied = () => {
      for (const place of ['', 'spare'])
        rmSync(repo.path('.git/comunicate', place, 'messages/inbox-empty.json'), { force: true });
    };
    const { fresh, archived } = await interleaved(
      { fresh: () => exchange('fresh'), archived: () => exchange('archived') },
      ROUNDS,
    );
    const { empty, crowded } = await interleaved(
      { empty: { before: emptied, run: () => send('empty') }, crowded: () => send('crowded') },
      ROUNDS,
    );
    return [
      {
        work: 'Sending to and reading an inbox with 100,000 archived messages',
        figure: `${ms(archived)}; one that began empty ${ms(fresh)}`,
        ratio: archived / fresh,
        limit: 1.5,
      },
      {
        work: 'Sending to an inbox with 10,000 unread',
        figure: `${ms(crowded)}; an empty one ${ms(empty)}`,
        ratio: crowded / empty,
        limit: 3,
      },
    ];
  } finally {
    await closeSessions();
  }
}
