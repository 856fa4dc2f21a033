// Each quick bundle's starter, such as dist/hook.cjs, is this file. It runs on every commit or call.
// Compiling a bundle takes longer than running it, and Node 20 keeps no compile cache, so one is kept beside it.
const fs = require('node:fs') as typeof import('node:fs');
const { Script } = require('node:vm') as typeof import('node:vm');

/** The bundle's file name, which holds a hash of its content. */
declare const BUNDLE: string;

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
    fs.writeFileSync(descriptor, script.createCachedData());
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    fs.renameSync(temporary, cache);
  } catch {
    // A package in a folder that cannot be written only starts more slowly.
  }
}

const cachedData = readCache();
const script = new Script(fs.readFileSync(file, 'utf8'), { filename: file, cachedData });
// V8 compiles a function when it is first called, so the cache is written after the run.
if (!cachedData) process.once('exit', writeCache);

const load = async (name: string): Promise<unknown> => (name.endsWith('.cjs') ? require(name) : import(name));
script.runInThisContext()(require, load, __filename, module);
