// docs/backlog.md: "A backlog" and "A task's paths".
import { test } from 'uvu';
import { readBacklog } from '../../src/tasks/backlog-rules.js';
import { asOwners, taskDomain } from '../../src/tasks/domain-rules.js';
import { addItems } from '../../src/tasks/import-rules.js';
import { NOW, numbered, task } from './facts.js';
import { having, table, usageError } from './table.js';

const PLAIN = `- [ ] Page the list
  Twenty to a page.
  - newest first
  paths: src/api, test/*.{js,ts}
- [x] Count
- [ ] Show the pages
  after: Page the list
`;
const READ = [
  { title: 'Page the list', description: 'Twenty to a page.\n- newest first', paths: ['src/api', 'test/*.{js,ts}'] },
  { title: 'Count', description: '', isDone: true },
  { title: 'Show the pages', description: '', after: ['Page the list'] },
];
const read = (text) => readBacklog(text).map(({ line: _, ...item }) => item);

table('the same backlog', read, [
  ['as documented', PLAIN, READ],
  ['with CRLF', PLAIN.replaceAll('\n', '\r\n'), READ],
  ['with other bullets', PLAIN.replace(/^-/m, '*').replace(/^-/m, '+').replace(/^-/m, '•'), READ],
  ['with numbers, and too little indentation', PLAIN.replace(/^-/gm, '10.').replace('  after', '\n  after'), READ],
  ['with tabs', PLAIN.replace(/^ {2}/gm, '\t'), READ],
  ['with spaces that do not break', PLAIN.replaceAll(' ', '\u00a0'), READ],
  ['without open boxes', PLAIN.replaceAll('[ ] ', ''), READ],
  ['with hasty boxes', PLAIN.replaceAll('[ ] ', '[]').replace('[x]', '[X]'), READ],
  ['with symbols for boxes', PLAIN.replaceAll('- [ ]', '☐').replace('- [x]', '☑'), READ],
  [
    'with fields in a list, bold or capitalised',
    PLAIN.replace('paths:', '- **Paths:**').replace('after', 'After'),
    READ,
  ],
  ['with paths in backticks, or escaped', PLAIN.replace('src/api', '`src/api`').replace('*', '\\*'), READ],
  ['with front matter', `---\ntags:\n- night\n---\n${PLAIN}`, READ],
  [
    'among other text',
    `# Tonight\n\nAll small.\n\n\`\`\`\n- code\n\`\`\`\n<!--\n- old\n-->\n${PLAIN}- [ ]\n\n## Later\n`,
    READ,
  ],
]);

const long = `- A\n  \`\`\`\n${'  - code\n'.repeat(500)}  \`\`\`\n${numbered(500, (n) => `- Item ${n}\n  text\n`).join('')}`;
table('a backlog', (text) => readBacklog(text).at(-1), [
  [
    'keeps a field in code as text',
    '- A\n  ```\n  after: B\n  ```',
    { title: 'A', description: '```\nafter: B\n```', line: 1 },
  ],
  [
    'takes a link for no box',
    '- [x](https://x.com) is down',
    having({ title: '[x](https://x.com) is down', isDone: undefined }),
  ],
  ['may give a field twice', '- A\n  paths: a\n  paths: My Docs', having({ paths: ['a', 'My Docs'] })],
  ['counts lines across windows', long, { title: 'Item 500', description: 'text', line: 1502 }],
  ['names a bullet with no space', '- A\n-[ ] B', usageError(/^line 2: .* is no list item/)],
  ['names a list that is code', '# A\n\n    - B', usageError(/^line 3: .* as code/)],
  ['names a field outside its item', '- A\n\npaths: a', usageError(/^line 3: .* belongs to no item/)],
  ['names a field that is an item', '- A\n- paths: a', usageError(/^line 2: .* an item of its own/)],
  ['names an empty field', '- A\n  paths:\n  - a', usageError(/^line 2: `paths:` names nothing/)],
  ['names a wrapped field', '- A\n  paths: a,\n  b', usageError(/^line 2: .* in the next line/)],
  ['names paths with no comma', '- A\n  paths: src/a test/a', usageError(/^line 2: .* several paths/)],
  ['names an unknown box', '- [-] A', usageError(/^line 1: .* neither open nor ticked/)],
]);

const FACTS = { by: '(person)', now: NOW };
const add = (items, tasks = [], archived = []) =>
  addItems({ tasks }, archived, typeof items === 'string' ? readBacklog(items) : items, FACTS);
const added = (...given) =>
  add(...given).result.tasks.map(({ id, title, dependencies }) => `${id} ${title} <${dependencies}`);
const A = task('T1', { title: 'A' });
const issue = (number, title) => ({ title, description: '', issue: { number, url: `https://host/${number}` } });
const chain = numbered(10_000, (n) => ({ title: `N${n}`, description: '', after: n > 1 ? [`N${n - 1}`] : [] }));

