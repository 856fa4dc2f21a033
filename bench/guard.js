// The client guard, started as a client's hook starts it, against an empty Node start.

import { hookCommand, PROTOCOLS } from '../test/support/clients.js';
import { guarded, ok } from '../test/support/sandbox.js';
import { interleaved } from './measure.js';

const ROUNDS = 60;

export default async function () {
  const repo = guarded().write({ '../empty.cjs': '' });
  ok(repo.cli('connect', 'claude'));
  const agent = repo.as('backend');
  const { shell, edit, after } = PROTOCOLS.claude;
  // A client gives every hook's command to a shell, so the empty start gets one too.
  const inShell = (command, input) => () => ok(agent.run('sh', ['-c', command], { input }));
  const hook = (payload) => inShell(hookCommand(repo, 'claude'), JSON.stringify(payload));
  const { empty, ...calls } = await interleaved(
    {
      empty: inShell('node ../empty.cjs'),
      'on a shell command': hook(
        shell(repo.cwd, 'npm test 2>&1 | tail -5 && git add -A && git commit -m "Add paging"'),
      ),
      'on an edit': hook(edit(repo.cwd, repo.path('src/api/user.ts'))),
      'between tool calls': hook(after(repo.cwd)),
    },
    ROUNDS,
  );
  return Object.entries(calls).map(([work, time]) => ({
    work: `\`guard\` ${work}, against an empty Node start`,
    figure: `${time.toFixed(1)} ms against ${empty.toFixed(1)} ms`,
    ratio: time / empty,
    limit: work === 'on a shell command' ? 2 : undefined,
  }));
}
