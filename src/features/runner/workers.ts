import type { Project } from '../../core/project.js';
import type { SandboxLevel } from '../../model/audit/record.js';
import type { Phase } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { didYouMean } from '../../model/spellings.js';
import { remedyFor, sandboxFault } from '../../platform/sandbox/probe.js';
import { requireStrictSandbox } from '../../work/workspace/sandbox.js';
import { ADAPTERS, findProgram, plainCommand } from './agents/adapters.js';
import type { Agent } from './agents/agent.js';

/** An agent with its model and the person's arguments. */
export type Worker = { agent: Agent; model?: string; args: readonly string[] };

export interface WorkerOptions {
  /** A program with its arguments, or one line for the shell. With `agent`, further arguments for the first one. */
  command?: readonly string[];
  /** Each `NAME` or `NAME:MODEL`, in the order in which to use them. */
  agent?: readonly string[];
  /** For the first agent. */
  model?: string;
  reviewer?: string;
  /** In US dollars. */
  budget?: number;
  maxTokens?: number;
}

const NAMES = [...ADAPTERS.keys()].join(', ');
const WITH_COST = [...ADAPTERS].flatMap(([name, { reports }]) => (reports === 'cost' ? name : [])).join(' or ');
/** It goes on a command line, where it must not pass for an option. */
const MODEL = /^\w[\w.:/@+[\]-]*$/;

const invalid = (message: string, hint: string): Refusal => new Refusal('INVALID_ARGUMENT', message, hint);

/** Who works on which phase. It refuses an agent that is not installed, or that the limits could not hold. */
export class Workers {
  readonly first: Worker;
  /** In the order in which to use them. */
  readonly all: readonly Worker[];
  readonly reviewer: Worker | undefined;
  private readonly found = new Set<Agent>();

  constructor(
    private readonly project: Project,
    private readonly options: WorkerOptions,
    private readonly warn: (message: string) => void,
  ) {
    const { command = [], agent = [], model, reviewer } = options;
    const [first, ...others] = agent;
    if (!first && model)
      throw invalid('--model goes with --agent.', 'Give a plain command its model among its arguments.');
    if (model && first?.includes(':'))
      throw invalid(`--model and --agent ${first} both name a model.`, 'Give one of them.');
    this.first = first
      ? { ...this.named(model ? `${first}:${model}` : first), args: command }
      : { agent: this.usable(plainCommand(project, command)), args: [] };
    this.all = [this.first, ...others.map((other) => this.named(other))];
    this.reviewer = reviewer === undefined ? undefined : this.named(reviewer);
  }

  /** The workers that may do the phase, the preferred one first. */
  choicesFor({ id, agent: name, model }: Phase): readonly Worker[] {
    const { first, all } = this;
    const agent = ADAPTERS.get(name ?? first.agent.name);
    if (first.agent.isPlain) {
      if (name && agent) this.warn(`A phase's agent counts only with --agent, so "${id}" gets the command.`);
      return all;
    }
    if (!agent || (model !== undefined && !MODEL.test(model))) {
      const fault = agent ? `"${model}" is not a model's name` : `its agent "${name}" is none of ${NAMES}`;
      this.warn(`Phase "${id}" gets ${first.agent.name}, since ${fault}.`);
      return all;
    }
    const listed = all.find((worker) => worker.agent === agent);
    const worker = listed ?? { agent: this.usable(agent, `, the agent of phase "${id}",`), args: [] };
    return [{ ...worker, model: model ?? worker.model }, ...(name ? [] : all.slice(1))];
  }

  private named(typed: string): Worker {
    const [name = '', ...rest] = typed.split(':');
    const [agent, model] = [ADAPTERS.get(name), rest.join(':') || undefined];
    if (!agent) {
      const hint = `Name one of ${NAMES}. Any other program goes after --, without --agent.`;
      throw invalid(`There is no agent "${name}".${didYouMean(name, ADAPTERS.keys())}`, hint);
    }
    if (model && !MODEL.test(model)) throw invalid(`"${model}" is not a model's name.`, `Give it as ${name} takes it.`);
    return { agent: this.usable(agent), model, args: [] };
  }

  private usable(agent: Agent, whose = ''): Agent {
    if (this.found.has(agent)) return agent;
    const { name, reports, isPlain } = agent;
    if (!isPlain && !findProgram(this.project, name))
      throw invalid(`The program ${name}${whose} is not on PATH.`, 'Install it and log in, or choose another agent.');
    const lacks = (what: string, flag: string, hint: string): Refusal =>
      invalid(`${isPlain ? 'A plain command' : name}${whose} reports no ${what}, so ${flag} could not hold it.`, hint);
    if (this.options.budget !== undefined && reports !== 'cost')
      throw lacks('cost', '--budget', `Use ${reports ? '--max-tokens, or ' : ''}--agent ${WITH_COST}.`);
    if (this.options.maxTokens !== undefined && !reports)
      throw lacks('tokens', '--max-tokens', `Use --agent with one of ${NAMES}.`);
    this.found.add(agent);
    return agent;
  }
}

