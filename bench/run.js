// `npm run bench [-- name…]`: runs each benchmark of this folder in turn, and prints its rows.
import { readdirSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { execaSync } from 'execa';

const here = new URL('.', import.meta.url);
const words = process.argv.slice(2);
const files = readdirSync(here)
  .filter((file) => file.endsWith('.js') && /^export default/m.test(readFileSync(new URL(file, here), 'utf8')))
  .filter((file) => words.length === 0 || words.some((word) => file.includes(word)));

const git = execaSync('git', ['--version']).stdout;
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}, ${git}\n`);
console.log('| Work | Medians | Ratio | Limit |\n|---|---|---|---|');
for (const file of files) {
  const { default: measure } = await import(new URL(file, here));
  for (const { work, figure, ratio, limit } of await measure()) {
    const missed = limit !== undefined && !(ratio <= limit);
    if (missed) process.exitCode = 1;
    console.log(`| ${work} | ${figure} | ${ratio?.toFixed(2) ?? ''} | ${limit ?? ''}${missed ? ', missed' : ''} |`);
  }
}
