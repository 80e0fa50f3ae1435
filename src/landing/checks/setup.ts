import type { Call } from '../../engine/call.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import type { Isolation } from '../../workspace/isolation.js';
import { type CommandSite, runSetup } from '../../workspace/setup.js';

export interface SetupWatch {
  signal: AbortSignal;
  /** Hears of each command before it runs. */
  starting(command: string): void;
}

/** Runs `setup` in the clean checkout, or the toolchains' own installs where SPEC.md has none. */
export class CleanSetup {
  /** Why each of the toolchains' own installs that failed did. The checks may not need them. */
  readonly failedInstalls = new Map<string, string>();

  constructor(
    private readonly call: Call,
    private readonly rules: Rules,
    private readonly site: CommandSite,
    private readonly isolation: Isolation,
    private readonly starting: SetupWatch['starting'],
  ) {}

  /** False when it was stopped. A command of SPEC.md that fails is a refusal. */
  async run(commands: readonly string[]): Promise<boolean> {
    const { call, rules, site } = this;
    for (const command of commands) {
      this.starting(command);
      if (!rules.setup) call.warn(`SPEC.md has no setup, so the clean checkout got the toolchain's own: ${command}`);
      try {
        // The command before may have made what the variables point at.
        const env = { ...this.isolation.forSetup(), ...site.env };
        if (!(await runSetup(call, { ...site, env }, [command], ''))) return false;
      } catch (error) {
        if (rules.setup || !(error instanceof Refusal)) throw error;
        call.warn(`"${command}" failed there. To run no install, set in SPEC.md: setup: []`);
        this.failedInstalls.set(command, error.message);
      }
    }
    return true;
  }
}
