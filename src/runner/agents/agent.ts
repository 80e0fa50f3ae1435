// Defines `Agent`, the seam behind which each agent program has its adapter.
import type { Usage } from '../../plan/audit-record.js';
import type { OpenTurn } from '../../store/attempt/agent.js';
import type { SandboxNeeds } from '../../workspace/confinement.js';
import type { ServiceError } from './service-errors.js';

/** What one turn is allowed to do. */
export interface Task {
  role: OpenTurn['role'];
  cwd: string;
  /** The commands that it may run, each with any further arguments. */
  commands: readonly string[];
  /** The strict sandbox holds it, so it may run any command. */
  isStrict?: boolean;
  /** The verdicts that it may end with. */
  verdicts: readonly string[];
  /** The person's own arguments for the program. */
  args: readonly string[];
  model?: string;
  /** The session to go on with. */
  session?: string;
  /** What it may spend, for a program that tells its cost only at the end. */
  dollars?: number;
  /** Writes a file outside the workspace, and gives its path. */
  file(ending: string, text: string): string;
}

/** What an agent's output tells, in the same terms for every program. */
export type AgentEvent =
  | { is: 'session'; id?: string; model?: string }
  /** With `continues`, the text is a further piece of the message before. */
  | { is: 'said'; text: string; continues?: boolean }
  | { is: 'did'; text: string }
  /** A tool failed or was denied. */
  | { is: 'mishap'; text: string }
  /** Of one request, which may be told more than once; or, without `request`, of the whole turn. */
  | { is: 'used'; usage: Usage; request?: string }
  | { is: 'session used'; usage: Usage }
  /** The program tries again by itself. */
  | { is: 'retry'; error: ServiceError }
  | { is: 'reset'; at: number }
  | { is: 'ended'; words?: string }
  | { is: 'failed'; message: string; status?: number; spent?: boolean }
  /** A line that is no event. */
  | { is: 'stray'; text: string };

/** One program that can work on a phase: how to run or resume it, and how to read what it prints. */
export interface Agent<Event = never> {
  name: string;
  /** A command of the person's own, which has no sessions and no events. */
  isPlain?: boolean;
  /** The most that it tells of its usage; with a cost come tokens. */
  reports?: 'tokens' | 'cost';
  /** The HTTP status that an exit code stands for. */
  statuses?: Record<string, number>;
  /** It runs its commands in a sandbox of its own. */
  hasOwnSandbox?: boolean;
  needs?(): SandboxNeeds;
  launch(task: Task): { command: string | string[]; env?: Record<string, string> };
  read?(event: Event): AgentEvent[];
  readText?(line: string): AgentEvent | undefined;
}

export function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [name, String(value)];
}

/** A tool call in a few words: its name, and the argument that says most. */
export function toolCall(name: string, input: Record<string, unknown> = {}): AgentEvent {
  const subject = ['command', 'file_path', 'filePath', 'pattern', 'path', 'dir_path', 'url', 'query', 'description']
    .map((key) => input[key])
    .find((value) => typeof value === 'string');
  return { is: 'did', text: subject ? `${name} ${subject}` : name };
}
