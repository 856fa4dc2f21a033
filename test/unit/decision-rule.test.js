// docs/decisions.md: "What is enforced" and "Commands".
import { test } from 'uvu';
import { mayAlterRecords } from '../../src/decisions/decision.js';
import {
  enforcementWarnings,
  forbiddenViolation,
  isEnforced,
  judgeRecordChanges,
  judgeRecordEdits,
  lineFinder,
  mayDecide,
  unreadableRuleViolation,
} from '../../src/decisions/forbid-rules.js';
import { applySettings, pathSelector, scopeOf } from '../../src/decisions/scope-rules.js';
import { overallOutcome, verdictOf } from '../../src/decisions/validation-rules.js';
import { agent, DEVOPS, PERSON, rulesOf, SHELL, UNIDENTIFIED } from './facts.js';
import { having, pairs, table } from './table.js';

const PATH = 'docs/adr/0001-layers.md';
const ACCEPTED = {
  id: 'ADR-1',
  path: PATH,
  version: 'v1',
  status: 'accepted',
  rawStatus: 'Accepted',
  governs: ['src'],
  forbid: [{ text: 'pg', message: '' }],
  relations: [],
  faults: [],
};
const PROPOSED = { ...ACCEPTED, version: 'v0', status: 'proposed' };
const withFault = (part, record = ACCEPTED) => ({ ...record, faults: [{ part, message: `bad ${part}` }] });
const UNREADABLE = withFault('record', { ...ACCEPTED, version: 'v2', status: 'unknown', forbid: [] });
const set = (...decisions) => ({ directory: 'docs/adr', decisions, problems: [] });

table('who may accept a record', mayDecide, [
  ['an architect', agent('ann', 'architect'), true],
  ['a person', PERSON, true],
  ['devops', DEVOPS, false],
  ['a dev that is called architect', agent('architect'), false],
  ['an unidentified agent', UNIDENTIFIED, false],
]);

const changes = (before, after, paths = [PATH]) =>
  judgeRecordChanges(before, after, paths, SHELL).map(
    ({ rule, path, reason }) => `${rule} ${path}: ${reason.split(' may ')[1]}`,
  );
const refused = (what, path = PATH) => [`decision-violated ${path}: ${what}`];
const OUT_OF_FORCE = `take the accepted record ADR-1 (${PATH}) out of force`;
const IMPACT = '.adrguard-impact.json';

table('another agent', changes, [
  ['adds a proposal', set(), set(PROPOSED), []],
  ['deletes a proposal', set(PROPOSED), set(), []],
  ['commits code', set(ACCEPTED), set(ACCEPTED), ['src/a.ts'], []],
  ['adds an accepted record', set(), set(ACCEPTED), refused('accept ADR-1')],
  ['accepts a proposal', set(PROPOSED), set(ACCEPTED), refused('accept ADR-1')],
  [
    'edits an accepted record',
    set(ACCEPTED),
    set({ ...ACCEPTED, version: 'v2' }),
    refused('change the accepted record ADR-1'),
  ],
  ['deletes one', set(ACCEPTED), set(), refused('delete or move the accepted record ADR-1')],
  ['adds an unreadable record', set(), set(UNREADABLE), refused('commit a record that cannot be read (bad record)')],
  ['edits one', set(UNREADABLE), set(PROPOSED), refused('change the unreadable record ADR-1')],
  [
    'names another folder',
    set(ACCEPTED),
    { ...set(), directory: 'x' },
    ['.adr-dir'],
    refused(OUT_OF_FORCE, '.adr-dir'),
  ],
  [
    'starts a folder that is found first',
    { ...set(ACCEPTED), directory: 'adr' },
    { ...set(), directory: 'doc/adr' },
    ['a.ts', 'doc/adr/0001-a.md'],
    refused(OUT_OF_FORCE, 'doc/adr/0001-a.md'),
  ],
  [
    'changes its mapping',
    set(ACCEPTED),
    set({ ...ACCEPTED, governs: [] }),
    [IMPACT],
    refused('change what the accepted record ADR-1 governs', IMPACT),
  ],
  [
    'changes the word for its status',
    set(ACCEPTED),
    set({ ...ACCEPTED, status: 'rejected' }),
    ['.adrguard.yml'],
    refused('change the accepted record ADR-1', '.adrguard.yml'),
  ],
]);

table('another agent is about to edit', (record, path) => rulesOf(judgeRecordEdits(set(record), [path], SHELL)), [
  ['an accepted record', ACCEPTED, PATH, ['decision-violated']],
  ['an unreadable one', UNREADABLE, PATH, ['decision-violated']],
  ['a proposal', PROPOSED, PATH, []],
  ['a governed file', ACCEPTED, 'src/a.ts', []],
]);

