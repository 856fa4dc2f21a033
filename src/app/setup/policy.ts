// Compiling the config, and putting it in force.

import { timestamp } from '../../core/answers/duration.js';
import { asFailure, usage } from '../../core/answers/failure.js';
import { compilePolicy } from '../../core/policy/compile.js';
import type { Policy } from '../../core/policy/policy.js';
import { parseConfig } from '../../formats/config.js';
import type { PolicyInForce } from '../../store/clone-state.js';
import { listRemotes } from '../../system/git/remotes.js';
import type { Repository } from '../../system/git/repository.js';
import { currentBranch, resolveName } from '../../system/git/run.js';
import { readConfigFile, sourceDigests } from '../../system/policy-sources.js';
import { loadDefinitions } from './definitions.js';
import { definitionFolders } from './drift.js';

/** Reads and checks the sources. It changes nothing. */
export async function compileSources(repository: Repository): Promise<Required<PolicyInForce>> {
  const { root, isGit } = repository;
  const source = readConfigFile(root);
  const config = source ? parseConfig(source.file, source.text) : {};
  const { definitions, notices } = await loadDefinitions(repository, config);
  const remotes = isGit ? listRemotes(repository) : [];
  let policy: Policy;
  try {
    policy = compilePolicy(config, { definitions, remotes });
  } catch (error) {
    throw usage(`\`${source?.file}\`: ${asFailure(error).message}`);
  }
  const origin = {
    sources: sourceDigests(root, definitionFolders(policy)),
    root,
    head: isGit ? resolveName(repository, 'HEAD') : undefined,
    branch: isGit ? currentBranch(repository) : undefined,
    compiledAt: timestamp(Date.now()),
    notices,
  };
  return { policy, origin };
}
