import type { Stage } from './stage.js';

/** Leaves `main` pushed, with the agents `frontend` (src/web), `backend` (src/api) and `devops`. */
export async function guardScenes(stage: Stage): Promise<void> {
  stage.scene('A repository with a remote, and three agents');
  stage.write({ 'README.md': '# Shop\n', 'src/types/cart.js': 'export const fields = [];\n' });
  for (const words of [
    ['git', 'init'],
    ['git', 'init', '--bare', '../origin.git'],
    ['git', 'remote', 'add', 'origin', '../origin.git'],
    ['comunicate', 'init'],
    ['git', 'add', '--all'],
    ['git', 'commit', '-m', 'Start the shop'],
    ['git', 'push', '--set-upstream', 'origin', 'main'],
  ]) {
    await stage.unseen('you', words);
  }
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