table('a record', (record) => [isEnforced(record), ...enforcementWarnings(set(record))], [
  ['that is accepted and forbids text is enforced', ACCEPTED, [true]],
  ['that forbids nothing is not', { ...ACCEPTED, forbid: [] }, [false]],
  ['that is proposed is not', PROPOSED, [false]],
  [
    'with an unreadable `forbid` blocks',
    withFault('forbid', { ...ACCEPTED, forbid: [] }),
    [true, `\`${PATH}\`: bad forbid`],
  ],
  ['that is proposed with one does not', withFault('forbid', PROPOSED), [false]],
  ['that is wholly unreadable only warns', UNREADABLE, [false, `\`${PATH}\`: bad record`]],
]);

const FOUND = { decision: 'ADR-1', record: PATH, path: 'src/a.ts', line: 3, text: 'pg', message: 'Use the layer.' };
table('the refusal', (violation) => violation, [
  [
    'of forbidden text',
    forbiddenViolation(FOUND, SHELL),
    having({
      rule: 'decision-violated',
      path: 'src/a.ts',
      reason: `line 3: ADR-1 (${PATH}) forbids \`pg\`: Use the layer.`,
      remedy: /^comunicate adr show docs\/adr\/0001-layers\.md .*src\/a\.ts:3/,
    }),
  ],
  [
    'under an unreadable rule',
    unreadableRuleViolation(withFault('forbid'), 'src/a.ts', SHELL),
    having({ rule: 'decision-violated', reason: /bad forbid$/, remedy: /^comunicate send role:architect / }),
  ],
]);

table('the lines that hold forbidden text', (text, content) => lineFinder(text)(Buffer.from(content)), [
  ['each line once', 'pg', 'pg pg\nok\r\n// pg', [1, 3]],
  ['not in another case', 'pg', 'PG', []],
  ['not as a pattern', 'a.c', 'abc\na.c\n', [2]],
  ['in either Unicode form', '\u00e9', '\u00e9\ne\u0301', [1, 2]],
  ['among bytes that are not UTF-8', 'pg', [0xff, 10, 112, 103], [2]],
]);

const FILES = ['README.md', 'src/a.ts', 'src/b.js', 'src2/c.ts'];
table(
  'a record governs',
  (fields, ignoreCase = false) => pathSelector(FILES, ignoreCase)(scopeOf({ ...ACCEPTED, ...fields })),
  [
    ['a folder', { governs: ['src'] }, ['src/a.ts', 'src/b.js']],
    ['a glob', { governs: ['**/*.{ts,tsx}'] }, ['src/a.ts', 'src2/c.ts']],
    ['each file once', { governs: ['src/*.ts', 'src'] }, ['src/a.ts', 'src/b.js']],
    ['nothing by a pattern that matches none', { governs: ['lib/**'] }, []],
    ['nothing in another case', { governs: ['SRC2'] }, []],
    ['that too under core.ignorecase', { governs: ['SRC2'] }, true, ['src2/c.ts']],
    ['everything, if it only forbids', { governs: [] }, FILES],
    ['nothing, if it has neither', { governs: [], forbid: [] }, []],
  ],
);

table('`verify`, given the files and the violations', (...args) => verdictOf(...args).outcome, [
  ['a violation', ACCEPTED, 2, 1, 'violation'],
  ['none', ACCEPTED, 2, 0, 'pass'],
  ['no governed file', ACCEPTED, 0, 0, 'not-applicable'],
  ['no rule', { ...ACCEPTED, forbid: [] }, 2, 0, 'not-applicable'],
  ['a proposal, even with a bad rule', withFault('forbid', PROPOSED), 2, 0, 'not-applicable'],
  ['an unreadable rule', withFault('governs'), 2, 0, 'unknown'],
  ['an unreadable record', UNREADABLE, 2, 0, 'unknown'],
  ['rules with no status', { ...ACCEPTED, status: 'unknown' }, 2, 0, 'unknown'],
]);

pairs('the worst outcome', overallOutcome, [
  [['pass', 'unknown', 'violation'], 'violation'],
  [['pass', 'unknown'], 'unknown'],
  [['not-applicable', 'pass'], 'pass'],
  [[], 'not-applicable'],
]);

const mapping = (fields) => ({ mappings: [{ patterns: ['src', 'lib'], ...fields }] });
table(
  "other tools' settings",
  (settings) => {
    const { decisions, problems } = applySettings([{ ...PROPOSED, rawStatus: 'Live' }], {
      statuses: [],
      mappings: [],
      ...settings,
    });
    return [decisions[0].status, ...decisions[0].governs, ...problems.map(({ code }) => code)];
  },
  [
    ['add a word for a status', { statuses: [['live', 'accepted']] }, ['accepted', 'src']],
    ['map a record by its id', mapping({ id: '0001' }), ['proposed', 'src', 'lib']],
    ['map one by its path', mapping({ path: PATH }), ['proposed', 'src', 'lib']],
    ['map none that exists', mapping({ id: 'ADR-2' }), ['proposed', 'src', 'broken-link']],
  ],
);

pairs('a change may alter the records of docs/adr', (path) => mayAlterRecords(path, ['docs/adr']), [
  [PATH, true],
  ['docs/adr/0002-a.rst', true],
  ['.adr-dir', true],
  ['docs', true],
  ['docs/adr/README.md', false],
  ['docs/guide.md', false],
]);

test.run();
