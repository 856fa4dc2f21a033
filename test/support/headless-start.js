// Calls src/clients/headless.ts in this process's folder and environment: `fault <request>`, `start <request>`, or
// `run <request>`, which also starts the program on our stdin and reads its output.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { register } from 'tsx/esm/api';

register();
const { headlessFault, headlessStart } = await import('../../src/clients/headless.ts');
const { callContext, within } = await import('../../src/team/workspace.ts');

const [verb, request] = [process.argv[2], JSON.parse(process.argv[3])];
const answer = await within(callContext({ cwd: process.cwd(), env: process.env, door: 'cli' }), async (workspace) =>
  verb === 'fault' ? headlessFault(workspace, request.command) : headlessStart(workspace, request),
);
if (verb === 'run') {
  const { command, env, reader } = answer;
  const options = { env: { ...process.env, ...env }, stdio: ['inherit', 'pipe', 'pipe'] };
  const child = spawn(command[0], command.slice(1), options);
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
} else console.log(JSON.stringify(answer ?? {}));
