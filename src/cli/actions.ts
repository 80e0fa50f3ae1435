import type { Command, OptionValues } from 'commander';
import type { CliCommand } from './program.js';

type Action = (command: Command, flags: OptionValues, ...words: string[]) => Promise<unknown>;

/** What some commands do, by their names. */
export type Actions = Record<string, Action>;

/** Adds commands whose actions are loaded only when one of them is run, so that no other command starts more slowly. */
export function commandAdder<Name extends string>(
  parent: CliCommand,
  load: () => Promise<{ ACTIONS: Record<Name, Action> }>,
) {
  async function act(this: Command): Promise<void> {
    await (await load()).ACTIONS[this.name() as Name](this, this.opts(), ...this.args);
  }
  return (usage: Name | `${Name} ${string}`, summary: string): CliCommand =>
    parent.command(usage).summary(summary).description(summary).action(act);
}
