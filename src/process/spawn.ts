// Node's two ways to start a program, with a line in the debug log. They keep Node's types.
import { spawnSync as run, type SpawnOptions, type SpawnSyncOptions, spawn as start } from 'node:child_process';
import { timeProgram } from '../base/debug.js';

export const spawn = ((program: string, args: string[], options: SpawnOptions) => {
  const ended = timeProgram([program, ...args]);
  return start(program, args, options).once('exit', ended);
}) as typeof start;

export const spawnSync = ((program: string, args: string[], options: SpawnSyncOptions) => {
  const ended = timeProgram([program, ...args]);
  const result = run(program, args, options);
  ended();
  return result;
}) as typeof run;
