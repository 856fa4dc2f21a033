// The hooks, the client guard and the CLI start on every commit, tool call and command. Each gets one CommonJS bundle,
// which src/quick-start.cts runs from V8's code cache. What they load with `import()` stays out of the bundle.
// The code cache saves 19 ms a commit, avoiding `process.stdout` 12 ms, and loading built-in modules late 7 ms, which left
// 104 ms. That is CPU time, the least of 12 interleaved commits on 2 shared cores with Node 20.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

export const SHARED = {
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  bundle: true,
  platform: 'node',
  target: 'node20',
  outdir: 'dist',
  logLevel: 'warning',
};

/** By name in dist/, its source. The last four are no doors, but a commit or a command cannot wait for their many modules. */
export const QUICK_BUNDLES = {
  hook: 'src/doors/hook/main.ts',
  guard: 'src/doors/guard/main.ts',
  cli: 'src/doors/cli/main.ts',
  review: 'src/review/triggers.ts',
  'review-builtin': 'src/review/builtin.ts',
  input: 'src/team/operation-input.ts',
  handoff: 'src/delivery/handoff.ts',
};

/** No hook waits for these on a usual commit, so they may hold packages that are slow to load. */
const TAKE_ANY_PACKAGE = ['review-builtin', 'input', 'handoff'];

const QUICK_PACKAGES = /^(node:|picomatch|kleur|unbash|commander|fastest-levenshtein)/;
const SLOW_BUILT_INS = /^node:(child_process|crypto|module|os|zlib)$/;

/** `entryFor` names the ES module that will hold a source file. */
const keepOutOnDemand = (entryFor, takesAnyPackage) => ({
  name: 'keep-out-on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: /./ }, ({ path: wanted, kind, resolveDir }) => {
      const isOurs = wanted.startsWith('.');
      // A package's own files go into the bundle with it, however it loads them.
      if (isOurs && path.relative(SHARED.absWorkingDir, resolveDir).includes('node_modules')) return undefined;
      if (kind === 'dynamic-import') {
        const source = path.resolve(resolveDir, wanted).replace(/\.js$/, '.ts');
        const quick = isOurs && Object.keys(QUICK_BUNDLES).find((name) => path.resolve(QUICK_BUNDLES[name]) === source);
        if (quick) return { path: `./${quick}.cjs`, namespace: 'on-demand' };
        return { path: isOurs ? `./${entryFor(source)}.js` : wanted, namespace: 'on-demand' };
      }
      if (isOurs || kind === 'entry-point' || takesAnyPackage || QUICK_PACKAGES.test(wanted)) return undefined;
      return { errors: [{ text: `\`${wanted}\` is too slow for a quick bundle: reach it through import()` }] };
    });
    // Code from V8's cache cannot use `import()` itself. Importing a module that exports `then` gives what that gives.
    bundler.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path: wanted }) => ({
      contents: `export const then = (...handlers) => importOnDemand(${JSON.stringify(wanted)}).then(...handlers);`,
    }));
  },
});

/** These cost milliseconds to load, and most runs call none of them. Importing anything but a function fails the build. */
const loadOnFirstCall = {
  name: 'load-on-first-call',
  setup(bundler) {
    const namespace = 'load-on-first-call';
    bundler.onResolve({ filter: SLOW_BUILT_INS }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace }, async ({ path: wanted }) => ({
      contents: Object.entries(await import(wanted))
        .filter(([name, value]) => typeof value === 'function' && /^(?!default)[a-z]/.test(name))
        .map(([name]) => `export const ${name} = (...args) => require('${wanted}').${name}(...args);`)
        .join('\n'),
    }));
  },
};

function checkNoStdout(door, inputs) {
  const usesStdout = (file) => readFileSync(file, 'utf8').includes('process.stdout');
  const user = inputs.find((file) => !file.includes(':') && !file.includes('/kleur/') && usesStdout(file));
  if (user) throw new Error(`${user} uses process.stdout, which the ${door}'s bundle defines as undefined`);
}

/** Writes dist/<door>.cjs and its bundle. */
export async function buildQuickDoor(door, entryFor) {
  const isHot = door === 'hook' || door === 'guard';
  const { metafile } = await build({
    ...SHARED,
    entryPoints: { [door]: QUICK_BUNDLES[door] },
    entryNames: '[name]-[hash]',
    format: 'cjs',
    minify: true,
    metafile: true,
    banner: { js: '(function (require, importOnDemand, __filename, module) {' },
    footer: { js: '})' },
    define: {
      // `createRequire` takes a path as well as a URL.
      'import.meta.url': '__filename',
      // kleur asks for it as it loads, which sets up a stream. These doors write to descriptors, or to stderr.
      ...(isHot && { 'process.stdout': 'undefined' }),
    },
    // An `import()` of a computed name would be left in the bundle, where it cannot run.
    logOverride: { 'unsupported-dynamic-import': 'error' },
    plugins: [loadOnFirstCall, keepOutOnDemand(entryFor, TAKE_ANY_PACKAGE.includes(door))],
  });
  if (isHot) checkNoStdout(door, Object.keys(metafile.inputs));
  await build({
    ...SHARED,
    bundle: false,
    entryPoints: { [door]: 'src/quick-start.cts' },
    outExtension: { '.js': '.cjs' },
    define: { BUNDLE: JSON.stringify(path.basename(Object.keys(metafile.outputs)[0])) },
  });
}
