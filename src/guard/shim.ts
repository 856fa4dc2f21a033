import { guardShimmed } from '../app/clients/shim.js';
import { callContext, within } from '../app/workspace.js';
import { undecided } from '../core/answers/failure.js';
import { repositoriesAround } from '../system/clients/surroundings.js';
import { actorText, refusalText } from '../text/refusal.js';
import { writeAll } from './streams.js';

/** `shim <root> <agent> <program> <argument>…`. The shim names the agent, since a client may drop the token. */
export async function answerShim([root = '', agentId, ...command]: string[]): Promise<number> {
  const [repository] = repositoriesAround(root, process.env);
  if (!repository) throw undecided(`the repository \`${root}\` is gone`);
  const visit = callContext({ cwd: repository.root, env: process.env, door: 'guard', repository });
  visit.evidence = { binding: agentId };
  const { actor, violations } = await within(visit, (workspace) => guardShimmed(workspace, command, process.cwd()));
  if (violations.length === 0) return 0;
  writeAll(2, `${refusalText(`${actorText(actor)} cannot run this \`${command[0]}\` command`, violations)}\n`);
  return 1;
}
