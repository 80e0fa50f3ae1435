import type { Usage } from '../../../model/audit/record.js';
import { addUsage, FIGURES, mergeFigures } from '../../../model/audit/usage.js';
import { isJsonObject } from '../../../model/json.js';
import { ifPossible } from '../../../platform/if-possible.js';
import type { Agent, AgentEvent } from './agent.js';
import { type ServiceError, serviceErrorIn } from './service-errors.js';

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
  const verdicts = words
    .slice(0, cut)
    .split('\n')
    .filter((line) => /verdict\W*[:：]/i.test(line));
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
