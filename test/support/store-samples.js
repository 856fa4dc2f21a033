// Records for tests of a store, with every optional field in some and in none of others.
export const AT = '2030-01-02T03:04:05.678Z';
export const FAR = '2999-01-01T00:00:00.000Z';
/** What PostgreSQL's text cannot hold, what stands in for it there, and what a careless query would obey. */
export const ODD = `nul\0 half\ud83d other\udc00 whole😀 \ufdd0 \ufdd00041 \\u0000 '); drop table claims; -- $1 %_ {"a",b} \r\n\u2028 e\u0301`;

export const agent = (id, more) => ({ id, domains: [], capabilities: [], createdAt: AT, ...more });
export const claim = (sequence, more) => ({
  path: `src/${sequence}.ts`,
  agentId: 'ann',
  reason: '',
  claimedAt: AT,
  expiresAt: FAR,
  sequence,
  ...more,
});
export const task = (id, more) => ({
  id,
  title: id,
  description: '',
  status: 'open',
  dependencies: [],
  history: [],
  createdBy: 'ann',
  createdAt: AT,
  updatedAt: AT,
  ...more,
});
export const letter = (id, more) => ({
  id,
  senderId: 'ann',
  to: 'bob',
  content: id,
  type: 'text',
  priority: 'normal',
  threadId: id,
  sentAt: AT,
  ...more,
});
export const entry = (action, more) => ({ at: AT, actor: 'ann', door: 'cli', action, outcome: 'allowed', ...more });

const finding = { id: 'f1', reviewer: 'lint', severity: 'HIGH', message: ODD, rule: ODD, path: ODD, line: 3 };
const handoff = {
  borrowed: [],
  commit: 'c'.repeat(40),
  title: ODD,
  documented: [],
  receipts: [],
  hasBundle: false,
  createdAt: AT,
};
const context = (key) => ({ entries: [{ key, value: ODD, author: 'ann', version: 2, updatedAt: AT }] });

export const STATES = {
  agents: {
    adminTokenHash: 'a'.repeat(64),
    agents: [
      agent('bob'),
      agent('ann', {
        role: 'qa',
        domains: ['src', ODD, 'NULL', ''],
        capabilities: [ODD],
        tokenHash: 'b'.repeat(64),
        runTokens: [{ hash: 'c', expiresAt: FAR }],
        declared: true,
      }),
    ],
  },
  claims: { sequence: 2 ** 40, claims: [claim(7, { path: ODD, reason: ODD }), claim(3)] },
  tasks: { tasks: [task('T2'), task('T10', { title: ODD, description: ODD, assignee: 'bob', dependencies: ['T2'] })] },
  'api-contracts': context(ODD),
  decisions: context('same'),
  progress: context('same'),
  reviews: {
    attempts: [
      { agentId: 'ann', branch: ODD, failures: 3, findings: [finding], wholeBranch: true, haltedAt: AT },
      { agentId: 'ann', branch: 'b', failures: 1, findings: [], wholeBranch: false },
    ],
    waivers: [{ finding, reason: ODD, at: AT }],
  },
  handoffs: {
    handoffs: [
      { ...handoff, id: 'h2', branch: 'two' },
      {
        ...handoff,
        id: 'h1',
        agentId: 'ann',
        branch: 'one',
        baseBranch: 'main',
        story: ODD,
        documented: [finding],
        taskId: 'T2',
        receipts: ['d'.repeat(40)],
        hasBundle: true,
        pushedTo: 'origin',
        pullRequest: 'url',
        shippedAt: AT,
      },
    ],
  },
};

export const BUNDLE = Buffer.from(Array.from({ length: 1_000_003 }, (_, at) => at % 251));

export const collectionIn = (store, name) => store.context[name] ?? store[name];
export const put = (collection, state) => collection.update(() => ({ state, result: undefined }));

/** Something of everything. With `messages` over 150, an inbox in files has both spills and archives. */
export async function fill(store, messages = 4) {
  for (const [name, state] of Object.entries(STATES)) await put(collectionIn(store, name), state);
  await store.bundles.put('h1', BUNDLE);
  await store.mail.load(
    Array.from({ length: messages }, (_, at) => ({
      ...letter(`m${at}`, at % 3 ? {} : { readAt: AT }),
      recipientId: 'bob',
      sequence: at + 1,
    })),
  );
  await store.mail.deliver(letter('odd', { content: ODD, replyTo: 'm1', priority: 'urgent', to: '*' }), ['ann', 'bob']);
  await store.presence.touch('ann');
  const refusal = { outcome: 'refused', subjects: [ODD], violations: [{ rule: 'unclaimed-file', path: ODD }] };
  for (const one of [entry('twice'), entry('twice'), entry('commit', refusal)]) await store.audit.append(one);
}

/** Waits for what must come, however slow the machine. */
export async function eventually(holds, what) {
  for (const deadline = Date.now() + 120_000; !(await holds()); ) {
    if (Date.now() > deadline) throw new Error(`never happened: ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

export async function failureOf(promise) {
  return promise.then(
    () => Promise.reject(new Error('expected a failure')),
    (error) => error,
  );
}
