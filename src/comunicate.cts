#!/usr/bin/env node
// The program's front door. It only picks a bundle, so that no door pays for loading another.
const [door, argument, mode] = process.argv.slice(2);
const wantsHelp = argument === undefined || argument.startsWith('-') || process.argv.includes('--help');

function startGuard(): void {
  // Clients take Node's own exit code for a crash, 1, as a pass. The guard sets its own once it has decided.
  // A hook with a mode judges nothing, and must not block a prompt.
  process.exitCode = mode ? 1 : 2;
  try {
    require('./guard.cjs');
  } catch (error) {
    // The launchers of earlier versions load this file, and know how their client takes a refusal.
    if (require.main !== module)
      throw new Error(`the guard cannot start, so install comunicate again: ${(error as Error).message}`);
    console.error(`comunicate: the guard cannot start: ${(error as Error).message}\n  install comunicate again`);
  }
}

if (door === 'hook') require('./hook.cjs');
else if (door === 'guard' && !wantsHelp) startGuard();
else require('./cli.cjs');
