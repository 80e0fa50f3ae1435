// Defines `Agent`, the seam behind which each agent program has its adapter, and what is read from its output.

import type { OpenTurn } from '../../../core/store/attempt-fields.js';
import type { Usage } from '../../../model/audit/record.js';
import { addUsage, FIGURES, mergeFigures } from '../../../model/audit/record.js';
import { isJsonObject } from '../../../model/json.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { stripEscapes } from '../../../platform/secrets/mask.js';
import type { SandboxNeeds } from '../../../work/workspace/sandbox.js';

/** What one turn is allowed to do. */
export interface Task {
  role: OpenTurn['role'];
  cwd: string;
  /** The commands that it may run, each with any further arguments. */
  commands: readonly string[];
  /** The strict sandbox holds it, so it may run any command. */
  isStrict?: boolean;
  /** The JSON Schema of its last answer. */
  schema: string;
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

const BASE_URL = /^(?![ \t]*(?:#|\/\/)).*?base_?url"?\s*[=:]\s*["'](https?:[^"']+)/gim;
const known = new Map<string, string[]>();

/** The base URLs in a program's settings. A file is read once, so that no agent can add to it. */
function urlsIn(path: string): string[] {
  const urls =
    known.get(path) ?? [...String(ifPossible(() => readIfThere(path))).matchAll(BASE_URL)].map(([, url = '']) => url);
  known.set(path, urls);
  return urls;
}

/** For the sandbox: the hosts that these variables and files of settings name, each with its port. */
export function hostsIn(variables: string[], ...files: string[]): string[] {
  return [...variables.map((name) => process.env[name] ?? ''), ...files.flatMap(urlsIn)].flatMap((address) => {
    const url = ifPossible(() => new URL(address));
    return url?.hostname ? `${url.hostname}:${url.port || (url.protocol === 'http:' ? 80 : 443)}` : [];
  });
}

/** An answer that follows `Task.schema`, as a `VERDICT:` line. Nothing in its text can pass for another. */
export function verdictWords(answer: unknown): string | undefined {
  if (!isJsonObject(answer) || typeof answer.verdict !== 'string' || !/^(?:[a-z]+|gave up)$/.test(answer.verdict))
    return undefined;
  const kind = answer.verdict;
  const text = stripEscapes(typeof answer.text === 'string' ? answer.text : '')
    .replace(new RegExp(`^\\s*VERDICT: ${kind}\\b[ -]*`), '')
    .replace(/(verdict[*_\s]*)[:：]/gi, '$1,');
  return `VERDICT: ${kind} - ${text}`;
}

/** Why an agent could not work, when that is no fault of the work. A `limit` passes by itself, as an outage does. */
export type ServiceError = { is: 'limit' | 'login'; message: string; until?: number };

const LOGIN =
  /not (?:logged|signed) in|(?:log|sign) ?in again|\/login|unauthori[sz]ed|unauthenticated|authenticat(?:e|ion)|ProviderAuth|api[ _-]?key|missing environment variable|token (?:has )?expired/i;
const LIMIT =
  /(?:usage|rate|spend)[ _-]?limit|hit your .{0,20}limit|quota|too many requests|credit balance|out of credits/i;
const OUTAGE =
  /overloaded|at capacity|high demand|unavailable|stream disconnected|fetch failed|error sending request|(?:unable to|cannot) connect|connection (?:error|refused|reset|failed)|request timed out|E(?:CONN[A-Z]+|NOTFOUND|TIMEDOUT|AI_AGAIN)/i;

const UNITS: Record<string, number> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const SPAN = /(\d+(?:\.\d+)?) ?(ms|[dhms])[a-z]*/g;

function afterSpan(text: string, now: number): number | undefined {
  const span = /(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?[a-z]+[, ]*)+)/i.exec(text)?.[1]?.toLowerCase() ?? '';
  const parts = [...span.matchAll(SPAN)].map(([, count, unit = '']) => Number(count) * (UNITS[unit] ?? 0));
  return parts.length > 0 ? parts.reduce((sum, part) => sum + part, now) : undefined;
}

/** The programs tell local time, cut to the minute. */
function atClock(text: string, now: number): number | undefined {
  const clock = /(?:again|resets?)(?: at)? (?:([a-z]{3} \d+)[a-z]*,? (?:(\d{4}) |at )?)?(\d\d?)(?::(\d\d))? ?([ap])m/i;
  const [, day, year = new Date(now).getFullYear(), hour, minute = 0, half] = clock.exec(text) ?? [];
  if (!half) return undefined;
  const time = new Date(day ? `${day} ${year}` : now);
  time.setHours((Number(hour) % 12) + (half.toLowerCase() === 'p' ? 12 : 0), Number(minute) + 1, 0, 0);
  // A time that has only just passed is a reset that is late, not tomorrow's.
  if (!day && time.getTime() < now - 3_600_000) time.setDate(time.getDate() + 1);
  return time.getTime() || undefined;
}

/** Judges a program's own error, never the words of its model. Undefined for any other kind of error. */
export function serviceErrorIn(message: string, known?: number, now = Date.now()): ServiceError | undefined {
  const status = known ?? Number(/(?:status|error):? \(?([45]\d\d)\b/i.exec(message)?.[1]);
  const isLimit = [402, 408, 429].includes(status) || status >= 500 || LIMIT.test(message);
  if (status === 401 || (!isLimit && (status === 403 || LOGIN.test(message)))) return { is: 'login', message };
  if (!isLimit && !OUTAGE.test(message)) return undefined;
  return { is: 'limit', message, until: afterSpan(message, now) ?? atClock(message, now) };
}

export type Reader = Omit<Agent, 'launch'>;

const MOST_WORDS = 20_000;

/** What one line of output tells. An event of a shape that we do not know tells nothing. */
export function eventsIn(reader: Reader, line: string): AgentEvent[] {
  const json: unknown = reader.read && line.startsWith('{') && ifPossible(() => JSON.parse(line));
  if (!isJsonObject(json)) return [reader.readText?.(line) ?? { is: 'stray', text: line }];
  const events = ifPossible(() => reader.read?.(json as never)) ?? [];
  return events.filter((each) => !('text' in each) || typeof each.text === 'string');
}

/** The end of a long output, and its verdict, wherever that stood. */
function shortened(words: string): string {
  const cut = Math.max(words.lastIndexOf('\n', words.length - MOST_WORDS), words.length - MOST_WORDS - 1000);
  const lines = words.slice(0, cut).split('\n');
  const verdicts = lines.filter((line) => /verdict\W*[:：]/i.test(line));
  return [...verdicts.slice(-5).map((line) => line.slice(0, 1000)), words.slice(cut)].join('\n');
}

function figuresIn(usage: Usage): Usage {
  const isFigure = (value: unknown): boolean => Number.isFinite(value) && Number(value) >= 0;
  return Object.fromEntries(FIGURES.filter((key) => isFigure(usage[key])).map((key) => [key, usage[key]]));
}

/** What is known of one turn, from its output so far. */
export class Transcript {
  session: string | undefined;
  model: string | undefined;
  /** Its last message, unless it has called a tool since. */
  words = '';
  /** What it does just now, in a line. */
  activity: string | undefined;
  /** Its model has answered. */
  hasBegun = false;
  end: Extract<AgentEvent, { is: 'ended' | 'failed' }> | undefined;
  /** Since the model last answered. */
  readonly retries: ServiceError[] = [];
  private lastStray = '';
  private reset: number | undefined;
  private isSaying = false;
  private readonly requests = new Map<string, Usage>();
  private ofTurn: Usage = {};
  private ofSession: Usage = {};

  constructor(
    private readonly reader: Reader,
    /** What a resumed session had reported before. */
    private readonly earlier: Usage = {},
  ) {}

  add(line: string): void {
    for (const event of eventsIn(this.reader, line)) this.take(event);
  }

  take(event: AgentEvent): void {
    if (event.is === 'session') {
      // An id goes back on a command line.
      if (typeof event.id === 'string' && /^\w[\w-]*$/.test(event.id)) this.session = event.id;
      if (typeof event.model === 'string' && event.model) this.model = event.model;
    } else if (event.is === 'said' || event.is === 'did') this.step(event);
    else if (event.is === 'used' && event.request) this.requests.set(event.request, figuresIn(event.usage));
    else if (event.is === 'used') this.ofTurn = figuresIn(event.usage);
    else if (event.is === 'session used') this.ofSession = figuresIn(event.usage);
    else if (event.is === 'retry') {
      this.retries.push(event.error);
      this.activity = `Retrying after ${event.error.message}`;
    } else if (event.is === 'reset') this.reset = event.at;
    else if (event.is === 'stray') this.lastStray = event.text.trim() || this.lastStray;
    else if (event.is !== 'mishap') {
      this.end = event;
      if (event.is === 'ended' && typeof event.words === 'string' && event.words) this.words = event.words;
    }
  }

  private step(event: Extract<AgentEvent, { is: 'said' | 'did' }>): void {
    this.words = event.is === 'did' ? '' : (event.continues && this.isSaying ? this.words : '') + event.text;
    if (this.words.length > 2 * MOST_WORDS) this.words = shortened(this.words);
    this.isSaying = event.is === 'said';
    this.hasBegun = true;
    this.end = undefined;
    this.retries.length = 0;
    const line = this.isSaying ? this.words.slice(-1000).trim().split('\n').at(-1) : event.text.slice(0, 1000);
    this.activity = line || this.activity;
  }

  /** What the session has used in all, for programs that count so. A turn that fails at once may say zero. */
  get reported(): Usage {
    return mergeFigures(this.ofSession, this.earlier, (now, before) => now || before);
  }

  /** What this turn has used. */
  get usage(): Usage {
    // A total below the earlier one has been counted anew.
    const grown = mergeFigures(this.reported, this.earlier, (now, before) => (now < before ? now : now - before));
    const requests = [...this.requests.values()].reduce((sum, each) => addUsage(sum, each), {});
    return { ...mergeFigures(requests, this.ofTurn, Math.max), ...grown };
  }

  /** The program's own account of a failure. */
  get error(): string {
    return this.end?.is === 'failed' ? String(this.end.message) : this.lastStray;
  }

  /** What kept it from working, if a limit, an outage or a login did. */
  serviceError(exitCode = ''): ServiceError | undefined {
    const status = (this.end?.is === 'failed' ? this.end.status : undefined) ?? this.reader.statuses?.[exitCode];
    const message = this.reader.isPlain ? (this.activity ?? `exit ${exitCode}`) : this.error;
    const own = this.reader.isPlain && !status ? undefined : serviceErrorIn(message, status);
    const error = own ?? this.retries.at(-1);
    return error && { ...error, until: this.reset ?? error.until };
  }
}
