// Builds dist/. Hooks and the client guard start on every commit and tool call, so each gets a small CommonJS bundle
// of its own. What those load with `import()` stays out of them, and becomes an entry of the ES module build.
import { chmodSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const shared = { bundle: true, platform: 'node', target: 'node20', outdir: 'dist', logLevel: 'warning' };
const onDemand = {};

const keepOutOnDemand = {
  name: 'keep-out-on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: /^[^.]/ }, (request) => {
      if (request.kind === 'entry-point' || /^(node:|picomatch|kleur|unbash)/.test(request.path)) return undefined;
      if (request.kind === 'dynamic-import') return { path: request.path, external: true };
      return { errors: [{ text: `\`${request.path}\` is too slow for a small bundle: reach it through import()` }] };
    });
    bundler.onResolve({ filter: /^\./ }, (request) => {
      if (request.kind !== 'dynamic-import') return undefined;
      const source = path.resolve(request.resolveDir, request.path).replace(/\.js$/, '');
      const name = path.relative('src', source).replaceAll(path.sep, '-');
      onDemand[name] = `${source}.ts`;
      return { path: `./${name}.js`, external: true };
    });
  },
};

// These cost milliseconds to load, and most runs call none of them. In a small bundle each loads at its first call.
const loadOnFirstCall = {
  name: 'load-on-first-call',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(child_process|crypto|module|os|zlib)$/ }, ({ path, kind }) =>
      kind === 'import-statement' ? { path, namespace: 'lazy' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => ({
      contents: Object.entries(await import(path))
        .filter(([name, value]) => typeof value === 'function' && /^(?!default)[a-z]/.test(name))
        .map(([name]) => `export const ${name} = (...args) => require('${path}').${name}(...args);`)
        .join('\n'),
    }));
  },
};

// kleur asks `process.stdout` as it loads, which sets up a stream. The doors choose the colour themselves.
const quietKleur = {
  name: 'quiet-kleur',
  setup(bundler) {
    bundler.onLoad({ filter: /kleur[\\/]index/ }, (file) => ({
      contents: readFileSync(file.path, 'utf8').replaceAll('process.stdout', 'undefined'),
    }));
  },
};

for (const door of ['hook', 'guard']) {
  const { outputFiles } = await build({
    ...shared,
    entryPoints: { [door]: `src/${door}/main.ts` },
    entryNames: '[name]-[hash]',
    format: 'cjs',
    minify: true,
    write: false,
    // `createRequire` takes a path as well as a URL.
    define: { 'import.meta.url': '__filename' },
    plugins: [loadOnFirstCall, keepOutOnDemand, quietKleur],
  });
  const [bundle] = outputFiles;
  await build({
    ...shared,
    bundle: false,
    entryPoints: { [door]: 'src/quick-start.cts' },
    outExtension: { '.js': '.cjs' },
    define: { BUNDLE: JSON.stringify(path.basename(bundle.path)) },
  });
  // src/quick-start.cts calls this function. Code from V8's cache cannot use `import()` itself.
  const body = bundle.text.replace(/\bimport\((?=")/g, 'importOnDemand(');
  writeFileSync(bundle.path, `(function(require,importOnDemand,__filename){${body}})`);
}

await build({
  ...shared,
  entryPoints: {
    ...onDemand,
    'config-schema': 'src/formats/config-schema.ts',
    cli: 'src/cli/main.ts',
    'mcp-server': 'src/mcp/main.ts',
    index: 'src/index.ts',
    'library-worker': 'src/library/worker.ts',
  },
  format: 'esm',
  splitting: true,
  packages: 'external',
  chunkNames: 'chunk-[hash]',
});

await build({ ...shared, bundle: false, entryPoints: ['src/comunicate.cts'], outExtension: { '.js': '.cjs' } });
chmodSync('dist/comunicate.cjs', 0o755);
cpSync('src/board/page', 'dist/board', { recursive: true });

const { configJsonSchema } = await import('../dist/config-schema.js');
writeFileSync('dist/config.schema.json', `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