table('an import', added, [
  ['may wait on a later item', '- A\n  after: b\n- B', ['T1 A <T2', 'T2 B <']],
  ['adds only what is new', '- `a`\n- B\n  after: A', [A], ['T2 B <T1']],
  ['knows a renamed task', '- A', [task('T1', { importedAs: 'A' })], []],
  ['knows an archived task', '- A\n- B\n  after: A', [task('T2')], [A], ['T3 B <T1']],
  ['may wait on a task by its id', '- B\n  after: t1', [A], ['T2 B <T1']],
  ['does not wait on a ticked item', '- [x] A\n- B\n  after: A', ['T1 B <']],
  ['waits on a ticked item that is a task', '- [x] A\n- B\n  after: A', [A], ['T2 B <T1']],
  [
    'reads titles with commas',
    '- A\n- A, B\n- B, C\n- D\n  after: A,B, C\n  after: A, B',
    (run) => having({ 3: 'T4 D <T1,T3,T2' })(run),
  ],
  [
    'knows an issue by its url',
    [issue(1, 'New'), issue(2, 'A'), issue(3, 'A'), issue(3, 'A')],
    [{ ...A, ...issue(1, 'A') }],
    ['T2 A <', 'T3 A <'],
  ],
  ["cuts an issue's title", [issue(1, 'é'.repeat(200))], [`T1 ${'é'.repeat(124)}… <`]],
  ['may be a chain of 10,000', chain, having({ 9999: 'T10000 N10000 <T9999' })],
  ['may not pass the limit', chain, [A], usageError(/10,000 unfinished tasks/)],
  ['names an unknown `after`', '- A\n- B\n  after: A, Zed', usageError(/^line 2: `after` names `Zed`/)],
  ['names a repeated title', '- A\n- B\n- a', usageError(/^line 3: .* repeats that of line 1/)],
  [
    'names a circle',
    '- A\n  after: B\n- B\n  after: C\n- C\n  after: B',
    usageError(/^line 3: .*circle.* through line 5$/),
  ],
  ['names an item that waits on itself', '- A\n  after: A', usageError(/^line 1: .*circle/)],
  ['names a bad path', '- A\n  paths: ../x', usageError(/^line 1: `paths`: .* inside the repository/)],
  ['names a long title', `- ${'a'.repeat(257)}`, usageError(/^line 1: `title` is over the limit/)],
]);

table(
  'after an import',
  (...given) => ({ ...add(...given).result, ids: add(...given).state?.tasks.map(({ id }) => id) }),
  [
    [
      'an archived dependency is back',
      '- B\n  after: A',
      [task('T3')],
      [A, task('T2')],
      having({ ids: ['T1', 'T3', 'T4'] }),
    ],
    ['nothing is written for nothing new', '- A', [A], having({ ids: undefined, known: ['T1'], notices: [] })],
    ['an edited item is pointed out', '- A\n  paths: a', [A], having({ notices: /differ .* T1 \(line 1\)/ })],
  ],
);

const ANN = { id: 'ann', domains: ['own'] };
const WORKER = { ...ANN, isWorker: true };
const held = (id, fields) =>
  task(id, { assignee: 'ann', status: 'in_progress', branch: id, stage: 'working', ...fields });
const [API, ANY] = [held('T1', { paths: ['api'] }), held('T2')];
const LOOSE = { branch: undefined, stage: undefined };

table("a task adds to its holder's domain", (agent, tasks, at) => taskDomain(agent, tasks, tasks[at]), [
  ['its paths', ANN, [API], 0, ['api']],
  ['the project, for a worker, if it names none', WORKER, [API, ANY], 1, ['.']],
  ['nothing for another agent', ANN, [ANY], 0, []],
  ["nothing on another task's branch", WORKER, [API, ANY, held('T3', LOOSE)], 0, ['api']],
  ["nothing on no task's branch", WORKER, [API, ANY], -1, []],
  ['its paths if it was taken without a branch', ANN, [{ ...API, ...LOOSE }], -1, ['api']],
  ['nothing before it is taken', ANN, [{ ...API, ...LOOSE, status: 'open' }], -1, []],
  ['its paths while it is queued', ANN, [{ ...API, stage: 'handed-off' }], 0, ['api']],
  ['its paths while it is blocked', ANN, [{ ...API, status: 'blocked' }], 0, ['api']],
  ['nothing once it has landed', ANN, [{ ...API, stage: 'landed', status: 'done' }], 0, []],
  ["nothing once it is another's", ANN, [{ ...API, assignee: 'bob' }], 0, []],
]);

table('a holder owns', (tasks) => asOwners([WORKER], tasks)[0].domains, [
  ['what its tasks name', [API, ANY], ['own', 'api']],
  ['never the project', [held('T3', { paths: ['.'] })], ['own']],
]);

test.run();
