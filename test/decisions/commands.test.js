import { symlinkSync } from 'node:fs';
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { PG, RECORD, record } from '../support/decisions.js';
import { emptyFolder, guarded, ok, repository } from '../support/sandbox.js';

const plain = (title, status = 'Accepted') => `# ${title}\n\n## Status\n\n${status}\n`;
const titles = (repo, ...args) => repo.json('adr', 'list', ...args).adrs.map(({ title }) => title);

function failing(repo, code, ...args) {
  const result = repo.cli('adr', ...args, '--json');
  assert.is(result.code, code, result.all);
  return JSON.parse(result.stdout);
}

test('the folder is the flag, the config, then what other tools name, then a usual one', () => {
  const folders = ['docs/decisions', 'brains', 'tools', 'guard', 'config', 'flag'];
  const repo = guarded({ agents: {}, hooks: false });
  assert.equal(titles(repo), []);
  repo.write(Object.fromEntries(folders.map((folder) => [`${folder}/0001-a.md`, plain(folder)])));
  assert.equal(titles(repo.write({ 'docs/adr/README.md': 'moved' })), ['docs/decisions']);
  assert.equal(titles(repo.write({ '.log4brains.yml': 'project:\n  adrFolder: ./brains\n' })), ['brains']);
  assert.equal(titles(repo.write({ '.adr-dir': '\ufefftools/\r\n' })), ['tools']);
  assert.equal(titles(repo.write({ '.adrguard.yml': 'schema-version: 1\nadr-directory: guard\n' })), ['guard']);
  ok(repo.write({ '.comunicaterc': 'decisions: { directory: config }' }).cli('apply'));
  assert.equal(titles(repo.in('flag')), ['config']);
  assert.equal(titles(repo, '--adr-directory', '.\\flag\\'), ['flag']);
  for (const bad of ['../work/flag', 'gone', repo.path('flag')]) failing(repo, 2, 'list', '--adr-directory', bad);
});

test('lists, searches and shows, also outside git, and reports one bad file', () => {
  const repo = emptyFolder().write({
    'doc/adr/0001-a.md': `${plain('Fila única', 'Superseded by [b](0002-b.md)')}\nKafka \u001b[2J here.\n`,
    'doc/adr/0002-b.md': plain('Kafka'),
    'doc/adr/0003-c.md': Buffer.from([0xff, 0, 1]),
  });
  const { adrs, problems } = repo.json('adr', 'list');
  assert.equal(adrs[1], {
    id: 'ADR-2',
    title: 'Kafka',
    status: 'accepted',
    rawStatus: 'Accepted',
    path: 'doc/adr/0002-b.md',
  });
  assert.equal(
    problems.map(({ path }) => path),
    ['doc/adr/0003-c.md'],
  );
  assert.equal(titles(repo, 'KAFKA'), ['Kafka', 'Fila única']);
  assert.equal(titles(repo, 'unica', 'kafka'), ['Fila única']);
  assert.equal(titles(repo, '--status', 'accepted'), ['Kafka']);
  for (const name of ['0002', 'adr-2', './doc/adr/0002-b.md']) {
    assert.equal(
      repo.json('adr', 'show', name).relationships.map(({ type, id }) => [type, id]),
      [['supersedes', 'ADR-1']],
    );
  }
  assert.match(ok(repo.cli('adr', 'show', '1')).stdout, 'Kafka \\u001b[2J here.');
  failing(repo, 2, 'show', '9');
});

test('validate exits 1 for errors, and 0 for warnings', () => {
  const repo = repository({ files: { [RECORD]: record() } });
  assert.equal(
    repo.json('adr', 'validate').problems.map(({ code }) => code),
    ['unmatched-pattern'],
  );
  repo.write({
    'src/domain/a.js': '',
    'docs/adr/0001-twin.md': `${plain('Twin')}\n[ok](/src/domain/) [no](gone.png)\n`,
  });
  const { problems } = failing(repo, 1, 'validate');
  assert.equal(
    problems.map(({ code, line }) => [code, line]),
    [
      ['duplicate-number', undefined],
      ['broken-link', 7],
      ['duplicate-number', undefined],
    ],
  );
  assert.match(failing(repo, 2, 'show', '1').error.message, 'several records');
});

test('a second folder of records is not left out in silence', () => {
  const repo = repository().write({ 'docs/adr/1.md': plain('A'), 'docs/decisions/1.md': plain('B') });
  assert.match(ok(repo.cli('adr', 'list')).stderr, /docs.decisions: warning: .*second-folder/);
});

