import { existsSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { Refusal } from '../../plan/refusal.js';
import { findPrograms, isPath } from '../../store/programs.js';
import type { Attempt } from '../../store/state.js';
import { runCommand, type ShellResult, tailOf } from '../attempt/shell.js';
import { variablesOf, workspaceOf } from '../attempt/workspace.js';
import { Call } from '../call/call.js';
import type { Project } from '../project/project.js';

const PULSE = 30_000;

/** The command line that works on each phase. */
export class AgentCommand {
  readonly name: string;
  /** Undefined for a line for the shell. */
  private readonly program: string | undefined;

  /** Refuses a program that is not there, which would otherwise use up every phase's attempts. */
  constructor(
    private readonly project: Project,
    private readonly words: readonly string[],
    private readonly seconds = Number.POSITIVE_INFINITY,
  ) {
    const [first = ''] = words;
    const find = (name: string): string | undefined =>
      findPrograms(name, project.options.cwd ?? '.')[0] ?? findPrograms(name, project.root)[0];
    this.program = find(first);
    const isLine = !this.program && words.length === 1 && /\S\s+\S/.test(first);
    const name = isLine ? (first.trim().split(/\s/)[0] as string) : first;
    this.name = basename(name);
    // What a line begins with may be the shell's own, such as cd or an assignment.
    if (this.program || isLine) return;
    const hint = 'Check its name, and that it is executable. The form is: phaseline run -j 4 -- COMMAND ARGUMENTS';
    throw new Refusal('INVALID_ARGUMENT', `There is no program "${first}" to run.`, hint);
  }

  logOf({ phase, number }: Attempt): string {
    return this.project.phaseFile('logs', phase.id, `.agent-${number}.log`);
  }

  /** `output` is the end of what it printed, also when it passed. */
  async run(attempt: Attempt, input: string): Promise<ShellResult> {
    const { project, program, seconds } = this;
    const [cwd, log] = [workspaceOf(project, attempt), this.logOf(attempt)];
    const [first = '', ...args] = this.words;
    // A script of the project runs from the workspace's own copy, if that has one.
    const own = isPath(first) && findPrograms(first, cwd).length > 0;
    const command = program ? [own || !isPath(first) ? first : program, ...args] : first;
    const start = (existsSync(log) ? statSync(log).size : 0) + Buffer.byteLength(`$ ${[command].flat().join(' ')}\n`);
    const env = { ...variablesOf(project, attempt), PHASELINE_AGENT: attempt.executor };
    // An agent that makes no calls of its own would look abandoned to everyone else.
    const call = new Call('run', {}, { via: 'agent', name: attempt.executor });
    const pulse = setInterval(() => project.track(project.annotate(call, attempt, {})), PULSE);
    const options = { cwd, env, log, seconds, input, signal: project.stopping.signal };
    const result = await runCommand(command, options).finally(() => clearInterval(pulse));
    return result.ended === 'passed' ? { ...result, output: tailOf(log, 1000, start) } : result;
  }
}
