// The demo's scenes.

import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type DemoEvent, DemoStage, template } from './stage.js';

const STORY = 'docs/stories/1.1.orders.md';

const REVIEW_CONFIG = `review:
  reviewers:
    - preset: builtin
    - { name: lint, command: [node, tools/lint.cjs], format: rdjsonl, on: [commit, handoff] }
  fixer: { command: [node, tools/fix.cjs] }
`;

const LAND_CONFIG = `open: [README.md]
land:
  checks: [{ name: tests, command: [node, tools/check.cjs] }]
`;

const BACKLOG = `- [ ] Describe the cart
- [ ] Describe the checkout
  after: Describe the cart
- [ ] Call the payment provider
`;

/** Leaves `main` pushed, with the agents `frontend` (src/web), `backend` (src/api) and `devops`. */
async function guardScenes(stage: DemoStage): Promise<void> {
  stage.scene('A repository with a remote, and three agents');
  stage.write({ 'README.md': '# Shop\n', 'src/types/cart.js': 'export const fields = [];\n' });
  await stage.prepare([
    ['git', 'init'],
    ['git', 'init', '--bare', '../origin.git'],
    ['git', 'remote', 'add', 'origin', '../origin.git'],
    ['comunicate', 'init'],
    ['git', 'add', '--all'],
    ['git', 'commit', '-m', 'Start the shop'],
    ['git', 'push', '--set-upstream', 'origin', 'main'],
  ]);
  await stage.run('you', ['comunicate', 'install-hooks']);
  await stage.createAgent('frontend', '--domain', 'src/web');
  await stage.createAgent('backend', '--domain', 'src/api');
  await stage.createAgent('devops');

  stage.scene('An agent commits in its own domain');
  await stage.commit('frontend', 'Add the cart page', { 'src/web/cart.js': 'export const title = "Cart";\n' });

  stage.scene('Outside it, the commit is refused, also with --no-verify');
  const shared = { 'src/types/cart.js': 'export const fields = ["total"];\n' };
  await stage.commit('frontend', 'Add the total', shared, 'unclaimed-file');
  await stage.run('frontend', ['git', 'commit', '--no-verify', '-m', 'Add the total'], 'unclaimed-file');

  stage.scene('With a claim it passes, and nobody else gets the file meanwhile');
  await stage.run('frontend', ['comunicate', 'claim', 'src/types/cart.js', '--reason', 'adding the total']);
  await stage.run('backend', ['comunicate', 'claim', 'src/types'], 'claimed-by-other');
  await stage.commit('frontend', 'Add the total', shared);
  await stage.run('frontend', ['comunicate', 'release']);

  stage.scene('Only devops pushes');
  await stage.run('frontend', ['git', 'push'], 'push-not-allowed');
  await stage.run('devops', ['git', 'push']);
}

/** Follows `guardScenes`. */
async function reviewScenes(stage: DemoStage): Promise<void> {
  stage.write({
    '.comunicaterc': REVIEW_CONFIG,
    'tools/lint.cjs': template('lint.cjs'),
    'tools/fix.cjs': template('fix.cjs'),
    [STORY]: '# Story 1.1: Orders\n\n## Status\n\nInProgress\n\n## Dev Notes\n\nOrders come in pages.\n',
  });
  await stage.prepare([
    ['comunicate', 'apply'],
    ['git', 'add', '--all'],
    ['git', 'commit', '-m', 'Add a reviewer and a fixer'],
    ['git', 'push'],
    ['git', 'switch', '--create', 'orders'],
  ]);

  stage.scene('With a reviewer and a fixer configured, a commit heals itself');
  await stage.commit('backend', 'Add orders', {
    'src/api/orders.js': 'export var pageSize = 20; // TODO: let callers choose\n',
  });
  await stage.run('backend', ['git', 'show', 'HEAD:src/api/orders.js']);

  stage.scene('What the fixer cannot mend goes back to the agent');
  await stage.commit(
    'backend',
    'Add filters',
    { 'src/api/filter.js': 'export const parse = (text) => eval(text);\n' },
    'review-failed',
  );

  stage.scene('After two more tries the review halts, and calls for a person');
  const again = ['git', 'commit', '-m', 'Add filters'];
  await stage.unseen('backend', again, 'review-failed');
  await stage.run('backend', again, 'review-failed');
  await stage.run('devops', ['comunicate', 'inbox']);
  await stage.run('you', ['comunicate', 'review', '--reset']);
  await stage.commit('backend', 'Add filters', {
    'src/api/filter.js': 'export const parse = (text) => JSON.parse(text);\n',
  });

  stage.scene('The dev hands the branch off, and devops ships it');
  await stage.run('backend', ['comunicate', 'handoff', '--story', STORY]);
  await stage.run('backend', ['git', 'show', `HEAD:${STORY}`]);
  await stage.run('devops', ['comunicate', 'ship', '--no-pr']);
}

