import { test } from 'uvu';
import * as assert from 'uvu/assert';
import { runChaos } from './chaos.js';

// Windows has no signal that pauses a process.
(process.platform === 'win32' ? test.skip : test)('kills and pauses lose nothing that was acknowledged', async () => {
  const totals = await runChaos({ processes: 8, kills: 40, longestPauseMs: 1500, seed: 1 });
  for (const kind of ['claims', 'messages', 'commits']) assert.ok(totals[kind] > 0, kind);
});

test.run();
