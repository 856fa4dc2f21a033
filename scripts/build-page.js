// Builds the board's page into dist/board: one script, with Preact in it, and one style sheet.
import { cpSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { SHARED } from './quick-bundles.js';

export async function buildPage() {
  await build({
    ...SHARED,
    entryPoints: ['src/doors/board/page/main.tsx', 'src/doors/board/page/main.css'],
    platform: 'browser',
    target: 'es2023',
    format: 'esm',
    outdir: 'dist/board',
    banner: { js: `/*! This file includes Preact.\n\n${readFileSync('node_modules/preact/LICENSE', 'utf8')}*/` },
  });
  for (const name of ['index.html', 'icon.svg']) cpSync(`src/doors/board/page/${name}`, `dist/board/${name}`);
}