/** Follows `reviewScenes`. */
async function landScenes(stage: DemoStage): Promise<void> {
  await stage.unseen('you', ['git', 'switch', 'main']);
  stage.write({
    '.comunicaterc': LAND_CONFIG,
    'tools/check.cjs': template('check.cjs'),
    'src/api/cart.js': 'export const cart = { sum: 0 };\n',
  });
  await stage.prepare([
    ['comunicate', 'apply'],
    ['git', 'add', '--all'],
    ['git', 'commit', '-m', 'Add the tests'],
    ['git', 'push'],
  ]);
  for (const id of ['backend', 'frontend']) await stage.addWorktree(id);

  stage.scene('Two agents start in worktrees of their own, and a conflict is seen before it is committed');
  await stage.run('backend', ['comunicate', 'start', 'Rename sum']);
  await stage.run('frontend', ['comunicate', 'start', 'Show the sum']);
  await stage.commit('backend', 'Rename sum to total', {
    'src/api/cart.js': 'export const cart = { total: 0 };\n',
    'README.md': '# Shop, with totals\n',
  });
  stage.write({ 'README.md': '# Shop, with sums\n' }, 'frontend');
  await stage.run('frontend', ['comunicate', 'conflicts']);
  await stage.run('frontend', ['git', 'restore', 'README.md']);

  stage.scene('Each branch passes the tests, but together they fail: one lands, and the other goes back');
  await stage.commit('frontend', 'Show the sum', { 'src/web/cart.js': 'export const label = (cart) => cart.sum;\n' });
  await stage.run('backend', ['comunicate', 'handoff']);
  await stage.run('frontend', ['comunicate', 'handoff']);
  await stage.run('devops', ['comunicate', 'land'], 'checks-failed');

  stage.scene('Its author follows the message, and then it lands too');
  await stage.run('frontend', ['comunicate', 'inbox']);
  await stage.run('frontend', ['comunicate', 'sync']);
  await stage.commit('frontend', 'Use the total', {
    'src/web/cart.js': 'export const label = (cart) => cart.total;\n',
  });
  await stage.run('frontend', ['comunicate', 'handoff']);
  await stage.run('devops', ['comunicate', 'land']);
}

/** Follows `landScenes`. */
async function workScenes(stage: DemoStage): Promise<void> {
  stage.write({ '../backlog.md': BACKLOG, '../agent.cjs': template('agent.cjs') });
  // As a merged pull request would, so that the report has only the backlog.
  await stage.unseen('devops', ['comunicate', 'land', 'orders']);
  stage.scene('A backlog in the evening, and a report in the morning');
  await stage.run('you', ['comunicate', 'task', 'import', '../backlog.md']);
  await stage.run(
    'you',
    ['comunicate', 'work', '--attempts', '2', '--', 'node', '../agent.cjs'],
    /2 of 3 tasks landed/,
  );
}

/** Tells each step as it ends. Nothing is left behind. */
export async function playDemo(env: NodeJS.ProcessEnv, tell: (event: DemoEvent) => void): Promise<void> {
  const folder = realpathSync.native(mkdtempSync(join(tmpdir(), 'comunicate-demo-')));
  try {
    const stage = new DemoStage(folder, env, tell);
    await guardScenes(stage);
    await reviewScenes(stage);
    await landScenes(stage);
    await workScenes(stage);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
