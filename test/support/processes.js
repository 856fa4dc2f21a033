import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as assert from 'uvu/assert';

/** Starts a child in its own group and one in a session of its own, writes down all three, and waits. */
export const HANG = `
const start = (detached) => require('node:child_process').spawn(process.execPath, ['-e', 'setTimeout(() => {}, 120000)'], { detached, stdio: 'inherit' }).pid;
fs.writeFileSync(process.env.PIDS + '.tmp', JSON.stringify([process.pid, start(false), start(true)]));
fs.renameSync(process.env.PIDS + '.tmp', process.env.PIDS);`;

export async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    assert.ok(tries < 1200, `never true: ${condition}`);
    await sleep(50);
  }
}

export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container nobody may collect an orphan that has ended.
    return !(existsSync('/proc') && readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z '));
  } catch {
    return false;
  }
}
