// dist/hook.cjs, guard.cjs, cli.cjs and the two review*.cjs are this file. Each starts its bundle, on every commit or call.
// Compiling a bundle takes longer than running it, and Node 20 keeps no compile cache, so one is kept beside it.
const fs = require('node:fs') as typeof import('node:fs');
const { Script } = require('node:vm') as typeof import('node:vm');

/** The bundle's file name, which holds a hash of its content. */
declare const BUNDLE: string;

/**
 * V8 compiles a function when it is first called, and calls differ. So each of the first runs adds what it compiled to
 * the cache, whose last byte counts them. A cache of every function would load more slowly.
 */
const RUNS_KEPT = 20;

const file = `${__dirname}/${BUNDLE}`;
const cache = `${file}.${process.version}-${process.arch}.cache`;

function readCache(): Buffer | undefined {
  try {
    return fs.readFileSync(cache);
  } catch {
    return undefined;
  }
}

function writeCache(): void {
  const temporary = `${cache}.${process.pid}.cache`;
  try {
    const descriptor = fs.openSync(temporary, 'w');
    fs.writeFileSync(descriptor, Buffer.concat([script.createCachedData(), Buffer.of(runs + 1)]));
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    fs.renameSync(temporary, cache);
  } catch {
    // A package in a folder that cannot be written only starts more slowly.
  }
}

const kept = readCache();
const runs = kept?.at(-1) ?? 0;
const script = new Script(fs.readFileSync(file, 'utf8'), { filename: file, cachedData: kept?.subarray(0, -1) });
if (runs < RUNS_KEPT && !script.cachedDataRejected) process.once('exit', writeCache);

const load = async (name: string): Promise<unknown> => (name.endsWith('.cjs') ? require(name) : import(name));
script.runInThisContext()(require, load, __filename, module);
