// Runs each test file in a process of its own, and adds up what uvu reports.
// `node test/run.js [word…]` keeps the files whose path holds one of the words. `--services` runs test/services
// instead, which needs PostgreSQL and Chromium.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const here = path.dirname(fileURLToPath(import.meta.url));
const services = process.argv.includes('--services');
const words = process.argv.slice(2).filter((word) => !word.startsWith('--'));
const queue = readdirSync(here, { withFileTypes: true })
  .filter((entry) => entry.isDirectory() && entry.name !== 'tools' && (entry.name === 'services') === services)
  .flatMap(({ name }) => readdirSync(path.join(here, name), { recursive: true }).map((file) => path.join(name, file)))
  .filter((file) => file.endsWith('.test.js') && (words.length === 0 || words.some((word) => file.includes(word))))
  .sort();
const totals = { passed: 0, failed: 0, skipped: 0 };

async function runFile(file) {
  const { all, failed, durationMs } = await execa(process.execPath, ['--import', 'tsx', path.join(here, file)], {
    cwd: path.dirname(here),
    env: { NO_COLOR: '1' },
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

await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    while (queue.length > 0) await runFile(queue.shift());
  }),
);
console.log(`${totals.passed} passed, ${totals.failed} failed${totals.skipped ? `, ${totals.skipped} skipped` : ''}`);
process.exitCode = totals.failed > 0 || totals.passed === 0 ? 1 : 0;
