// The demo's fixer. Like a linter's own, it can mend only some faults.
const { readFileSync, writeFileSync } = require('node:fs');

for (const { path } of require(process.env.COMUNICATE_FINDINGS)) {
  writeFileSync(path, readFileSync(path, 'utf8').replace(/\bvar /g, 'const '));
}
