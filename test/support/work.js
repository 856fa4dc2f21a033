// A team whose agents have worktrees of their own, for tests of unlanded work.
import { copyOf, guarded, ok, setUp } from './sandbox.js';

export const FILE = 'shared/list.txt';

/** Thirty numbered lines, with some replaced: `lines({ 3: 'new' })`. */
export function lines(changes = {}) {
  return Array.from({ length: 30 }, (_, at) => `${changes[at + 1] ?? `line ${at + 1}`}\n`).join('');
}

/** `shared/` is open to all. `a` is backend in its worktree, on `agent/backend`, and `b` is frontend in its own. */
export function team(options = {}) {
  const repo = copyOf(buildTeam, options);
  return { repo, a: repo.in('../backend'), b: repo.in('../frontend') };
}

function buildTeam({ config, ...options }) {
  const files = { [FILE]: lines(), 'shared/other.txt': lines(), 'src/api/user.txt': lines() };
  const repo = guarded({ files, config: { open: ['shared'], ...config }, ...options });
  for (const id of ['backend', 'frontend']) own(repo, id);
  return repo;
}

export function own(repo, id) {
  ok(repo.git('worktree', 'add', '-q', '-b', `agent/${id}`, repo.path(`../${id}`)));
  const worktree = repo.in(`../${id}`);
  setUp(worktree, 'bind', id);
  return worktree;
}

/** The texts of the unread mail, which is then read. */
export function mail(agent) {
  return agent.json('inbox').messages.map(({ content }) => content);
}

/** A person puts a branch into main as one new commit, and pushes it if there is a remote. */
export function squash(repo, branch) {
  ok(repo.git('merge', '-q', '--squash', branch));
  ok(repo.git('commit', '-q', '-m', `Squash ${branch}`));
  if (repo.out('remote')) ok(repo.git('push', '-q', '--no-verify'));
}
