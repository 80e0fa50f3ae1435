import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { textsRunBy } from '../../formats/check-scripts.js';
import type { CheckResult } from '../../plan/audit-record.js';
import { digest } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Rules } from '../../plan/rules.js';
import type { Ticket } from '../../store/queue.js';
import { CleanCheckout } from './checkout.js';
import { codeOf, RunMemory } from './memory.js';
import { type Outcome, runChecks } from './run.js';

/** One run: some commands, on a commit that holds the work of some phases. */
export type Job = { commit: string; commands: readonly string[]; phases: readonly string[] };

/** `log` is absent for a run that was only remembered. */
export type CleanOutcome = Outcome & { log?: string };

/** Thrown when the checks were told to stop. */
export class Stopped extends Error {}

/** Checks that ask which phase they run for cannot serve several. `folder` holds their scripts. */
export async function areForOnePhase(commands: readonly string[], folder: string): Promise<boolean> {
  const { shell, programs } = await textsRunBy(commands, folder);
  return [...shell, ...programs].some((text) => /\bPHASELINE_PHASE\b/.test(text));
}

export interface Watch {
  signal: AbortSignal;
  starting(checking: Omit<NonNullable<Ticket['checking']>, 'since'>): void;
}

/** Runs checks in a clean checkout. Those in the one that the project keeps are remembered. */
export class CleanChecks {
  readonly checkout: CleanCheckout;
  private readonly memory: RunMemory | undefined;
  private readonly codes = new Map<string, string>();

  constructor(
    readonly project: Project,
    call: Call,
    private readonly rules: Rules,
    private readonly watch: Watch,
    private readonly use: { purpose?: string; path?: string; forOnePhase?: boolean },
  ) {
    const { purpose, path } = use;
    this.checkout = new CleanCheckout(project, call, rules, purpose, path);
    this.memory = purpose ? undefined : new RunMemory(project);
  }

  private async keyOf({ commit, commands, phases }: Job, kind: 'pass' | 'failure'): Promise<string> {
    const code = this.codes.get(commit) ?? (await codeOf(this.project, commit));
    this.codes.set(commit, code);
    return digest([code, this.checkout.recipe, kind === 'failure' && commands, this.use.forOnePhase && phases], 40);
  }

  /** The results of a run in which all of the commands passed on this code. */
  async recall(job: Job): Promise<readonly CheckResult[] | undefined> {
    if (job.commands.length === 0) return [];
    const covers = (results: readonly CheckResult[]): boolean =>
      job.commands.every((wanted) => results.some(({ command }) => command === wanted));
    return this.memory?.runsOf(await this.keyOf(job, 'pass')).find(covers);
  }

  async run(job: Job): Promise<CleanOutcome> {
    const { commit, commands, phases } = job;
    const remembered = await this.recall(job);
    if (remembered) return { results: remembered };
    const { signal, starting } = this.watch;
    const command = this.rules.setup.join(' && ') || 'git checkout';
    try {
      if (!(await this.checkout.hold(commit, signal, ({ log }) => starting({ phases, command, log }))))
        throw new Stopped();
    } catch (error) {
      if (!(error instanceof Refusal && error.code === 'SETUP_FAILED')) throw error;
      return {
        results: [],
        failure: { code: error.code, message: error.message },
        log: this.checkout.site('setup').log,
      };
    }
    const site = this.checkout.site('verify', signal);
    const env = {
      ...site.env,
      PHASELINE_PHASES: phases.join(' '),
      ...(phases.length === 1 && { PHASELINE_PHASE: `${phases[0]}` }),
    };
    const { log } = site;
    const outcome = await runChecks(
      { ...site, env },
      { commands, retries: this.rules.verify_retries, starting: (command) => starting({ phases, command, log }) },
    );
    if (!outcome) throw new Stopped();
    if (!outcome.failure) this.memory?.add(await this.keyOf(job, 'pass'), outcome.results);
    return { ...outcome, log };
  }

  /** For a run that is meant to fail: there, and only there, a failure is remembered too. */
  async runToFail(job: Job): Promise<CleanOutcome> {
    const [remembered] = this.memory?.runsOf(await this.keyOf(job, 'failure')) ?? [];
    if (remembered) return { results: remembered };
    const outcome = await this.run(job);
    if (outcome.failure && !outcome.failure.code) this.memory?.add(await this.keyOf(job, 'failure'), outcome.results);
    return outcome;
  }
}
