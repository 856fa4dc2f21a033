// Builds the board's page into dist/board: one script, with Preact and jsdiff in it, and one style sheet.
import { cpSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { SHARED } from './quick-bundles.js';

const LIBRARIES = { preact: 'Preact', diff: 'jsdiff' };

export async function buildPage() {
  const notices = Object.entries(LIBRARIES).map(
    ([folder, name]) =>
      `/*! This file includes ${name}.\n\n${readFileSync(`node_modules/${folder}/LICENSE`, 'utf8')}*/`,
  );
  await build({
    ...SHARED,
    entryPoints: ['src/doors/board/page/main.tsx', 'src/doors/board/page/main.css'],
    platform: 'browser',
    target: 'es2023',
    format: 'esm',
    outdir: 'dist/board',
    banner: { js: notices.join('\n') },
  });
  for (const name of ['index.html', 'icon.svg']) cpSync(`src/doors/board/page/${name}`, `dist/board/${name}`);
}
