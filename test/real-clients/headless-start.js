// Starts a client on its driver in this folder, with our stdin, and prints what its reader made of the output.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { register } from 'tsx/esm/api';

register();
const { headlessStart } = await import('../../src/clients/headless.ts');
const { callContext, within } = await import('../../src/team/workspace.ts');

const context = callContext({ cwd: process.cwd(), env: process.env, door: 'cli' });
const { command, env, reader } = await within(context, async (workspace) =>
  headlessStart(workspace, JSON.parse(process.argv[2])),
);
const child = spawn(command[0], command.slice(1), {
  env: { ...process.env, ...env },
  stdio: ['inherit', 'pipe', 'pipe'],
});
const progress = [];
for (const stream of ['stdout', 'stderr']) {
  createInterface(child[stream]).on('line', (line) => {
    console.log(line.slice(0, 500));
    progress.push(reader.read(line, stream));
  });
}
const [code] = await once(child, 'close');
const ending = { ...reader.end(code ?? undefined), session: reader.session, progress: progress.filter(Boolean) };
console.log(`ENDING ${JSON.stringify(ending)}`);
