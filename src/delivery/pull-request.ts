// Opens a handoff's pull request with `gh`.

import { logIgnored } from '../base/debug.js';
import { asFailure, undecided } from '../base/failure.js';
import { maskAddresses } from '../base/masking-rules.js';
import { baseOf } from '../commits/fetch-base.js';
import { addressesOf } from '../git/remotes.js';
import { networkEnvironment, SILENCE_SECONDS } from '../git/run.js';
import { interruptibly } from '../process/process-tree.js';
import { runProgram } from '../process/run.js';
import type { Handoff } from '../records/handoffs.js';
import { excerpt, type ToolOutput } from '../review/formats/output.js';
import { codeSpan, findingNotes } from '../review/report-rules.js';
import type { Workspace } from '../team/workspace.js';
import { located } from '../toolchain/environment.js';

/** GitHub takes 65,536 characters, and a note has at most about 900. */
const NOTES_WRITTEN = 60;
const REQUEST_ADDRESS = /https?:\/\/\S+\/pull\/\d+/;

// https://user@github.com/shop/web.git, ssh://git@github.com:22/shop/web and git@github.com:shop/web.git
const ADDRESS =
  /^(?:(?:https?|ssh|git):\/\/(?:[^/]*@)?([^/:]+)(?::\d+)?\/|(?:[^/]*@)?([^/:]{2,}):\/?)([^/]+)\/([^/]+?)(?:\.git)?\/?$/;

interface HostedRepository {
  /** `owner/name`, with the host in front unless it is GitHub's own. */
  name: string;
  owner: string;
}

/** A remote's address, as `gh` names a repository. Returns undefined for a folder, or an address of another shape. */
export function hostedRepository(address: string): HostedRepository | undefined {
  const [, webHost, sshHost, owner, name] = ADDRESS.exec(address) ?? [];
  const host = webHost ?? sshHost;
  if (!host || !owner) return undefined;
  // `work` and `github.com-work` are aliases in an SSH config, which `gh --repo` would not follow.
  const isOwnHost = host.includes('.') && !/(^|\.)github\.com($|[-_])/i.test(host);
  return { name: [...(isOwnHost ? [host] : []), owner, name].join('/'), owner };
}

function bodyOf({ agentId, commit, story, documented }: Handoff): string {
  const notes = findingNotes(documented, NOTES_WRITTEN);
  const lines = [
    `Handed off${agentId ? ` by \`${agentId}\`` : ''} at ${commit}.`,
    ...(story ? ['', `Story: ${codeSpan(story)}`] : []),
    ...(notes.length > 0 ? ['', '## Review findings left open', '', ...notes] : []),
  ];
  return `${lines.join('\n')}\n`;
}

/** Left to itself, `gh` picks a remote, where a branch of the same name may hold somebody else's commits. */
async function headFlags(workspace: Workspace, branch: string, remote: string): Promise<string[]> {
  const hosted = (name: string, forPush: boolean): HostedRepository | undefined =>
    addressesOf(workspace.repository, name, { forPush }).map(hostedRepository).find(Boolean);
  const base = await baseOf(workspace).catch(logIgnored);
  const [target, source] = [hosted(base?.remote ?? remote, false), hosted(remote, true)];
  const head = target && source && source.name !== target.name ? `${source.owner}:${branch}` : branch;
  return [...(target ? ['--repo', target.name] : []), '--head', head];
}

/** Returns the pull request's address. If the branch has a pull request already, the text becomes a comment there. */
export async function openPullRequest(
  workspace: Workspace,
  handoff: Handoff,
  { remote, draft, again }: { remote: string; draft: boolean; again: string },
): Promise<string> {
  const { root: cwd, env } = workspace.repository;
  const { branch, baseBranch, title } = handoff;
  const failure = (cause: string): Error =>
    undecided(
      `\`${branch}\` is pushed, but \`gh\` failed: ${maskAddresses(cause).replace(/\s+/g, ' ')}`,
      `mend that and run \`${again}\` again, or finish without a pull request: \`${again} --no-pr\``,
    );
  const gh = (args: string[]): Promise<ToolOutput> =>
    interruptibly(async (interrupted) => {
      // `gh` prints only when it is done. A signal of `AbortSignal.timeout` would be collected before it fires.
      const clock = new AbortController();
      const silent = undecided(`it was silent for ${SILENCE_SECONDS} seconds`);
      const timer = setTimeout(() => clock.abort(silent), SILENCE_SECONDS * 1000).unref();
      return runProgram(located(['gh', 'pr', ...args, '--body-file', '-'], cwd, env), {
        cwd,
        env: { ...networkEnvironment({ root: cwd, env }), GH_PROMPT_DISABLED: '1' },
        input: bodyOf(handoff),
        signal: AbortSignal.any([interrupted, clock.signal]),
      }).finally(() => clearTimeout(timer));
    }).catch((error) => Promise.reject(failure(asFailure(error).message)));

  const flags = [
    ...(await headFlags(workspace, branch, remote)),
    ...(baseBranch ? ['--base', baseBranch] : []),
    '--title',
    title,
    ...(draft ? ['--draft'] : []),
  ];
  const created = await gh(['create', ...flags]);
  if (created.status === 0) return REQUEST_ADDRESS.exec(created.stdout)?.[0] ?? excerpt(created.stdout);
  // a pull request for branch "b" into branch "main" already exists:, and then its address
  const existing = created.stderr.includes('already exists') ? REQUEST_ADDRESS.exec(created.stderr)?.[0] : undefined;
  if (!existing) throw failure(excerpt(created.stderr));
  const commented = await gh(['comment', existing]);
  if (commented.status !== 0) throw failure(excerpt(commented.stderr));
  return existing;
}
