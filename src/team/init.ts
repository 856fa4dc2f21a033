// `init`, `apply`, and what `install-hooks` needs in place first.
import { lstatSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { stringify } from 'yaml';
import { logIgnored } from '../base/debug.js';
import { addLines, removeLines } from '../base/disk.js';
import { STORE_LINK } from '../base/paths.js';
import type { Outcome } from '../base/refusal.js';
import { replaceFiles } from '../base/replace-file.js';
import { refTips } from '../git/history.js';
import { packageFile } from '../git/program.js';
import type { Repository } from '../git/repository.js';
import { excludeFile, homeOf } from '../git/repository.js';
import { CONFIG_FILES } from '../policy/protected-rules.js';
import { configFilesIn } from '../policy/sources.js';
import type { PolicyInForce } from '../store/clone-state.js';
import { adoptEarlyStore } from '../store/contents.js';
import { openStore } from '../store/open.js';
import { newToken } from './agents.js';
import { asAdmin, audit } from './caller.js';
import { compileSources, readDefinitions } from './definitions.js';
import { isBehindPolicy } from './drift.js';
import { hashToken, isPersonInCharge } from './identity-rules.js';
import type { CallContext, Workspace } from './workspace.js';
import { enterWorkspace, within } from './workspace.js';

/** Git then ignores the link in every worktree of this clone, and nowhere else. */
const EXCLUSION = `/${STORE_LINK}\n`;

/** `.comunicate`, for people to read. The code never needs it, so a file system without links does without. */
export function linkStore(repository: Repository): void {
  const link = path.join(repository.mainRoot, STORE_LINK);
  if (!repository.isGit || lstatSync(link, { throwIfNoEntry: false })) return;
  try {
    // On Windows a junction needs no privilege.
    symlinkSync(path.relative(repository.mainRoot, homeOf(repository)), link, 'junction');
  } catch (error) {
    logIgnored(error);
    return;
  }
  addLines(excludeFile(repository), EXCLUSION);
}

/** Takes the link away, so that `store.dir` can put a real folder in its place and commit it. */
export function unlinkStore(repository: Repository): void {
  const link = path.join(repository.mainRoot, STORE_LINK);
  if (!lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  unlinkSync(link);
  removeLines(excludeFile(repository), EXCLUSION);
}

function template(): string {
  return readFileSync(packageFile('templates', 'starter-config.yaml'), 'utf8').replaceAll('\r\n', '\n');
}

/** What `setup` adds its own team to. */
export function starterWithoutTeam(): string {
  return template().replace(/^#.*\nagents:[\s\S]*/m, '');
}

/** The text of the config that `init` writes. Agent definitions take the place of its example team. */
export async function starterConfig({ root }: Repository): Promise<string> {
  const { folder, definitions = [] } = readDefinitions(root) ?? {};
  if (definitions.length === 0) return template();
  const team = definitions.map(({ id }) => `  ${stringify(id).trim()}: { domains: [] }\n`).join('');
  return template().replace(
    /^agents:.*/ms,
    `# Each has the role that its definition in ${folder} gives. Fill in its domains, such as [src/api].\nagents:\n${team}`,
  );
}

const SCHEMA = 'config.schema.json';

/** The store comes first, unless `offline`: a policy whose store cannot be made never comes into force. */
async function putInForce(
  { repository, clone }: CallContext,
  compiled: Required<PolicyInForce>,
  { first, offline }: { first: boolean; offline?: boolean },
): Promise<void> {
  const settings = compiled.policy.store;
  const isLinked = !settings.dir && !settings.postgres;
  if (!isLinked) unlinkStore(repository);
  if (!(offline && settings.postgres)) {
    const store = await openStore(repository, settings, false);
    await store.create().finally(() => store.close());
  }
  await clone.putPolicy(compiled, { first });
  if (isLinked) linkStore(repository);
  // The starter config points editors here: the package's own place differs from one machine to the next.
  replaceFiles([path.join(homeOf(repository), SCHEMA)], readFileSync(packageFile('dist', SCHEMA)));
}

/** Compiles the first policy. It never changes one that is in force. With `offline` it asks no database. */
async function ensurePolicy(visit: CallContext, { offline = false } = {}): Promise<void> {
  if (visit.clone.hasPolicy()) return;
  const compiled = await compileSources(visit.repository);
  // `store.dir` may name the link's own place.
  if (compiled.policy.store.dir) unlinkStore(visit.repository);
  compiled.origin.notices.push(...adoptEarlyStore(visit.repository, compiled.policy.store));
  await putInForce(visit, compiled, { first: true, offline });
}

/** All that must be in place before the hooks are: the first policy, and the commits from before the guard. */
export async function prepareForHooks(visit: CallContext): Promise<void> {
  // `npm install` runs this, also where the database is away or its address unknown.
  await ensurePolicy(visit, { offline: true });
  await visit.clone.recordBaseline(() => refTips(visit.repository));
}

export interface Initialised {
  /** Only the first time. */
  adminToken?: string;
  /** The starter config, if one was written. */
  created?: string;
  store: string;
  notices: string[];
}

async function writeStarter(repository: Repository): Promise<string | undefined> {
  const [file = ''] = CONFIG_FILES;
  if (configFilesIn(repository.root).length > 0) return undefined;
  writeFileSync(path.join(repository.root, file), await starterConfig(repository), { flag: 'wx' });
  return file;
}

/** Open to all until there is an admin token. */
export async function initialise(visit: CallContext): Promise<Outcome<Initialised>> {
  const first = visit.clone.hasPolicy() ? undefined : await writeStarter(visit.repository);
  await ensurePolicy(visit);
  return within(visit, async (workspace) => {
    // Hooks may be installed before the project is. An agent with a wrong address must not start an empty one there.
    if (workspace.policy.store.postgres && isPersonInCharge(visit.evidence)) await workspace.store.create();
    const token = newToken();
    const isFirst = await workspace.store.agents.update((registry) =>
      registry.adminTokenHash
        ? { result: false }
        : { state: { ...registry, adminTokenHash: hashToken(token) }, result: true },
    );
    const finish = async (): Promise<Outcome<Initialised>> => ({
      ok: true,
      adminToken: isFirst ? token : undefined,
      created: first ?? (await writeStarter(visit.repository)),
      store: workspace.store.location,
      notices: workspace.origin?.notices ?? [],
    });
    return isFirst ? finish() : asAdmin(workspace, { action: 'init' }, finish);
  });
}

export interface Applied {
  sources: string[];
  notices: string[];
}

async function applySources(visit: CallContext, before?: Workspace): Promise<Outcome<Applied>> {
  const compiled = await compileSources(visit.repository);
  const notices = [...compiled.origin.notices];
  if (before && isBehindPolicy(before))
    notices.push(
      `this branch's config is older than the one that it replaced, from ${before.origin?.root}: to go back, run \`comunicate apply\` there`,
    );
  const registry = await before?.store.agents.read().catch(logIgnored);
  await putInForce(visit, compiled, { first: false });
  await within(visit, async (after) => {
    if (!before || after.store.location === before.store.location) return;
    notices.push(
      `the store is now ${after.store.location}, and what ${before.store.location} holds stays there: move it with \`comunicate store export\` under the old setting and \`comunicate store import\` under the new`,
    );
    // Without an admin token of its own, the new store would give one to whoever runs `init` next.
    await after.store.agents.update((state) => ({
      state: state.adminTokenHash ? undefined : { ...state, adminTokenHash: registry?.adminTokenHash },
      result: undefined,
    }));
  });
  return { ok: true, sources: Object.keys(compiled.origin.sources), notices };
}

/** A person can apply over a damaged policy, or away from a store that is gone. */
export async function applyPolicy(visit: CallContext): Promise<Outcome<Applied>> {
  const inCharge = isPersonInCharge(visit.evidence);
  const before = await enterWorkspace(visit).catch((error) => (inCharge ? undefined : Promise.reject(error)));
  if (!before) {
    const outcome = await applySources(visit);
    await within(visit, (after) => audit(after, { kind: 'person' }, { action: 'apply' }));
    return outcome;
  }
  return asAdmin(before, { action: 'apply' }, () => applySources(visit, before)).finally(() => before.store.close());
}
