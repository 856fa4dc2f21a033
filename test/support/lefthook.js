// The real lefthook, and configs whose jobs write to the log of `hooks.js`.
import { createRequire } from 'node:module';
import path from 'node:path';
import { log, TOOLS } from './hooks.js';

export const LEFTHOOK = createRequire(import.meta.url)(path.join(TOOLS, 'lefthook', 'get-exe.js')).getExePath();

export const job = (event, words = event) => `${event}:\n  commands:\n    job:\n      run: ${log(words)}\n`;

export const CONFIG = job('pre-commit') + job('pre-push');
