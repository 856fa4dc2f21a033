import { undecided } from '../../base/failure.js';
import { guardShimmed } from '../../clients/guard.js';
import { repositoriesAround } from '../../clients/surroundings.js';
import { actorText, refusalText } from '../../team/wording.js';
import { callContext, within } from '../../team/workspace.js';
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
