// docs/mcp.md: "Messages". docs/person.md: "Your inbox".
import { test } from 'uvu';
import { addressesOf, inboxOf, recipientsOf, withReader } from '../../src/mail/mail-rules.js';
import { loadedInto, matchesQuery, readingOrder } from '../../src/records/messages.js';
import { pairs, table } from './table.js';

const TEAM = [
  { id: 'ann', role: 'dev' },
  { id: 'bob', role: 'dev' },
  { id: 'ops', role: 'devops' },
];
const WITH_NAMESAKE = [...TEAM, { id: 'person', role: 'qa' }];

table('ann writes', (address, agents) => recipientsOf(address, agents, 'ann'), [
  ['to an agent', 'bob', TEAM, ['bob']],
  ['to herself', 'ann', TEAM, ['ann']],
  ['to her own role', 'role:dev', TEAM, ['bob']],
  ['to everyone, which leaves out the person', '*', TEAM, ['bob', 'ops']],
  ['to the person', 'person', TEAM, ['(person)']],
  ['to an agent called person', 'person', WITH_NAMESAKE, ['person']],
  ['to the person, beside that agent', '(person)', WITH_NAMESAKE, ['(person)']],
  ['to nobody', 'role:qa', TEAM, []],
]);

table('the addresses', addressesOf, [
  ['of two devs', TEAM.slice(0, 2), ['ann', 'bob', 'role:dev', 'person', '(person)']],
]);

pairs(
  "an inbox's name, and its reader",
  (reader) => [inboxOf(reader), withReader({ recipientId: inboxOf(reader) }).recipientId],
  [
    ['ann', ['ann', 'ann']],
    ['(person)', ['person--inbox', '(person)']],
  ],
);

const MESSAGE = {
  id: 'm2',
  threadId: 'm1',
  senderId: 'ann',
  recipientId: 'bob',
  content: 'Caf\u00e9 open',
  sequence: 5,
};
pairs("ann's unread message to bob, the fifth, matches", (query) => matchesQuery(MESSAGE, query), [
  [{}, true],
  [{ recipientId: 'bob', id: 'm2', threadId: 'm1', read: false }, true],
  [{ recipientId: 'ann' }, false],
  [{ id: 'm1' }, false],
  [{ threadId: 'm2' }, false],
  [{ read: true }, false],
  [{ participantId: 'ann' }, true],
  [{ participantId: 'bob' }, true],
  [{ participantId: 'ops' }, false],
  [{ after: 4, before: 6 }, true],
  [{ before: 5 }, false],
  [{ after: 5 }, false],
  [{ text: 'CAFE\u0301' }, true],
  [{ text: 'closed' }, false],
]);

pairs(
  'mail is read most urgent first, then oldest',
  (priorities) =>
    priorities
      .map((priority, index) => ({ priority, sequence: index + 1 }))
      .reverse()
      .sort(readingOrder)
      .map(({ sequence }) => sequence),
  [
    [
      ['low', 'normal', 'high', 'urgent'],
      [4, 3, 2, 1],
    ],
    [
      ['normal', 'high', 'normal'],
      [2, 1, 3],
    ],
  ],
);

table(
  'importing into an inbox that holds `a` and has reached 3',
  (sequences) => {
    const messages = Object.entries(sequences).map(([id, sequence]) => ({ id, sequence }));
    return loadedInto(['a'], 3, messages).added.map(({ id, sequence }) => `${id}${sequence}`);
  },
  [
    ['adds nothing twice', { a: 1 }, []],
    ['keeps a later sequence', { b: 9 }, ['b9']],
    ['puts earlier ones after its own, in their order', { c: 2, b: 1 }, ['b4', 'c5']],
  ],
);

test.run();
