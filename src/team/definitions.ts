// Compiles the policy from the config and the agent definitions.

import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { entry } from '../base/collections.js';
import { isFolder } from '../base/disk.js';
import { asFailure, usage } from '../base/failure.js';
import { checkLimit } from '../base/limits.js';
import { timestamp } from '../base/text.js';
import { readUserFile } from '../git/project-files.js';
import { listRemotes } from '../git/remotes.js';
import type { Repository } from '../git/repository.js';
import { currentBranch, resolveName } from '../git/run.js';
import { parseAgentDefinition } from '../policy/agent-definition.js';
import { parseConfig } from '../policy/config.js';
import type { AgentDefinition, Config, Policy, Surroundings } from '../policy/policy-rules.js';
import { compilePolicy, definedRoles } from '../policy/policy-rules.js';
import { AGENT_DEFINITION_FOLDERS } from '../policy/protected-rules.js';
import type { ReviewerSettings } from '../policy/review-settings.js';
import { readConfigFile, sourceDigests } from '../policy/sources.js';
import { findProgram, throughWsl } from '../process/find-program.js';
import { spawnSync } from '../process/spawn.js';
import type { PolicyInForce } from '../store/clone-state.js';
import { definitionFolders } from './drift.js';

interface Definitions {
  folder: string;
  definitions: AgentDefinition[];
  /** Markdown files that define no agent. */
  skipped: string[];
}

/** The definitions in the named folder, or in AIOX's own. Subfolders hold agents' notes, and are not read. */
export function readDefinitions(root: string, named?: string): Definitions | undefined {
  const folder = named ?? AGENT_DEFINITION_FOLDERS.find((known) => isFolder(join(root, known)));
  if (folder === undefined || !isFolder(join(root, folder))) return undefined;
  const found: Definitions = { folder, definitions: [], skipped: [] };
  for (const name of readdirSync(join(root, folder)).sort()) {
    const file = `${folder}/${name}`;
    // macOS leaves `._dev.md` beside `dev.md` on some drives.
    const stats = /^[^.].*\.md$/i.test(name) ? statSync(join(root, file), { throwIfNoEntry: false }) : undefined;
    if (!stats?.isFile()) continue;
    checkLimit('configBytes', stats.size, file);
    const definition = parseAgentDefinition(readUserFile(root, file), file);
    const twin = found.definitions.find(({ id }) => id === definition?.id);
    if (twin)
      throw usage(`${twin.file} and ${file} both define \`${twin.id}\``, 'remove one, or change its `agent.id`');
    if (definition) found.definitions.push(definition);
    else if (!/^readme\b/i.test(name)) found.skipped.push(file);
  }
  return found;
}

function installedCoderabbit({ root, env }: Repository, expected: string | undefined): ReviewerSettings | undefined {
  if (findProgram('coderabbit', root, env)) return { preset: 'coderabbit', on: ['handoff'] };
  if (expected && findProgram(expected, root, env))
    return { preset: 'coderabbit', command: [expected], on: ['handoff'] };
  if (process.platform !== 'win32') return undefined;
  const [wsl = '', ...args] = throughWsl([expected ?? 'coderabbit', '--version']);
  const works = spawnSync(wsl, args, { env, timeout: 30_000, windowsHide: true }).status === 0;
  return works ? { preset: 'coderabbit-wsl', command: [expected ?? 'coderabbit'], on: ['handoff'] } : undefined;
}

/** The roles that agent definitions give, and what a person should be told about them. */
function loadDefinitions(
  repository: Repository,
  config: Config,
): Pick<Surroundings, 'definitions'> & { notices: string[] } {
  const found = readDefinitions(repository.root, config.agentDefinitions);
  if (!found) {
    const named = config.agentDefinitions;
    return { notices: named ? [`there is no folder \`${named}\`, so no agent definitions were read`] : [] };
  }
  const { folder, definitions, skipped } = found;
  const roles = definedRoles(definitions);
  const notices = skipped.map((file) => `\`${file}\` has no YAML block that defines an agent, and was passed over`);

  // A role's list replaces the project's, so CodeRabbit joins a copy of that.
  const shared = config.review?.reviewers ?? [{ preset: 'builtin' }];
  const wanting = shared.some(({ preset }) => preset?.startsWith('coderabbit'))
    ? []
    : definitions.filter(({ id, coderabbit }) => coderabbit && !entry(config.roles ?? {}, id)?.review?.reviewers);
  const reviewer =
    wanting.length > 0 &&
    installedCoderabbit(repository, wanting.find(({ coderabbit }) => coderabbit?.path)?.coderabbit?.path);
  if (reviewer) {
    for (const { id, review } of wanting)
      roles[id] = { ...roles[id], review: { ...review, reviewers: [...shared, reviewer] } };
  } else if (wanting.length > 0) {
    const ids = wanting.map(({ id }) => id).join(', ');
    notices.push(
      `CodeRabbit is not installed, so the handoffs of ${ids} go without it: install it, then run \`comunicate apply\``,
    );
  }
  return { definitions: { folder, roles }, notices };
}

/** Reads and checks the sources, without putting the policy in force. */
export async function compileSources(repository: Repository): Promise<Required<PolicyInForce>> {
  const { root, isGit } = repository;
  const source = readConfigFile(root);
  const config = source ? parseConfig(source.file, source.text) : {};
  const { definitions, notices } = loadDefinitions(repository, config);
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
