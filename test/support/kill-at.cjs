// Preloaded into `land`. It kills the process at its KILL_AT-th step, where a step is a write to the store, or, with
// KILL_STEPS=all, also the start of a program.
const childProcess = require('node:child_process');
const fs = require('node:fs');

let left = Number(process.env.KILL_AT);

function counting(owner, name, isStep) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (isStep(...args) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}

counting(fs, 'renameSync', (_, to) => /[/\\](messages|registry|review|collections)[/\\].*\.json$/.test(to));
for (const name of ['spawn', 'spawnSync']) counting(childProcess, name, () => process.env.KILL_STEPS === 'all');
require('node:module').syncBuiltinESMExports();
