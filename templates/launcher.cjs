// Written by `comunicate connect`. It starts comunicate for this project's agent client, from wherever this machine has
// it. In a clone where comunicate was never set up, it lets everything pass.
const fs = require('node:fs');
const path = require('node:path');

const [door, client] = process.argv.slice(2);
const read = (file) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8').trim() : '');

/** What git shares between the worktrees of this project, which may be a folder of a larger repository. */
function commonDir(folder) {
  const marker = path.join(folder, '.git');
  if (!fs.existsSync(marker)) return folder === path.dirname(folder) ? undefined : commonDir(path.dirname(folder));
  if (fs.statSync(marker).isDirectory()) return marker;
  const gitDir = path.resolve(folder, read(marker).replace('gitdir: ', ''));
  return path.resolve(gitDir, read(path.join(gitDir, 'commondir')));
}

function findProgram(common) {
  const inPackages = (folder) => path.join(folder, 'node_modules', 'comunicate', 'dist', 'comunicate.cjs');
  const linked = (file) => (fs.existsSync(file) ? fs.realpathSync(file) : '');
  const recorded = read(path.join(common, 'comunicate', 'program'));
  if (fs.existsSync(recorded)) return recorded;
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  return [
    inPackages(path.join(__dirname, '..', '..')),
    inPackages(path.dirname(common)),
    ...folders.flatMap((folder) => [linked(path.join(folder, 'comunicate')), inPackages(folder)]),
  ].find((file) => file.endsWith('comunicate.cjs') && fs.existsSync(file));
}

try {
  const common = commonDir(__dirname);
  if (common && ['comunicate', 'comunicate-hooks'].some((name) => fs.existsSync(path.join(common, name)))) {
    const program = findProgram(common);
    if (!program) throw new Error('the program is gone: install it again, then run `comunicate install-hooks`');
    require(program);
  } else if (door !== 'guard') throw new Error('it is not set up in this clone: run `comunicate init`');
  else {
    fs.readFileSync(0);
    if (client === 'cursor') console.log('{"permission":"allow"}');
  }
} catch (error) {
  console.error(`comunicate: ${error.message}`);
  // Clients take 1 for a pass.
  process.exitCode = 2;
}
