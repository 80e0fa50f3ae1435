import type { Command } from 'commander';

export function addUiCommands(_program: Command): void {}
