// Runs each test file of a suite in a process of its own, and adds up what uvu reports.
//   node test/run.js [--suite <name>] [--reverse | --shuffle <seed>] [--test <text>] [word…]
// Words keep the files whose path holds one of them. `--test` keeps the tests whose name holds the text.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';

/** How the paths of each suite's files start. The first match counts, and a file with none belongs to `main`. */
const SUITES = {
  main: [
    // Pure, but too slow for `unit`.
    'formats/shell.',
    // The central file of each area whose other files are in `slow`.
    'clients/guard.',
    'decisions/forbidden-text.',
    'install/commands.',
    'land/queue.',
    'mcp/claims.',
    'person/needs.',
    'review/commit.',
    'setup/setup.',
    'work/conflicts.',
  ],
  unit: ['unit/', 'formats/', 'review/rules.', 'review/story.'],
  slow: [
    'backlog/',
    'install/',
    'stress/',
    'clients/',
    'decisions/',
    'land/',
    'mcp/',
    'person/',
    'review/',
    'setup/',
    'work/',
  ],
  services: ['services/'],
  clients: ['real-clients/'],
};

const { values: flags, positionals: words } = parseArgs({
  allowPositionals: true,
  options: {
    suite: { type: 'string', multiple: true },
    reverse: { type: 'boolean' },
    shuffle: { type: 'string' },
    test: { type: 'string' },
  },
});
const suites = flags.suite ?? (words.length > 0 ? ['main', 'unit', 'slow'] : ['main', 'unit']);
const unknown = suites.find((name) => !Object.hasOwn(SUITES, name));
if (unknown !== undefined) {
  console.error(`There is no suite \`${unknown}\`; there are ${Object.keys(SUITES).join(', ')}.`);
  process.exit(2);
}

const here = path.dirname(fileURLToPath(import.meta.url));
const suiteOf = (file) => Object.keys(SUITES).find((name) => SUITES[name].some((s) => file.startsWith(s))) ?? 'main';
const queue = readdirSync(here, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== 'tools')
  .flatMap(({ name }) => readdirSync(path.join(here, name), { recursive: true }).map((file) => path.join(name, file)))
  .map((file) => file.replaceAll(path.sep, '/'))
  .filter((file) => file.endsWith('.test.js') && suites.includes(suiteOf(file)))
  .filter((file) => words.length === 0 || words.some((word) => file.includes(word)))
  .sort()
  // The short files go last, so that no core waits for a long one at the end.
  .sort((a, b) => (suiteOf(a) === 'unit') - (suiteOf(b) === 'unit'));
const isArranged = flags.reverse || flags.shuffle !== undefined || flags.test !== undefined;
const totals = { passed: 0, failed: 0, skipped: 0 };
const prepared = mkdtempSync(path.join(tmpdir(), 'comunicate-prepared-'));
process.on('exit', () => rmSync(prepared, { recursive: true, force: true }));

/** Whether a module, or one that it imports, imports TypeScript. The others start faster without tsx. */
function needsTsx(file, seen = new Set()) {
  if (seen.has(file)) return false;
  seen.add(file);
  if (!file.endsWith('.js') || !existsSync(file)) return true;
  return [...readFileSync(file, 'utf8').matchAll(/(?:from |import[ (])['`](\.[^'`]+)/g)]
    .filter(([, name]) => !name.includes('/dist/'))
    .some(([, name]) => needsTsx(path.resolve(file, '..', name), seen));
}

async function runFile(file) {
  const preloads = [
    ...(needsTsx(path.join(here, file)) ? ['--import', 'tsx'] : []),
    ...(isArranged ? ['--import', './test/support/order.js'] : []),
  ];
  const { all, failed, durationMs } = await execa(process.execPath, [...preloads, path.join(here, file)], {
    cwd: path.dirname(here),
    env: { NO_COLOR: '1', TEST_ORDER: JSON.stringify(flags), TEST_PREPARED: prepared },
    stdin: 'ignore',
    all: true,
    reject: false,
    timeout: 15 * 60_000,
  });
  const count = (label) => Number(new RegExp(`^  ${label}: +(\\d+)`, 'm').exec(all)?.[1] ?? 0);
  const passed = count('Passed');
  const skipped = count('Skipped');
  // A file that dies, or runs nothing, is a failure even though uvu counted none.
  const failures = Math.max(count('Total') - passed, failed || passed + skipped === 0 ? 1 : 0);
  totals.passed += passed;
  totals.skipped += skipped;
  totals.failed += failures;
  console.log(`${failures ? 'FAIL' : 'ok  '} ${file} (${passed} in ${(durationMs / 1000).toFixed(1)} s)`);
  if (failures) console.log(all);
}

// One more than there are cores, since tests also wait for timers and for the disk.
await Promise.all(
  Array.from({ length: availableParallelism() + 1 }, async () => {
    while (queue.length > 0) await runFile(queue.shift());
  }),
);
console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;
