import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import path from 'node:path';
import { usage } from '../../core/answers/failure.js';
import { checkLimit } from '../../core/answers/limits.js';
import type { Config, Surroundings } from '../../core/policy/compile.js';
import { type AgentDefinition, definedRoles } from '../../core/policy/definitions.js';
import type { ReviewerSettings } from '../../core/review/settings.js';
import { AGENT_DEFINITION_FOLDERS } from '../../core/rules/protected.js';
import { entry } from '../../core/team/agents.js';
import { parseAgentDefinition } from '../../formats/agent-definition.js';
import { readUserFile } from '../../system/clients/project-files.js';
import { isFolder } from '../../system/disk.js';
import type { Repository } from '../../system/git/repository.js';
import { findProgram } from '../../system/programs/find-program.js';
import { throughWsl } from '../../system/programs/tools.js';

export interface Definitions {
  folder: string;
  definitions: AgentDefinition[];
  /** Markdown files that define no agent. */
  skipped: string[];
}

/** The definitions in the named folder, or in AIOX's own. Subfolders hold agents' notes, and are not read. */
export function readDefinitions(root: string, named?: string): Definitions | undefined {
  const folder = named ?? AGENT_DEFINITION_FOLDERS.find((known) => isFolder(path.join(root, known)));
  if (folder === undefined || !isFolder(path.join(root, folder))) return undefined;
  const found: Definitions = { folder, definitions: [], skipped: [] };
  for (const name of readdirSync(path.join(root, folder)).sort()) {
    const file = `${folder}/${name}`;
    // macOS leaves `._dev.md` beside `dev.md` on some drives.
    const stats = /^[^.].*\.md$/i.test(name) ? statSync(path.join(root, file), { throwIfNoEntry: false }) : undefined;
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
export async function loadDefinitions(
  repository: Repository,
  config: Config,
): Promise<Pick<Surroundings, 'definitions'> & { notices: string[] }> {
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
