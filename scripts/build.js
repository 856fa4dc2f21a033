// Builds dist/: a quick bundle for each door that starts often, and ES modules for the rest.
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildPage } from './build-page.js';
import { buildQuickDoor, QUICK_BUNDLES, SHARED } from './quick-bundles.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

/** The name in dist/ of each ES module, by its path in src/. What a quick bundle loads on demand is added. */
const entries = {
  'policy/config-schema.ts': 'config-schema',
  'doors/mcp/main.ts': 'mcp-server',
  'doors/job.ts': 'job',
  'index.ts': 'index',
  'doors/library/worker.ts': 'library-worker',
};

function entryFor(source) {
  const file = path.relative('src', source).replaceAll(path.sep, '/');
  entries[file] ??= file.replace(/\.ts$/, '').replaceAll('/', '-');
  return entries[file];
}

await Promise.all(Object.keys(QUICK_BUNDLES).map((door) => buildQuickDoor(door, entryFor)));

await build({
  ...SHARED,
  entryPoints: Object.keys(entries)
    .sort()
    .map((file) => ({ in: `src/${file}`, out: entries[file] })),
  format: 'esm',
  splitting: true,
  packages: 'external',
  chunkNames: 'chunk-[hash]',
});

await build({ ...SHARED, bundle: false, entryPoints: ['src/comunicate.cts'], outExtension: { '.js': '.cjs' } });
chmodSync('dist/comunicate.cjs', 0o755);
await buildPage();

const { configJsonSchema } = await import('../dist/config-schema.js');
writeFileSync('dist/config.schema.json', `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
