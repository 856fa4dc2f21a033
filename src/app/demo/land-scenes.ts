import { type Stage, template } from './stage.js';

const LAND_CONFIG = `open: [README.md]
land:
  checks: [{ name: tests, command: [node, tools/check.cjs] }]
`;

/** Follows `reviewScenes`. */
export async function landScenes(stage: Stage): Promise<void> {
  await stage.unseen('you', ['git', 'switch', 'main']);
  stage.write({
    '.comunicaterc': LAND_CONFIG,
    'tools/check.cjs': template('check.cjs'),
    'src/api/cart.js': 'export const cart = { sum: 0 };\n',
  });
  for (const words of [
    ['comunicate', 'apply'],
    ['git', 'add', '--all'],
    ['git', 'commit', '-m', 'Add the tests'],
    ['git', 'push'],
  ]) {
    await stage.unseen('you', words);
  }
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
