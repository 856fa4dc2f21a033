import type { Command } from 'commander';

export function addStoreCommands(_program: Command): void {}
