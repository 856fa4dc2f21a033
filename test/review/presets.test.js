// These programs need accounts or downloads, so scripts stand in for them and play their documented output.
import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { FIX_WORDS, reviewed, tool, withTools } from '../support/reviewers.js';
import { emptyFolder, guarded, ok, refused } from '../support/sandbox.js';

const A = 'src/api/a.py';
const onPosix = process.platform === 'win32' ? test.skip : test;

function onBranch(reviewers, ...tools) {
  const backend = withTools(guarded({ config: { review: { reviewers } } }).as('backend'), ...tools);
  ok(backend.git('switch', '-qc', 'feature'));
  ok(backend.commit({ [A]: 'x = 1\n' }));
  return backend;
}

const coderabbit = (help) =>
  tool(
    `if (args.includes('--help')) console.log('${help}');
    else if (calls === 2 && process.env.LIMITED) {
      print({ type: 'error', errorType: 'rate_limit', recoverable: true, metadata: { waitTime: '7 minutes' } });
      process.exitCode = 1;
    } else {
      const fileName = require('node:child_process').execFileSync('git', ['diff', '--name-only', 'base'], { encoding: 'utf8' }).trim();
      print({ type: 'finding', severity: 'major', fileName, codegenInstructions: 'around lines 4 - 6, close it' });
      print({ type: 'complete', status: 'review_completed', findings: 1 });
    }`,
    'coderabbit',
  );

test('CodeRabbit runs at handoff only, sees the change through git, and a rate limit is not remembered', () => {
  const rabbit = coderabbit('--uncommitted --fresh --use-credits');
  const backend = onBranch([{ preset: 'coderabbit' }], rabbit).with({ LIMITED: '1' });
  assert.equal(rabbit.calls(), []);
  refused(backend.cli('handoff'), 'review-inconclusive', 'rate limited for 7 minutes');
  const [{ severity, path, line }] = backend.json('handoff').review.documented;
  assert.equal([severity, path, line], ['HIGH', A, 4]);
  assert.is(rabbit.calls()[3].args.join(' '), 'review --agent --uncommitted --base base --fresh');
  ok(backend.cli('handoff'));
  assert.is(rabbit.calls().length, 4);
});

onPosix('an older CodeRabbit, through WSL, gets the flags that it knows', () => {
  const rabbit = coderabbit('-t, --type');
  const wsl = tool(
    `process.exitCode = require('node:child_process').spawnSync(args[1], args.slice(2), { stdio: 'inherit' }).status;`,
    'wsl',
  );
  const backend = onBranch([{ preset: 'coderabbit-wsl', command: ['~/coderabbit'] }], wsl);
  assert.is(backend.with({ HOME: rabbit.folder }).json('review', '--committed').review.documented.length, 1);
  assert.is(rabbit.calls()[1].args.join(' '), 'review --agent -t uncommitted --base base');
});

test('CodeRabbit must name each file as read, but for those that it never reads', () => {
  const ending = `{ type: 'complete', status: 'review_completed', findings: 0, ...JSON.parse(process.env.ENDING) }`;
  const backend = onBranch([{ preset: 'coderabbit' }], tool(`print(${ending});`, 'coderabbit'));
  ok(backend.commit({ 'src/api/b.py': 'b\n', 'src/api/c.py': 'c\n', 'src/api/uv.lock': 'd\n', 'src/api/e.png': '\0' }));
  const review = (more) => backend.with({ ENDING: JSON.stringify(more) }).cli('review', '--fresh');
  refused(review({ reviewedFiles: [A] }), 'review-inconclusive', 'unreviewed: src/api/b.py, src/api/c.py [');
  assert.match(ok(review({ reviewedFiles: [A], unreviewedFileCount: 0 })).stdout, '1 file passed');
  assert.is(
    ok(review({ reviewedFiles: [A, 'src/api/b.py', 'src/api/c.py'] })).stdout,
    '3 files passed review by coderabbit.\nNot searched by any reviewer: src/api/e.png, src/api/uv.lock\n',
  );
});

