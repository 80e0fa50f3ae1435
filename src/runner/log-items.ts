import type { Usage } from '../plan/audit-record.js';
import type { AgentEvent } from './agents/agent.js';
import { PLAIN } from './agents/command.js';
import { eventsIn, type Reader, Transcript } from './agents/transcript.js';
import { headingIn } from './log.js';

export type LogItem =
  | { is: 'heading'; text: string; attempt: number; date: string }
  | { is: 'said' | 'did' | 'mishap' | 'failed' | 'stray' | 'raw'; text: string }
  | { is: 'used'; usage: Usage };

/** Turns the lines of an attempt's log into what a person wants to read, whichever agents wrote them. */
export class LogItems {
  private reader: Reader = PLAIN;
  private transcript = new Transcript(PLAIN);
  /** What each session has reported, so that a resumed one shows only its new usage. */
  private readonly sessions = new Map<string, Usage>();
  private message = '';
  private hasEnded = false;

  constructor(private readonly attempt: number) {}

  of(line: string): LogItem[] {
    const heading = headingIn(line);
    if (heading) {
      this.reader = heading.reader;
      this.transcript = new Transcript(heading.reader);
      this.hasEnded = false;
      return [...this.flush(), { is: 'heading', text: heading.title, attempt: this.attempt, date: heading.date }];
    }
    if (this.reader.isPlain) return [{ is: 'raw', text: line }];
    const events = eventsIn(this.reader, line);
    const resumed = events.flatMap((each) => (each.is === 'session' && this.sessions.get(each.id ?? '')) || []).at(0);
    if (resumed && !this.transcript.session) this.transcript = new Transcript(this.reader, resumed);
    for (const each of events) this.transcript.take(each);
    return [...events.flatMap((each) => this.itemsOf(each)), ...this.ending()];
  }

  /** A message that came in pieces. */
  flush(): LogItem[] {
    const text = this.message;
    this.message = '';
    return text ? [{ is: 'said', text }] : [];
  }

  private itemsOf(event: AgentEvent): LogItem[] {
    if (event.is === 'said' && event.continues) this.message += event.text;
    // Stack traces, which Gemini CLI prints at every retry.
    else if (event.is === 'stray') return /^(\s|}?$)/.test(event.text) ? [] : [event];
    else if ('text' in event) return [...this.flush(), { is: event.is, text: event.text }];
    else if (event.is === 'retry') return [{ is: 'mishap', text: event.error.message }];
    else if (event.is === 'failed') return [...this.flush(), { is: 'failed', text: event.message }];
    return [];
  }

  private ending(): LogItem[] {
    const { end, session, reported, usage } = this.transcript;
    if (!end || this.hasEnded) return [];
    this.hasEnded = true;
    if (session) this.sessions.set(session, reported);
    return [...this.flush(), { is: 'used', usage }];
  }
}
