import type { Usage } from '../../plan/audit-record.js';
import { isJsonObject } from '../../plan/json.js';
import { addUsage, FIGURES, mergeFigures } from '../../plan/usage.js';
import { ifPossible } from '../../system/if-possible.js';
import type { Agent, News } from './agent.js';
import { type Trouble, troubleIn } from './trouble.js';

export type Reader = Omit<Agent, 'launch'>;

const MOST_WORDS = 20_000;

/** What one line of output tells. An event of a shape that we do not know tells nothing. */
export function newsIn(reader: Reader, line: string): News[] {
  const event: unknown = reader.read && line.startsWith('{') && ifPossible(() => JSON.parse(line));
  if (!isJsonObject(event)) return [reader.readText?.(line) ?? { is: 'stray', text: line }];
  const news = ifPossible(() => reader.read?.(event as never)) ?? [];
  return news.filter((each) => !('text' in each) || typeof each.text === 'string');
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

/** What is known of one run of an agent, from its output so far. */
export class Transcript {
  session: string | undefined;
  model: string | undefined;
  /** Its last message, unless it has called a tool since. */
  words = '';
  /** What it does just now, in a line. */
  activity: string | undefined;
  /** Its model has answered. */
  hasBegun = false;
  end: Extract<News, { is: 'ended' | 'failed' }> | undefined;
  /** Since the model last answered. */
  readonly retries: Trouble[] = [];
  private lastStray = '';
  private reset: number | undefined;
  private isSaying = false;
  private readonly requests = new Map<string, Usage>();
  private ofRun: Usage = {};
  private ofSession: Usage = {};

  constructor(
    private readonly reader: Reader,
    /** What a resumed session had reported before. */
    private readonly earlier: Usage = {},
  ) {}

  add(line: string): void {
    for (const news of newsIn(this.reader, line)) this.take(news);
  }

  take(news: News): void {
    if (news.is === 'session') {
      // An id goes back on a command line.
      if (typeof news.id === 'string' && /^\w[\w-]*$/.test(news.id)) this.session = news.id;
      if (typeof news.model === 'string' && news.model) this.model = news.model;
    } else if (news.is === 'said' || news.is === 'did') this.step(news);
    else if (news.is === 'used' && news.request) this.requests.set(news.request, figuresIn(news.usage));
    else if (news.is === 'used') this.ofRun = figuresIn(news.usage);
    else if (news.is === 'session used') this.ofSession = figuresIn(news.usage);
    else if (news.is === 'retry') {
      this.retries.push(news.trouble);
      this.activity = `Retrying after ${news.trouble.message}`;
    } else if (news.is === 'reset') this.reset = news.at;
    else if (news.is === 'stray') this.lastStray = news.text.trim() || this.lastStray;
    else if (news.is !== 'mishap') {
      this.end = news;
      if (news.is === 'ended' && typeof news.words === 'string' && news.words) this.words = news.words;
    }
  }

  private step(news: Extract<News, { is: 'said' | 'did' }>): void {
    this.words = news.is === 'did' ? '' : (news.continues && this.isSaying ? this.words : '') + news.text;
    if (this.words.length > 2 * MOST_WORDS) this.words = shortened(this.words);
    this.isSaying = news.is === 'said';
    this.hasBegun = true;
    this.end = undefined;
    this.retries.length = 0;
    const line = this.isSaying ? this.words.slice(-1000).trim().split('\n').at(-1) : news.text.slice(0, 1000);
    this.activity = line || this.activity;
  }

  /** What the session has used in all, for programs that count so. A run that fails at once may say zero. */
  get reported(): Usage {
    return mergeFigures(this.ofSession, this.earlier, (now, before) => now || before);
  }

  /** What this run has used. */
  get usage(): Usage {
    // A total below the earlier one has been counted anew.
    const grown = mergeFigures(this.reported, this.earlier, (now, before) => (now < before ? now : now - before));
    const requests = [...this.requests.values()].reduce((sum, each) => addUsage(sum, each), {});
    return { ...mergeFigures(requests, this.ofRun, Math.max), ...grown };
  }

  /** The program's own account of a failure. */
  get error(): string {
    return this.end?.is === 'failed' ? String(this.end.message) : this.lastStray;
  }

  /** What kept it from working, if a limit, an outage or a login did. */
  trouble(exitCode = ''): Trouble | undefined {
    const status = (this.end?.is === 'failed' ? this.end.status : undefined) ?? this.reader.statuses?.[exitCode];
    const message = this.reader.isPlain ? (this.activity ?? `exit ${exitCode}`) : this.error;
    const own = this.reader.isPlain && !status ? undefined : troubleIn(message, status);
    const trouble = own ?? this.retries.at(-1);
    return trouble && { ...trouble, until: this.reset ?? trouble.until };
  }
}