test('reads nothing through a link', () => {
  const repo = repository({ files: { [RECORD]: record() } }).write({ '../outside/0005-a.md': plain('Elsewhere') });
  symlinkSync(repo.path('../outside/0005-a.md'), repo.path('docs/adr/0005-a.md'));
  symlinkSync(repo.path('../outside'), repo.path('docs/adr/sub'));
  symlinkSync(repo.path('..'), repo.path('up'));
  symlinkSync(repo.path('../outside/0005-a.md'), repo.path('.adr-dir'));
  const runs = [
    ['list'],
    ['show', '5'],
    ['validate'],
    ['list', '--adr-directory', 'up/outside'],
    ['list', '--adr-directory', 'docs/adr/sub'],
  ];
  for (const args of runs) {
    const { all } = repo.cli('adr', ...args);
    assert.not.match(all, 'Elsewhere');
    assert.match(all, 'symbolic link');
  }
  assert.equal(titles(repo, 'elsewhere'), []);
});

test('impact takes paths, the staged change, a base, or all that is not committed', () => {
  const repo = repository({
    files: {
      [RECORD]: record(),
      'docs/adr/0002-sql.md': record({ status: 'rejected', governs: '**/*.sql' }),
      'db/a.sql': '',
      'src/domain/a.js': 'a',
    },
  });
  const impact = (shell, ...args) =>
    shell.json('adr', 'impact', ...args).decisions.map(({ id, paths }) => `${id} ${paths}`);
  assert.equal(impact(repo.in('src'), 'domain/new.js', '../db'), ['ADR-1 src/domain/new.js', 'ADR-2 db/a.sql']);
  assert.equal(impact(repo, 'src'), ['ADR-1 src/domain/a.js']);
  ok(repo.git('switch', '-q', '-c', 'work'));
  ok(repo.git('mv', 'src/domain/a.js', 'a.js'));
  repo.write({ 'b.sql': '' });
  assert.equal(impact(repo, '--staged'), ['ADR-1 src/domain/a.js']);
  ok(repo.git('commit', '-q', '-m', 'move'));
  assert.equal(impact(repo), ['ADR-2 b.sql']);
  assert.equal(impact(repo, '--base', 'main'), ['ADR-1 src/domain/a.js', 'ADR-2 b.sql']);
  for (const args of [['--base=--output=x'], ['--base', 'main', '--staged'], ['../x']])
    failing(repo, 2, 'impact', ...args);
});

test('verify gives each outcome, with the commit checked', () => {
  const repo = repository({
    files: {
      [RECORD]: record(),
      'docs/adr/0002-b.md': record({ text: 'alpha' }),
      'docs/adr/0003-c.md': record({ status: 'proposed' }),
      'src/domain/a.js': PG,
    },
  });
  const outcomes = ({ results }) => results.map(({ id, outcome }) => `${id} ${outcome}`);
  const whole = failing(repo, 1, 'verify');
  assert.equal(outcomes(whole), ['ADR-1 violation', 'ADR-2 pass', 'ADR-3 not-applicable']);
  assert.equal([whole.commit, whole.results[0].violations[0].line], [repo.out('rev-parse', 'HEAD'), 1]);
  ok(repo.commit({ 'src/domain/a.js': `${PG}b\n` }));
  assert.is(repo.json('adr', 'verify', '--base', 'HEAD~1').outcome, 'pass');
  assert.is(
    outcomes(failing(repo.stage({ 'src/domain/b.js': 'alpha' }), 1, 'verify', '--staged'))[0],
    'ADR-2 violation',
  );
  ok(repo.commit({ 'docs/adr/0003-c.md': record({ status: 'acepted' }) }));
  assert.is(failing(repo, 3, 'verify', '--base', 'HEAD').outcome, 'unknown');
});

test('in a fresh clone, verify finds the folder that the config names', () => {
  const files = { '.comunicaterc': 'decisions: { directory: notes }', 'notes/1.md': record(), 'src/domain/a.js': PG };
  assert.is(failing(repository({ files }), 1, 'verify').outcome, 'violation');
});

test('1,000 records are read, and one more names the limit', () => {
  const repo = repository().write(
    Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`adr/${n}-a.md`, plain('T')])),
  );
  assert.is(titles(repo).length, 1000);
  assert.match(failing(repo.write({ 'adr/more.md': '' }), 2, 'list').error.message, '1,000 decision records');
});

test.run();
