#!/usr/bin/env node
// The program's front door. It only picks a bundle, so that no door pays for loading another.
const [door, argument] = process.argv.slice(2);
const wantsHelp = argument === undefined || argument.startsWith('-') || process.argv.includes('--help');
const load = (bundle: string): unknown => (bundle.endsWith('.cjs') ? require(bundle) : import(bundle));

if (door === 'hook') load('./hook.cjs');
else if (door === 'guard' && !wantsHelp) load('./guard.cjs');
else load('./cli.js');
