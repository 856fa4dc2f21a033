// Fixtures for the tests of what the client guard says about commands that change files.
import * as assert from 'uvu/assert';
import { client } from './clients.js';
import { guarded, ok, setUp } from './sandbox.js';

export function project() {
  const names = [
    'src/api/user.js',
    'src/api/held.js',
    'src/web/app.js',
    'src/web/other.js',
    'lib/a.js',
    'lib/b.txt',
    'src/top.js',
  ];
  const files = Object.fromEntries(names.map((name) => [name, 'old\n']));
  return guarded({ files: { ...files, '.gitignore': 'dist\n*.pyc\n' } });
}

/** One checkout with unsaved work of two agents. `frontend` has claimed a file in the domain of `backend`. */
export function sharedCheckout() {
  const repo = project();
  ok(repo.as('frontend').cli('claim', 'src/api/held.js'));
  return repo.write({
    'src/api/user.js': 'mine\n',
    'src/api/new.js': 'mine\n',
    'src/api/held.js': 'theirs\n',
    'src/web/new.js': 'theirs\n',
    'src/web/cache.pyc': '',
    'dist/out.js': '',
    'out.log': '',
  });
}

export function boundWorktree(repo, agent) {
  const worktree = repo.worktree(agent);
  setUp(worktree, 'bind', agent);
  return worktree;
}

export const lines = (text) => text.raw[0].trim().split(/\s*\n\s*/);

/** Asserts that each command is refused under the rule, or with no rule that each passes. */
export function judged(shell, rule, commands) {
  const agent = client(shell);
  const wrong = commands.flatMap((command) => {
    const { code, all, denial } = agent.shell(command);
    return code === 0 && (rule ? denial?.includes(`[${rule}]`) : all === '') ? [] : `${command} => ${denial ?? all}`;
  });
  assert.is(wrong.join('\n'), '');
}

/** Runs each remedy of a refusal as it is printed, after the guard has let it through. */
export function followRemedies(shell, { denial }) {
  const remedies = denial.split('\n').filter((line) => line.startsWith('    '));
  assert.ok(remedies.length > 0);
  judged(shell, undefined, remedies);
  for (const remedy of remedies) ok(shell.run('sh', ['-c', remedy]));
}
