import type { Command } from 'commander';

export function addOboCommands(_program: Command): void {}
