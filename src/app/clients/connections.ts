// Whether what `connect` wrote still guards: for `doctor`, and for `run` before it starts a client.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { Client } from '../../core/clients/client.js';
import { isPersonInCharge } from '../../core/team/admin.js';
import { ourHooks } from '../../formats/clients/hooks.js';
import type { StoreFault } from '../../store/store.js';
import { readUserFile } from '../../system/clients/project-files.js';
import type { Repository } from '../../system/git/repository.js';
import type { CallContext } from '../workspace.js';
import { connectClient, homeSettings, isConnected, outdatedFiles } from './connect.js';

/** A worktree's conversations use the hooks, and the trust, of the main checkout. */
export function trustFaults({ mainRoot: root, env }: Repository, client: Client): StoreFault[] {
  const { file } = client.hooks;
  const hooks = client.untrusted ? ourHooks(readUserFile(root, file), file) : [];
  if (hooks.length === 0) return [];
  const untrusted = client.untrusted?.(homeSettings(client, env), { root, file: path.join(root, file), hooks }) ?? [];
  const problem = `${client.title} does not trust ${untrusted.join(', ')}, and skips such hooks in silence`;
  return untrusted.length > 0 ? [{ problem, help: client.steps[0] }] : [];
}

export function connectionFaults(visit: CallContext, client: Client): StoreFault[] {
  const { repository, evidence } = visit;
  const { root } = repository;
  if (!repository.isGit || !isConnected(root, client)) return [];
  const outdated = outdatedFiles(visit, client);
  if (outdated.length === 0) return trustFaults(repository, client);
  const state = (file: string): string => `${file} is ${existsSync(path.join(root, file)) ? 'out of date' : 'gone'}`;
  const problem = `${client.title}'s files need renewing: ${outdated.map(state).join(', ')}`;
  if (!isPersonInCharge(evidence)) return [{ problem, help: `a person can run \`comunicate connect ${client.id}\`` }];
  const repair = async (): Promise<string> => {
    const files = connectClient(visit, client.id).changes.map(({ file }) => file);
    return `renewed ${files.join(', ')}: commit them, and restart ${client.title}`;
  };
  return [{ problem, repair }, ...trustFaults(repository, client)];
}
