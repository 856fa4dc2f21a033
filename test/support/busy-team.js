// A small shop's repository in the middle of a working day, for looking at the board.
import { randomUUID } from 'node:crypto';
import { renameSync } from 'node:fs';
import path from 'node:path';
import { sendMessage } from '../../src/mail/send.js';
import { upgradedWork } from '../../src/records/version-1.js';
import { callContext, within } from '../../src/team/workspace.js';
import { guarded, ok, refused } from './sandbox.js';

const FOLDERS = {
  'src/api': 14,
  'src/models': 9,
  'src/web/components': 31,
  'src/web/pages': 12,
  'src/types': 4,
  'test/e2e': 11,
  docs: 8,
  deploy: 6,
  scripts: 3,
};
const FILES = ['README.md', 'LICENSE', 'package.json', 'package-lock.json', 'src/types/order.ts'];
const CONFIG = { open: ['package-lock.json'], protected: ['.github'] };
const AGENTS = {
  architect: { domains: ['docs'] },
  backend: { domains: ['src/api', 'src/models'] },
  devops: { domains: ['deploy', 'scripts'] },
  frontend: { domains: ['src/web'] },
  qa: { domains: ['test'] },
};

export const minutesAgo = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();

/** Runs a use case as this caller, with no process of its own. */
export function acting({ cwd, env }, work) {
  return within(callContext({ cwd, env, door: 'library' }), work);
}

export function inStore(shell, work) {
  return acting(shell, ({ store }) => work(store));
}

export function replace(collection, fields) {
  return collection.update((state) => ({ state: { ...state, ...fields } }));
}

export function letter(senderId, to, content, { minutes = 0, ...fields } = {}) {
  const id = randomUUID();
  const sentAt = minutesAgo(minutes);
  return { id, threadId: id, senderId, to, content, type: 'text', priority: 'normal', sentAt, ...fields };
}

export function task(id, title, status, assignee, dependencies = []) {
  const times = { createdAt: minutesAgo(50), updatedAt: minutesAgo(20) };
  return { id, title, description: '', status, assignee, dependencies, createdBy: '(person)', ...times };
}

export function handoff(agentId, branch, title, fields = {}) {
  const kept = { commit: 'c'.repeat(40), documented: [], receipts: [], hasBundle: false, createdAt: minutesAgo(12) };
  return { id: randomUUID(), agentId, branch, title, ...kept, ...fields };
}

/** Tasks and handoffs are short to write as version 1 had them, so they are given that way. */
export async function putWork(store, tasks, handoffs) {
  const work = upgradedWork({ tasks, handoffs });
  await replace(store.handoffs, { handoffs: work.handoffs });
  await replace(store.tasks, { tasks: work.tasks });
}

export function halt(agentId, branch, finding) {
  const findings = [{ id: '3f9c1a7be2', reviewer: 'eslint', severity: 'CRITICAL', ...finding }];
  return { agentId, branch, failures: 3, findings, wholeBranch: true, haltedAt: minutesAgo(4) };
}

async function fillStore(store) {
  const request = letter(
    'frontend',
    'backend',
    'I need `nextCursor` on Order. Can you add it while you hold the file?',
    {
      type: 'assistance_request',
      priority: 'high',
      minutes: 9,
    },
  );
  const notice = letter('devops', '*', 'The staging database is migrated. Rebase before you hand off.', {
    minutes: 21,
  });
  await store.mail.deliver(notice, ['architect', 'backend', 'frontend', 'qa']);
  await store.mail.deliver(request, ['backend']);
  for (const id of ['backend', 'frontend', 'qa']) await store.mail.take(id, { limit: 10 });
  const reply = { threadId: request.id, replyTo: request.id, minutes: 2 };
  await store.mail.deliver(letter('backend', 'frontend', 'Added. I will release it after this commit.', reply), [
    'frontend',
  ]);
  const tasks = [
    task('T1', 'Agree the orders contract', 'done', 'architect'),
    task('T2', 'Paginate the orders API', 'in_progress', 'backend', ['T1']),
    task('T3', 'Endless scroll in the order list', 'in_progress', 'frontend'),
    task('T4', 'Test checkout end to end', 'blocked', 'qa', ['T2']),
    task('T5', 'Document the cursor format', 'open'),
  ];
  await replace(store.tasks, { tasks });
  const finding = { rule: 'no-undef', path: 'test/e2e/checkout.js', line: 41, message: "'cart' is not defined." };
  await replace(store.reviews, { attempts: [halt('qa', 'checkout-tests', finding)] });
}

/** `build` makes the repository, from the options that `guarded` takes. */
export async function busyTeam(build = guarded) {
  const numbered = Object.entries(FOLDERS).flatMap(([folder, count]) =>
    Array.from({ length: count }, (_, index) => `${folder}/file-${index}.ts`),
  );
  const files = Object.fromEntries([...FILES, ...numbered].map((file) => [file, '\n']));
  const made = build({ config: CONFIG, agents: AGENTS, files, hooks: false });
  renameSync(made.cwd, made.path('../shop'));
  // With a `comunicate` on PATH, commands on the page are written without this machine's folders.
  const repo = made.in('../shop').write({ '../bin/comunicate': '' });
  repo.env = { ...repo.env, PATH: `${repo.env.PATH}${path.delimiter}${repo.path('../bin')}` };
  ok(repo.cli('install-hooks'));

  const claim = (id, file, minutes, reason) => repo.as(id).cli('claim', file, '--minutes', minutes, '--reason', reason);
  ok(claim('backend', 'src/types/order.ts', '24', 'adding the cursor fields'));
  ok(claim('frontend', 'package.json', '4', 'adding a virtual list'));
  ok(claim('qa', 'src/web/pages', '55', 'test ids for checkout'));
  refused(repo.as('qa').commit({ 'src/api/orders.ts': 'edit\n' }), 'unclaimed-file');
  ok(repo.git('reset', '-q', '--hard'));
  refused(claim('frontend', 'src/types/order.ts', '10', 'a cursor'), 'claimed-by-other');
  ok(repo.as('devops').cli('whoami'));
  await inStore(repo, fillStore);
  return repo;
}

/** The busy team, with a request to the person, work at each stage, and two worktrees that conflict. */
export async function busyDay(build) {
  const repo = await busyTeam(build);
  for (const [branch, text] of Object.entries({ paging: 'cursor\n', scroll: 'offset\n' })) {
    const worktree = repo.with({ GIT_CONFIG_PARAMETERS: "'core.hooksPath=/dev/null'" }).worktree(branch);
    ok(worktree.commit({ 'src/types/order.ts': text }));
  }
  const text = 'May I change `.github/workflows/ci.yml`? The checkout tests need a database service.';
  await acting(repo.as('devops'), (workspace) => sendMessage(workspace, { to: 'person', text }));
  const returned = { at: minutesAgo(6), reason: 'merge-conflict', summary: 'conflicts with `main` in deploy/app.yml' };
  const handoffs = [
    handoff('architect', 'contract', 'Agree the orders contract', { workTaskId: 'T1', landedAt: minutesAgo(31) }),
    handoff('devops', 'cache', 'Cache the build', { returned, returns: 1 }),
    handoff('backend', 'order-index', 'Index orders by date', { createdAt: minutesAgo(3) }),
  ];
  await inStore(repo, async (store) => putWork(store, (await store.tasks.read()).tasks, handoffs));
  return repo;
}
