import { asFailure, undecided } from '../../core/answers/failure.js';
import type { Handoff } from '../../core/handoff/handoff.js';
import { codeSpan, findingNotes } from '../../core/review/notes.js';
import { excerpt, type ToolOutput } from '../../formats/findings/index.js';
import { interruptibly } from '../../system/programs/interruption.js';
import { runProgram } from '../../system/programs/process.js';
import { located } from '../../system/programs/tools.js';
import type { Workspace } from '../workspace.js';

/** GitHub takes 65,536 characters, and a note has at most about 900. */
const NOTES_WRITTEN = 60;
const GH_MILLISECONDS = 120_000;
const ADDRESS = /https?:\/\/\S+\/pull\/\d+/;

function bodyOf({ agentId, commit, story, documented }: Handoff): string {
  const notes = findingNotes(documented, NOTES_WRITTEN);
  const lines = [
    `Handed off${agentId ? ` by \`${agentId}\`` : ''} at ${commit}.`,
    ...(story ? ['', `Story: ${codeSpan(story)}`] : []),
    ...(notes.length > 0 ? ['', '## Review findings left open', '', ...notes] : []),
  ];
  return `${lines.join('\n')}\n`;
}

/** Gives the pull request's address. One that the branch has already gets the text as a comment. */
export async function openPullRequest(
  { repository }: Workspace,
  handoff: Handoff,
  { draft, again }: { draft: boolean; again: string },
): Promise<string> {
  const { root: cwd, env } = repository;
  const { branch, baseBranch, title } = handoff;
  const failure = (cause: string): Error =>
    undecided(
      `\`${branch}\` is pushed, but \`gh\` failed: ${cause.replace(/\s+/g, ' ')}`,
      `mend that and run \`${again}\` again, or finish without a pull request: \`${again} --no-pr\``,
    );
  const gh = (args: string[]): Promise<ToolOutput> =>
    interruptibly(async (interrupted) => {
      const signal = AbortSignal.any([interrupted, AbortSignal.timeout(GH_MILLISECONDS)]);
      return runProgram(located(['gh', 'pr', ...args, '--body-file', '-'], cwd, env), {
        cwd,
        env,
        input: bodyOf(handoff),
        signal,
      });
    }).catch((error) => Promise.reject(failure(asFailure(error).message)));

  const flags = [
    '--head',
    branch,
    ...(baseBranch ? ['--base', baseBranch] : []),
    '--title',
    title,
    ...(draft ? ['--draft'] : []),
  ];
  const created = await gh(['create', ...flags]);
  if (created.status === 0) return ADDRESS.exec(created.stdout)?.[0] ?? excerpt(created.stdout);
  // a pull request for branch "b" into branch "main" already exists:, and then its address
  const existing = created.stderr.includes('already exists') ? ADDRESS.exec(created.stderr)?.[0] : undefined;
  if (!existing) throw failure(excerpt(created.stderr));
  const commented = await gh(['comment', existing]);
  if (commented.status !== 0) throw failure(excerpt(commented.stderr));
  return existing;
}
