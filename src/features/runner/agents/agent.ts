// Defines `Agent`, the seam behind which each agent program has its adapter.

import type { OpenTurn } from '../../../core/store/attempt-fields.js';
import type { Usage } from '../../../model/audit/record.js';
import { isJsonObject } from '../../../model/json.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { stripEscapes } from '../../../platform/secrets/mask.js';
import type { SandboxNeeds } from '../../../work/workspace/sandbox.js';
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

/** For the sandbox: the hosts of these addresses, each with its port. */
export function hostsOf(...addresses: (string | undefined)[]): string[] {
  return addresses.flatMap((address) => {
    const url = ifPossible(() => new URL(address ?? ''));
    return url?.hostname ? `${url.hostname}:${url.port || (url.protocol === 'http:' ? 80 : 443)}` : [];
  });
}

const BASE_URL = /^(?![ \t]*(?:#|\/\/)).*?base_?url"?\s*[=:]\s*["'](https?:[^"']+)/gim;
const known = new Map<string, string[]>();

/** The hosts that a program's settings name as a base URL. A file is read once, so that no agent can add to it. */
export function hostsInSettings(path: string): string[] {
  const hosts =
    known.get(path) ??
    hostsOf(...[...String(ifPossible(() => readIfThere(path))).matchAll(BASE_URL)].map(([, url]) => url));
  known.set(path, hosts);
  return hosts;
}

/** The JSON Schema of a last answer. OpenAI's strict mode wants every property required, and no others. */
export function verdictSchema(kinds: readonly string[]): string {
  return JSON.stringify({
    description: 'How your turn ends.',
    type: 'object',
    properties: {
      verdict: { type: 'string', enum: kinds },
      text: { type: 'string', description: 'What would follow the dash in your VERDICT line.' },
    },
    required: ['verdict', 'text'],
    additionalProperties: false,
  });
}

/** Such an answer as a `VERDICT:` line. Nothing in its text can pass for another. */
export function verdictWords(answer: unknown): string | undefined {
  if (!isJsonObject(answer) || typeof answer.verdict !== 'string' || !/^(?:[a-z]+|gave up)$/.test(answer.verdict))
    return undefined;
  const kind = answer.verdict;
  const text = stripEscapes(typeof answer.text === 'string' ? answer.text : '')
    .replace(new RegExp(`^\\s*VERDICT: ${kind}\\b[ -]*`), '')
    .replace(/(verdict[*_\s]*)[:：]/gi, '$1,');
  return `VERDICT: ${kind} - ${text}`;
}
