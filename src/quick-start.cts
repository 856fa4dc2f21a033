// dist/hook.cjs, guard.cjs, cli.cjs and the two review*.cjs are this file. Each starts its bundle, on every commit or call.
// Compiling a bundle takes longer than running it, and Node 20 keeps no compile cache, so one is kept beside it.
const fs = require('node:fs') as typeof import('node:fs');
const { Script } = require('node:vm') as typeof import('node:vm');

/** The bundle's file name, which holds a hash of its content. */
declare const BUNDLE: string;

const file = `${__dirname}/${BUNDLE}`;
const cache = `${file}.${process.version}-${process.arch}.cache`;
const source = fs.readFileSync(file, 'utf8');

/** By default V8 compiles a function only when it is called. */
function compiledWhole(): InstanceType<typeof Script> {
  const { setFlagsFromString } = require('node:v8') as typeof import('node:v8');
  setFlagsFromString('--no-lazy');
  const whole = new Script(source);
  setFlagsFromString('--lazy');
  return whole;
}

function writeCache(): void {
  const temporary = `${cache}.${process.pid}.cache`;
  try {
    const descriptor = fs.openSync(temporary, 'w');
    // One commit calls much the same functions as the next, and a smaller cache loads faster. Other calls differ.
    fs.writeFileSync(descriptor, (/^(hook|review)/.test(BUNDLE) ? script : compiledWhole()).createCachedData());
    fs.fsyncSync(descriptor);
    fs.closeSync(descriptor);
    fs.renameSync(temporary, cache);
  } catch {
    // A package in a folder that cannot be written only starts more slowly.
  }
}

let cachedData: Buffer | undefined;
try {
  cachedData = fs.readFileSync(cache);
} catch {
  process.once('exit', writeCache);
}

const script = new Script(source, { filename: file, cachedData });
const load = async (name: string): Promise<unknown> => (name.endsWith('.cjs') ? require(name) : import(name));
script.runInThisContext()(require, load, __filename, module);
