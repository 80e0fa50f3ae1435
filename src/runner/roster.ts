import type { Project } from '../engine/project.js';
import type { Phase } from '../plan/phase.js';
import { Refusal } from '../plan/refusal.js';
import { didYouMean } from '../plan/suggest.js';
import type { Agent } from './agents/agent.js';
import { findProgram, plainCommand } from './agents/command.js';
import { ADAPTERS } from './agents/index.js';
import type { Limits } from './budget.js';

/** An agent as it is to be run. */
export type Worker = { agent: Agent; model?: string; args: readonly string[] };

export interface Staffing {
  /** A program with its arguments, or one line for the shell. With `agent`, further arguments for the first one. */
  command?: readonly string[];
  /** Each `NAME` or `NAME:MODEL`, in the order in which to use them. */
  agent?: readonly string[];
  /** For the first agent. */
  model?: string;
  reviewer?: string;
}

const NAMES = [...ADAPTERS.keys()].join(', ');
/** It goes on a command line, where it must not pass for an option. */
const MODEL = /^\w[\w.:/@+[\]-]*$/;

const invalid = (message: string, hint: string): Refusal => new Refusal('INVALID_ARGUMENT', message, hint);

/** Who works on which phase. It refuses an agent that is not installed, or that the limits could not hold. */
export class Roster {
  readonly workers: readonly [Worker, ...Worker[]];
  readonly reviewer: Worker | undefined;
  private readonly found = new Set<Agent>();

  constructor(
    private readonly project: Project,
    { command = [], agent = [], model, reviewer }: Staffing,
    private readonly limits: Limits,
    private readonly warn: (message: string) => void,
  ) {
    const [first, ...others] = agent;
    if (!first && model)
      throw invalid('--model goes with --agent.', 'Give a plain command its model among its arguments.');
    if (model && first?.includes(':'))
      throw invalid(`--model and --agent ${first} both name a model.`, 'Give one of them.');
    const lead = first
      ? { ...this.named(model ? `${first}:${model}` : first), args: command }
      : { agent: this.fit(plainCommand(project, command)), args: [] };
    this.workers = [lead, ...others.map((other) => this.named(other))];
    this.reviewer = reviewer === undefined ? undefined : this.named(reviewer);
  }

  /** The workers that may do the phase, the preferred one first. */
  choicesFor({ id, settings: { agent: name, model } = {} }: Phase): readonly Worker[] {
    const [lead, ...others] = this.workers;
    const agent = ADAPTERS.get(name ?? lead.agent.name);
    if (lead.agent.isPlain) {
      if (name && agent) this.warn(`A phase's agent counts only with --agent, so "${id}" gets the command.`);
      return this.workers;
    }
    if (!agent || (model !== undefined && !MODEL.test(model))) {
      const fault = agent ? `"${model}" is not a model's name` : `its agent "${name}" is none of ${NAMES}`;
      this.warn(`Phase "${id}" gets ${lead.agent.name}, since ${fault}.`);
      return this.workers;
    }
    const listed = this.workers.find((worker) => worker.agent === agent);
    const worker = listed ?? { agent: this.fit(agent, `, the agent of phase "${id}",`), args: [] };
    return [{ ...worker, model: model ?? worker.model }, ...(name ? [] : others)];
  }

  private named(typed: string): Worker {
    const [name = '', ...rest] = typed.split(':');
    const [agent, model] = [ADAPTERS.get(name), rest.join(':') || undefined];
    if (!agent) {
      const hint = `Name one of ${NAMES}. Any other program goes after --, without --agent.`;
      throw invalid(`There is no agent "${name}".${didYouMean(name, ADAPTERS.keys())}`, hint);
    }
    if (model && !MODEL.test(model)) throw invalid(`"${model}" is not a model's name.`, `Give it as ${name} takes it.`);
    return { agent: this.fit(agent), model, args: [] };
  }

  private fit(agent: Agent, whose = ''): Agent {
    if (this.found.has(agent)) return agent;
    const { name, reports, isPlain } = agent;
    if (!isPlain && !findProgram(this.project, name))
      throw invalid(`The program ${name}${whose} is not on PATH.`, 'Install it and log in, or choose another agent.');
    const lacks = (what: string, flag: string, hint: string): Refusal =>
      invalid(`${isPlain ? 'A plain command' : name}${whose} reports no ${what}, so ${flag} could not hold it.`, hint);
    if (this.limits.dollars !== undefined && reports !== 'cost')
      throw lacks('cost', '--budget', `Use ${reports ? '--max-tokens, or ' : ''}--agent claude or opencode.`);
    if (this.limits.tokens !== undefined && !reports)
      throw lacks('tokens', '--max-tokens', `Use --agent with one of ${NAMES}.`);
    this.found.add(agent);
    return agent;
  }
}