const FIRST_PAUSE = 15_000;
const LONGEST_PAUSE = 15 * 60_000;

/** `probe` is the phase that tries the service first. */
type Wait = { until: number; pause: number; probe?: string; hasAnswered?: boolean };

const keyOf = ({ agent, model = '' }: Worker): string => `${agent.name} ${model}`;

/** The workers whose service has refused or failed. When the wait is over, one phase probes it before the others go. */
export class BackOff {
  private readonly waits = new Map<string, Wait>();

  /** Gives the end of the wait: the reset that the service `stated`, or else a pause that doubles each time. */
  begin(worker: Worker, stated = 0, now = Date.now()): number {
    const last = this.waits.get(keyOf(worker));
    // Phases that run side by side meet the same limit.
    const isNew = !last || last.until <= now;
    const pause = isNew ? Math.min(last ? last.pause * 2 : FIRST_PAUSE, LONGEST_PAUSE) : last.pause;
    // A short wait that was stated, and did not help, is not believed again.
    const believed = stated > now && (!last || !isNew || stated > now + pause);
    const until = isNew ? (believed ? stated : now + pause) : Math.max(last.until, stated);
    this.waits.set(keyOf(worker), { until, pause });
    return until;
  }

  /** The service answers again, so other phases may use it. The pause is kept, to grow if the limit comes back. */
  answered(worker: Worker, now = Date.now()): void {
    const wait = this.waits.get(keyOf(worker));
    if (wait && wait.until <= now) wait.hasAnswered = true;
  }

  /** After a turn that ended well. One that began before the wait proves nothing. */
  reset(worker: Worker, now = Date.now()): void {
    if (this.until(worker) <= now) this.waits.delete(keyOf(worker));
  }

  isFree(worker: Worker, now = Date.now()): boolean {
    const wait = this.waits.get(keyOf(worker));
    return !wait || (wait.until <= now && (wait.hasAnswered || wait.probe === undefined));
  }

  until(worker: Worker): number {
    return this.waits.get(keyOf(worker))?.until ?? 0;
  }

  startProbe(worker: Worker, id: string): void {
    const wait = this.waits.get(keyOf(worker));
    if (wait) wait.probe = id;
  }

  endProbe(id: string): void {
    for (const wait of this.waits.values()) if (wait.probe === id) wait.probe = undefined;
  }
}

/** What the sandbox does for an agent on this machine. `fix` is given where the machine is why it does nothing. */
export type SandboxStatus = { level: SandboxLevel; text: string; fix?: string };

const told = (level: SandboxLevel, what: string): SandboxStatus => ({ level, text: `Sandbox: ${level}. ${what}` });

/** Tries the sandbox that the rules ask for. Under `strict`, one that does not work is a refusal. */
export async function sandboxStatusFor(
  rules: Rules,
  agent: Pick<Agent, 'name' | 'isPlain' | 'hasOwnSandbox'> = { name: 'An --agent program' },
): Promise<SandboxStatus> {
  const isInRoot = rules.workspace === 'root';
  if (rules.sandbox === 'off') return told('none', 'SPEC.md has sandbox: off.');
  if (rules.sandbox === 'strict') {
    await requireStrictSandbox(rules);
    const workspace = `their workspace${isInRoot ? ' (the root, for a sequential phase)' : ''}`;
    const hosts = ["the agent's own service", ...rules.sandbox_domains].join(', ');
    const limits = `write only in ${workspace}, temporary folders and caches, and reach only ${hosts}`;
    return told('strict', `Agents and checks ${limits}.`);
  }
  if (agent.isPlain) return told('none', 'A plain command is confined only under sandbox: strict.');
  if (agent.hasOwnSandbox && process.platform === 'darwin')
    return told('none', `${agent.name} has its own, and macOS allows no second one around it.`);
  const fault = await sandboxFault();
  if (fault) return { ...told('none', `It does not work here: ${fault}.`), fix: remedyFor(fault, false) };
  if (!isInRoot) return told('auto', `${agent.name} cannot write to the root, other worktrees or the Git directory.`);
  const limits = 'cannot write to other worktrees or the Git directory. A sequential phase can write in the root';
  return told('auto', `${agent.name} ${limits}.`);
}
