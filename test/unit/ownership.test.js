import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { sortCommits } from '../../src/branches/ownership-rules.js';

const task = (id, branch, more) => ({
  id,
  branch,
  assignee: 'ann',
  status: 'in_progress',
  stage: 'working',
  startedFrom: '0',
  history: [],
  ...more,
});
const ended = (event, commit) => [
  { event: 'handed-off', handoffId: 'h', branch: 'mine', commit },
  { event, handoffId: 'h', commit },
];
const MINE = task('T1', 'mine');

/** Each commit is `<who>@<branch>`, with any facts beside it. They are numbered from 1, in one line. */
function kinds(made, { tasks = [MINE], ...subject } = {}) {
  const commits = made.map((one, at) => {
    const [where, facts] = [one].flat();
    const [who, branch] = where.split('@');
    const [id, agentId] = [`${at + 1}`, who === 'person' ? undefined : who];
    return { id, parents: [`${at}`], forms: [id], origins: [{ commit: id, agentId, branch, ...facts }], ...facts };
  });
  const reaches = (tip, commit) => Number(commit) <= Number(tip);
  const sorted = sortCommits(commits, { branch: 'mine', agentId: 'ann', task: MINE, ...subject }, { tasks, reaches });
  return [...sorted.values()]
    .map(({ kind, cause, taskId, branch }) => [kind, cause, taskId ?? branch].filter(Boolean).join(' '))
    .join(', ');
}

const late = task('T1', 'mine', { startedFrom: '1' });
const CASES = {
  "any agent's on the task's branch": [['ann@mine', 'bob@mine'], {}, 'own, own'],
  "a person's there after it began": [
    ['person@mine', 'person@mine'],
    { task: late, tasks: [late] },
    'foreign unpublished, own',
  ],
  "a person's on a branch with no task yet": [
    ['person@mine', 'ann@mine', 'person@mine'],
    { task: undefined, tasks: [] },
    'foreign unpublished, own, own',
  ],
  "a person's from elsewhere": [['ann@mine', 'person@main'], {}, 'own, foreign unpublished'],
  "a person's own handoff": [['person@main', 'ann@desk'], { task: undefined, isPersons: true }, 'own, own'],
  'one from a remote, or from before the guard': [['person'], {}, 'foreign unpublished'],
  'one made around the guard': [[['person', { isUnguarded: true }]], {}, 'own'],
  "setup's": [[['person@main', { isSetup: true }]], {}, 'setup'],
  'one that was forced out, whoever made it': [
    [
      ['ann@mine', { isPurged: true }],
      ['person@main', { isPurged: true, isSetup: true }],
    ],
    {},
    'foreign purged, foreign purged',
  ],
  'an approved one': [[['person@main', { isApproved: true }]], {}, 'approved'],
  "another task's, even by the same agent": [['ann@theirs'], { tasks: [MINE, task('T2', 'theirs')] }, 'borrowed T2'],
  'one that the task started from, and that its own task then landed without': [
    ['ann@theirs', 'ann@mine'],
    {
      task: late,
      tasks: [
        late,
        task('T2', 'theirs', { status: 'done', stage: 'landed', history: [{ event: 'handed-off', commit: '1' }] }),
      ],
    },
    'borrowed T2, own',
  ],
  "from a branch that is no task's": [['ann@desk', 'bob@other'], {}, 'own, borrowed other'],
  "an earlier assignee's": [
    ['bob@desk'],
    { task: task('T1', 'mine', { history: [{ event: 'started', by: 'bob' }] }) },
    'own',
  ],
  "a cancelled task's on the same branch, but not a teammate's": [
    ['ann@mine', 'bob@mine', 'ann@mine'],
    { tasks: [task('T0', 'mine', { status: 'cancelled', history: ended('cancelled', '2') })] },
    'foreign cancelled T0, own, own',
  ],
  "a landed task's on the same branch": [
    ['ann@mine', 'ann@mine'],
    { tasks: [task('T0', 'mine', { status: 'done', history: ended('landed', '1') })] },
    'borrowed T0, own',
  ],
  'a fixup into a foreign one': [
    [
      [
        'ann@mine',
        {
          origins: [
            { commit: 'a', agentId: 'ann', branch: 'mine' },
            { commit: 'p', branch: 'main' },
          ],
        },
      ],
    ],
    {},
    'foreign unpublished',
  ],
};

for (const [name, [made, subject, expected]] of Object.entries(CASES))
  test(`whose commit: ${name}`, () => assert.is(kinds(made, subject), expected));

test.run();
