// Runs each file of real-client tests, one at a time, in namespaces of its own: a network with only loopback, and
// processes that all end with the file, since Codex and Claude Code leave daemons.
// `node test/real-clients/run.js [file word] [test words]` keeps the files and tests whose names hold those.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const here = path.dirname(fileURLToPath(import.meta.url));
const [word = '', only = ''] = process.argv.slice(2);
const files = readdirSync(here).filter((file) => file.endsWith('.real.js') && file.includes(word));
const unshare = [
  ...(process.getuid() === 0 ? [] : ['--map-root-user']),
  ...['--net', '--pid', '--fork', '--mount-proc', '--kill-child'],
];
const PATH = [path.dirname(process.execPath), '/usr/bin', '/bin', '/usr/sbin', '/sbin'].join(':');

const failed = files.filter((file) => {
  console.log(file);
  // The shell stays as the first process, to reap the daemons' remains.
  const script = ['sh', '-c', 'ip link set lo up && "$@"; exit', 'sh', process.execPath, path.join(here, file)];
  const options = { env: { PATH, ONLY: only }, stdio: ['ignore', 'inherit', 'inherit'] };
  const { status, error } = spawnSync('unshare', [...unshare, ...script], options);
  if (error) throw error;
  return status !== 0;
});
console.log(`${files.length - failed.length} files passed, ${failed.length} failed ${failed.join(' ')}`);
process.exitCode = failed.length > 0 || files.length === 0 ? 1 : 0;