test('a tool that parses `git diff` gets a plain one, whatever the settings and attributes say', () => {
  const gitleaks = tool(
    `const diff = require('node:child_process').execFileSync('git', ['diff', '-U0', '--no-ext-diff', '--staged', '.'], { encoding: 'utf8' });
    const results = [...diff.matchAll(/^\\+\\+\\+ b\\/(.*)\\n@@ .*\\n\\+LEAK/gm)].map(([, uri]) =>
      ({ message: { text: 'leak' }, locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine: 1 } } }] }));
    print({ runs: [{ results }] });`,
    'gitleaks',
  );
  const files = { '.gitattributes': '*.env -diff\n*.pem binary\n*.doc diff=hide\n' };
  const backend = withTools(
    guarded({ config: { review: { reviewers: [{ preset: 'gitleaks' }] } }, files }).as('backend'),
    gitleaks,
  );
  const settings = {
    'color.ui': 'always',
    'color.diff': 'always',
    'diff.noprefix': 'true',
    'diff.hide.textconv': 'true',
  };
  for (const setting of Object.entries(settings)) ok(backend.git('config', '--global', ...setting));
  const leaks = ['txt', 'env', 'pem', 'doc'].map((kind) => `src/api/a.${kind}`);
  refused(backend.commit(Object.fromEntries(leaks.map((path) => [path, 'LEAK\n']))), 'review-failed', ...leaks);
});

test('Ruff, semgrep and gitleaks each have their levels and paths understood', () => {
  const sarif = (name, uri, result, rules = []) =>
    tool(
      `const locations = [{ physicalLocation: { artifactLocation: { uri: ${uri} }, region: { startLine: 1 } } }];
      print({ runs: [{ tool: { driver: { rules: ${JSON.stringify(rules)} } }, results: [{ ...${JSON.stringify(result)}, ruleId: 'R', message: { text: 'm' }, locations }] }] });`,
      name,
    );
  const tools = [
    sarif('ruff', `require('node:url').pathToFileURL(args.at(-1)).href`, { level: 'error' }),
    sarif('semgrep', 'args.at(-1)', {}, [{ id: 'R', defaultConfiguration: { level: 'error' } }]),
    sarif('gitleaks', `'${A}'`, {}),
  ];
  const reviewers = ['ruff', 'semgrep', 'gitleaks'].map((preset) => ({ preset, on: ['handoff'] }));
  const { findings } = JSON.parse(
    refused(onBranch(reviewers, ...tools).cli('handoff', '--json'), 'review-failed').stdout,
  ).review;
  assert.equal(
    findings.map(({ reviewer, severity, path }) => `${reviewer} ${severity} ${path}`),
    reviewers.map(({ preset }) => `${preset} CRITICAL ${A}`),
  );
  const [{ args }] = tools[2].calls();
  assert.ok(args.includes('--redact') && !args.includes(A));
});

for (const [preset, flags] of Object.entries({
  claude: '--permission-mode acceptEdits',
  codex: 'exec --sandbox workspace-write',
  gemini: '--approval-mode auto_edit',
  aider: '--no-auto-commits',
})) {
  test(`the fixer ${preset} gets the findings as data, outside its command line`, () => {
    const readsPrompt = `const prompt = args.includes('--message-file') ? read(args.at(-2)) : input;`;
    const fixer = tool(`${readsPrompt} if (prompt.includes('found BAD')) ${FIX_WORDS}`, preset);
    const { backend } = reviewed({ review: { fixer: { preset } }, agents: { backend: { domains: ['src'] } } });
    ok(withTools(backend, fixer).commit({ [A]: 'BAD\n' }));
    assert.is(backend.read(A), 'good\n');
    assert.match(fixer.calls()[0].args.join(' '), flags);
    assert.not.match(fixer.calls()[0].args.join(' '), 'found BAD');
  });
}

test('forbidden text is a critical finding, and the fixer is told the decision', () => {
  const record = `---\nstatus: accepted\ngoverns: ["src/api/**"]\nforbid:\n  - { text: import pg, message: Use the repository layer. }\n---\n# 1. No SQL in the API\n\n## Decision\n\nGo through repositories.\n`;
  const { backend, fixer } = reviewed({
    fixer: `fs.writeFileSync('${A}', 'import repositories\\n');`,
    files: { 'docs/adr/0001-no-sql.md': record },
  });
  assert.match(ok(backend.commit({ [A]: 'import pg\n' })).all, `fixed: ${A}:1 CRITICAL decisions/decision-violated`);
  assert.match(fixer.calls()[0].input, /Use the repository layer[\s\S]*No SQL in the API/);
});

test('a reviewer that cannot run as written is an error of the config', () => {
  for (const [reviewer, cause] of [
    ['{ preset: coderabbit, on: [commit] }', 'takes minutes'],
    ['{ command: npm test }', 'list of words'],
    ['{ name: mine }', 'needs a `preset` or a `command`'],
    ['{ preset: eslnt }', 'eslint'],
  ]) {
    const { code, all } = emptyFolder()
      .write({ '.comunicaterc': `review:\n  reviewers:\n    - ${reviewer}\n` })
      .cli('init');
    assert.is(code, 2);
    assert.match(all, cause);
  }
});

test.run();
