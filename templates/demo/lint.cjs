// The demo's reviewer. It stands in for a real linter, which the demo cannot count on being installed.
const { readFileSync } = require('node:fs');

const RULES = [
  [/\bvar /, 'ERROR', 'use const, not var'],
  [/\beval\(/, 'ERROR', 'eval runs its input as code'],
  [/TODO/, 'WARNING', 'unfinished work'],
];

for (const path of process.argv.slice(2).filter((name) => name.endsWith('.js'))) {
  for (const [at, text] of readFileSync(path, 'utf8').split('\n').entries()) {
    const location = { path, range: { start: { line: at + 1 } } };
    for (const [pattern, severity, message] of RULES) {
      if (pattern.test(text)) console.log(JSON.stringify({ message, severity, location }));
    }
  }
}
