// For a client that turns git's hooks off: the setting with which a command turns them on again.
import { join } from 'node:path';
import { shellWord } from '../base/refusal.js';
import { replaceFiles } from '../base/replace-file.js';
import { type Effect, type HookedEffect, UNKNOWN } from '../gates/effects.js';
import { HOOKS_ON_FILE } from '../git/places.js';
import { withSlashes } from '../git/program.js';
import type { Repository } from '../git/repository.js';
import { hooksFolder } from '../git/run.js';
import type { ToolCall } from './payload.js';
import { worktreeAt } from './surroundings.js';

/**
 * Writes a config file that sets `core.hooksPath` in this repository alone, and gives its path. Git hands a `-c` down
 * to all that a hook starts, so the plain setting would make the fixtures of a project's tests run the project's hooks.
 */
function writeHooksOn({ gitDir, commonDir }: Repository, hooksFolder: string): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
  const file = join(gitDir, HOOKS_ON_FILE);
  const common = withSlashes(commonDir).replace(/[*?[\\]/g, '\\$&');
  const include = (pattern: string): string =>
    `[includeIf ${quoted(`gitdir/i:${pattern}`)}]\n\tpath = ${HOOKS_ON_FILE}-path\n`;
  replaceFiles([`${file}-path`], `[core]\n\thooksPath = ${quoted(withSlashes(hooksFolder))}\n`);
  replaceFiles([file], include(common) + include(`${common}/worktrees/*`));
  return withSlashes(file);
}

/** `scoped` is what an agent is told to write. In this repository it means the same as `plain`. */
function settings(repository: Repository): { scoped: string; plain: string } {
  const folder = hooksFolder(repository);
  return {
    scoped: ` -c include.path=${shellWord(writeHooksOn(repository, folder))} `,
    plain: ` -c core.hooksPath=${shellWord(withSlashes(folder))} `,
  };
}

/** The call with our own setting spelled out, since any other `include.path` is a way around the hooks. */
export function withSettingRead(repository: Repository, tool: ToolCall): ToolCall {
  const { command } = tool.input;
  if (typeof command !== 'string' || !command.includes(HOOKS_ON_FILE)) return tool;
  const { scoped, plain } = settings(repository);
  return { ...tool, input: { ...tool.input, command: command.split(scoped).join(plain) } };
}

/** The call's own text with the setting after each `git`, or the one command where it lies in a nested shell. */
export function withHooksOn(
  repository: Repository,
  text: unknown,
  effects: Effect[],
  folder: string,
): (effect: HookedEffect) => string {
  let known: ReturnType<typeof settings> | undefined;
  return (effect) => {
    known ??= settings(repository);
    const { scoped, plain } = known;
    const unhooked = effects.filter(
      (other): other is HookedEffect => other.kind === 'hooked' && other.hooksPath === undefined,
    );
    const ends = [
      ...new Set(unhooked.filter((other) => worktreeAt(repository, other.folder)).map((other) => other.programEnd)),
    ];
    if (typeof text === 'string' && ends.every((end) => end !== undefined)) {
      const parts = [0, ...ends.sort((a, b) => a - b)].map((start, at) => text.slice(start, ends[at]));
      return parts.map((part, at) => (at > 0 ? part.replace(/^ /, '') : part).split(plain).join(scoped)).join(scoped);
    }
    const elsewhere =
      effect.folder && effect.folder !== folder && !effect.typed.includes('-C') ? ['-C', effect.folder] : [];
    return `git${scoped}${[...elsewhere, ...effect.typed].map((word) => shellWord(word.replaceAll(UNKNOWN, '<value>'))).join(' ')}`;
  };
}
