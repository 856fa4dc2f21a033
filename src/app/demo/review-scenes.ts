import type { Stage } from './stage.js';

export async function reviewScenes(_stage: Stage): Promise<void> {}
