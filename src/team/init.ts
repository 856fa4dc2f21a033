// `init`, `apply`, and what `install-hooks` needs in place first.
import { lstatSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import { logIgnored } from '../base/debug.js';
import { addLines, removeLines } from '../base/disk.js';
import { STORE_LINK } from '../base/paths.js';
import type { Outcome } from '../base/refusal.js';
import { replaceFiles } from '../base/replace-file.js';
import { refTips } from '../git/history.js';
import { packageFile } from '../git/program.js';
import { excludeFile, homeOf, type Repository } from '../git/repository.js';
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
import { type CallContext, enterWorkspace, type Workspace, within } from './workspace.js';

/** With this line in `info/exclude`, git ignores the link in every worktree of this clone, and nowhere else. */
const EXCLUSION = `/${STORE_LINK}\n`;
const SCHEMA = 'config.schema.json';

export interface Initialised {
  /** Only the first time. */
  adminToken?: string;
  /** The starter config, if one was written. */
  created?: string;
  store: string;
  notices: string[];
}

export interface Applied {
  sources: string[];
  notices: string[];
}

/** `.comunicate`, for people to read. The code never needs it, so a file system without links does without. */
function linkStore(repository: Repository): void {
  const link = join(repository.mainRoot, STORE_LINK);
  if (!repository.isGit || lstatSync(link, { throwIfNoEntry: false })) return;
  try {
    // On Windows a junction needs no privilege.
    symlinkSync(relative(repository.mainRoot, homeOf(repository)), link, 'junction');
  } catch (error) {
    logIgnored(error);
    return;
  }
  addLines(excludeFile(repository), EXCLUSION);
}

/** Takes the link away, so that `store.dir` can put a real folder in its place and commit it. */
function unlinkStore(repository: Repository): void {
  const link = join(repository.mainRoot, STORE_LINK);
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
function starterConfig({ root }: Repository): string {
  const { folder, definitions = [] } = readDefinitions(root) ?? {};
  if (definitions.length === 0) return template();
  const team = definitions.map(({ id }) => `  ${stringify(id).trim()}: { domains: [] }\n`).join('');
  return template().replace(
    /^agents:.*/ms,
    `# Each has the role that its definition in ${folder} gives. Fill in its domains, such as [src/api].\nagents:\n${team}`,
  );
}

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
  replaceFiles([join(homeOf(repository), SCHEMA)], readFileSync(packageFile('dist', SCHEMA)));
}

/** Compiles the first policy, unless one is in force. With `offline`, no database is contacted. */
async function ensurePolicy(context: CallContext, { offline = false } = {}): Promise<void> {
  if (context.clone.hasPolicy()) return;
  const compiled = await compileSources(context.repository);
  // `store.dir` may name the link's own place.
  if (compiled.policy.store.dir) unlinkStore(context.repository);
  compiled.origin.notices.push(...adoptEarlyStore(context.repository, compiled.policy.store));
  await putInForce(context, compiled, { first: true, offline });
}

/** All that must be in place before the hooks are: the first policy, and the commits from before the guard. */
export async function prepareForHooks(context: CallContext): Promise<void> {
  // `npm install` runs this, also where the database is away or its address unknown.
  await ensurePolicy(context, { offline: true });
  await context.clone.recordBaseline(() => refTips(context.repository));
}

function writeStarter(repository: Repository): string | undefined {
  const [file = ''] = CONFIG_FILES;
  if (configFilesIn(repository.root).length > 0) return undefined;
  writeFileSync(join(repository.root, file), starterConfig(repository), { flag: 'wx' });
  return file;
}

/** Anyone may run `init` until there is an admin token. */
export async function initialise(context: CallContext, token = newToken()): Promise<Outcome<Initialised>> {
  const first = context.clone.hasPolicy() ? undefined : writeStarter(context.repository);
  await ensurePolicy(context);
  return within(context, async (workspace) => {
    // Hooks may be installed before the project is. An agent with a wrong address must not start an empty one there.
    if (workspace.policy.store.postgres && isPersonInCharge(context.evidence)) await workspace.store.create();
    const isFirst = await workspace.store.agents.update((registry) =>
      registry.adminTokenHash
        ? { result: false }
        : { state: { ...registry, adminTokenHash: hashToken(token) }, result: true },
    );
    const finish = async (): Promise<Outcome<Initialised>> => ({
      ok: true,
      adminToken: isFirst ? token : undefined,
      created: first ?? writeStarter(context.repository),
      store: workspace.store.location,
      notices: workspace.origin?.notices ?? [],
    });
    return isFirst ? finish() : asAdmin(workspace, { action: 'init' }, finish);
  });
}

async function applySources(context: CallContext, before?: Workspace): Promise<Outcome<Applied>> {
  const compiled = await compileSources(context.repository);
  const notices = [...compiled.origin.notices];
  if (before && isBehindPolicy(before))
    notices.push(
      `this branch's config is older than the one that it replaced, from ${before.origin?.root}: to go back, run \`comunicate apply\` there`,
    );
  const registry = await before?.store.agents.read().catch(logIgnored);
  await putInForce(context, compiled, { first: false });
  await within(context, async (after) => {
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
export async function applyPolicy(context: CallContext): Promise<Outcome<Applied>> {
  const inCharge = isPersonInCharge(context.evidence);
  const before = await enterWorkspace(context).catch((error) => (inCharge ? logIgnored(error) : Promise.reject(error)));
  if (!before) {
    const outcome = await applySources(context);
    await within(context, (after) => audit(after, { kind: 'person' }, { action: 'apply' }));
    return outcome;
  }
  return asAdmin(before, { action: 'apply' }, () => applySources(context, before)).finally(() => before.store.close());
}
