import type { Command } from 'commander';
import { type CommandSpec, defineCommand } from './command.js';

/** A command with subcommands. With none named, it runs `first`. */
export function defineGroup<Options>(
  program: Command,
  { name, summary, example }: { name: string; summary: string; example: string },
  first: CommandSpec<Options>,
): Command {
  const group = program.command(name).description(summary).addHelpText('after', `\nExample:\n  comunicate ${example}`);
  // Commander marks a default only as it is added, so this one is defined apart.
  const apart = group.createCommand().copyInheritedSettings(group);
  return group.addCommand(defineCommand(apart, first), { isDefault: true });
}
