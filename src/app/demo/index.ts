import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { guardScenes } from './guard-scenes.js';
import { landScenes } from './land-scenes.js';
import { reviewScenes } from './review-scenes.js';
import { type DemoEvent, Stage } from './stage.js';

/** Tells each step as it ends. Nothing is left behind. */
export async function playDemo(env: NodeJS.ProcessEnv, tell: (event: DemoEvent) => void): Promise<void> {
  const folder = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'comunicate-demo-')));
  try {
    const stage = new Stage(folder, env, tell);
    await guardScenes(stage);
    await reviewScenes(stage);
    await landScenes(stage);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
