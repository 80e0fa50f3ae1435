import { Command, Option } from 'commander';
import type { CliContext } from './context.js';

/** What a command does. `words` are its arguments. */
type Action = (cli: CliContext, ...words: string[]) => Promise<unknown>;

export class CliCommand extends Command {
  override createCommand(name?: string): CliCommand {
    return new CliCommand(name);
  }

  /** Adds a subcommand. Its summary is also its description, unless one is set afterwards. */
  readonly add = (usage: string, summary: string): CliCommand =>
    this.command(usage).summary(summary).description(summary);

  choice(flags: string, description: string, choices: readonly string[], fallback?: string): this {
    return this.addOption(new Option(flags, description).choices(choices).default(fallback));
  }

  examples(...lines: string[]): this {
    const shown = lines.map((line) => `\n  phaseline ${line}`).join('');
    return this.addHelpText('after', `\nExample${lines.length > 1 ? 's' : ''}:${shown}`);
  }

  /** The engine is loaded only here, so that `serve` can answer its client before that. */
  does(action: Action): this {
    return this.action(async () => {
      const { CliContext } = await import('./context.js');
      await action(new CliContext(this), ...this.args);
    });
  }
}
