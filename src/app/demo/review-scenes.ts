import { type Stage, template } from './stage.js';

const STORY = 'docs/stories/1.1.orders.md';

const REVIEW_CONFIG = `review:
  reviewers:
    - preset: builtin
    - { name: lint, command: [node, tools/lint.cjs], format: rdjsonl, on: [commit, handoff] }
  fixer: { command: [node, tools/fix.cjs] }
`;

/** Follows `guardScenes`. */
export async function reviewScenes(stage: Stage): Promise<void> {
  stage.write({
    '.comunicaterc': REVIEW_CONFIG,
    'tools/lint.cjs': template('lint.cjs'),
    'tools/fix.cjs': template('fix.cjs'),
    [STORY]: '# Story 1.1: Orders\n\n## Status\n\nInProgress\n\n## Dev Notes\n\nOrders come in pages.\n',
  });
  for (const words of [
    ['comunicate', 'apply'],
    ['git', 'add', '--all'],
    ['git', 'commit', '-m', 'Add a reviewer and a fixer'],
    ['git', 'push'],
    ['git', 'switch', '--create', 'orders'],
  ]) {
    await stage.unseen('you', words);
  }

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
