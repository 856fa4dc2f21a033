import type { Command } from 'commander';

export function addBoardCommands(_program: Command): void {}
