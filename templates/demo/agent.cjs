// The demo's agent. It writes a file named after its task and hands it off, but gives up on a task that cannot be done.
const { execSync } = require('node:child_process');
const { mkdirSync, readFileSync, writeFileSync } = require('node:fs');

const prompt = readFileSync(0, 'utf8');
const task = process.env.COMUNICATE_TASK;

if (prompt.includes('payment provider')) {
  console.log('I found no key for the payment provider.');
  process.exit(1);
}
mkdirSync('docs', { recursive: true });
writeFileSync(`docs/${task}.md`, `${prompt.split('\n')[0]}\n`);
execSync(`git add docs && git commit -m "Write the page of ${task}" && comunicate handoff`, { stdio: 'inherit' });
