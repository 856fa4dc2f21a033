// The shell commands that a headless agent is allowed: git, ours, and those by which its work will be judged.
import { shellWord } from '../base/refusal.js';
import { landSettings, setupCommands } from '../policy/land-settings.js';
import type { Policy } from '../policy/policy-rules.js';
import { type Reviewer, reviewerOf } from '../review/plan-rules.js';

/** The clients' lists have no way to write these. */
const UNWRITABLE = /[(),\n]/;

/** The reviewers of any role. */
export function allReviewers({ review, roles }: Policy): Reviewer[] {
  const blocks = [review, ...Object.values(roles).map((role) => role.review)];
  return blocks.flatMap((block) => block?.reviewers ?? []).map(reviewerOf);
}

/** The words before the first that no list can hold. */
function writable(words: string[]): string {
  const end = words.findIndex((word) => UNWRITABLE.test(word));
  return words.slice(0, end < 0 ? undefined : end).join(' ');
}

/** Clients judge each part of a command line, so a shell's script is listed by its parts too. */
function startsOf(command: string[]): string[] {
  const [program = '', flag, script] = command;
  const whole = writable(command.map(shellWord));
  if (!/(^|\/)(ba|z|da)?sh$/.test(program) || !/^-\w*c$/.test(flag ?? '') || !script) return [whole];
  const parts = script.split(/&&|\|\|?|[;\n]/).map((part) => writable(part.trim().split(/\s+/)));
  // Cut short, the whole would allow any script.
  return UNWRITABLE.test(script) ? parts : [whole, ...parts];
}

/** `program` is how a shell starts us. Each is the start of a command, to which the agent may add arguments. */
export function allowedCommands(policy: Policy, program: string): string[] {
  const { checks, regenerate } = landSettings(policy);
  const reviewers = allReviewers(policy).filter(({ client, format }) => !client && format !== 'coderabbit');
  const commands = [
    ...[...checks, ...regenerate].map(({ command }) => command),
    ...setupCommands(policy.worktrees),
    ...reviewers.map((reviewer) => reviewer.program),
    // A review finds these in `node_modules/.bin`, which is not on the agent's PATH.
    ...reviewers.filter(({ trialFlags }) => trialFlags).map((reviewer) => ['npx', ...reviewer.program]),
  ];
  const ours = ['comunicate', 'npx comunicate', ...(UNWRITABLE.test(program) ? [] : [program])];
  return [...new Set(['git', ...ours, ...commands.flatMap(startsOf)])].filter(Boolean);
}
