import { Call, type Caller } from '../../../core/call.js';
import type { Project } from '../../../core/project.js';
import { readProject } from '../../../core/view.js';
import type { Usage } from '../../../model/audit/record.js';
import { isLocked } from '../../../model/gates.js';
import { isFinished } from '../../../model/phase.js';
import { phaseOf } from '../../../model/readiness.js';
import { Refusal } from '../../../model/refusal.js';
import type { AgentEvent } from '../agents/agent.js';
import { PLAIN } from '../agents/plain-command.js';
import { eventsIn, type Reader, Transcript } from '../agents/transcript.js';
import { agentLog, headingIn, LogLines, loggedAttempts } from './log-file.js';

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

interface LogChoice {
  /** Default: the latest, and when following, those after it. */
  attempt?: number;
  raw?: boolean;
  /** Follows the log for as long as this waits and says yes, or until the phase needs no agent any more. */
  pause?(): Promise<boolean>;
}

/** What the agents of `run` printed in a phase. */
export async function* followLogs(
  project: Project,
  caller: Caller,
  id: string,
  choice: LogChoice,
): AsyncGenerator<LogItem> {
  const { raw, pause } = choice;
  const isOver = async (): Promise<boolean> => {
    const { plan, rules } = await readProject(project, new Call('logs', {}, caller));
    const phase = phaseOf(plan, id);
    return !pause || isFinished(phase) || phase.status === 'blocked' || isLocked(phase, rules);
  };
  const logged = loggedAttempts(project, id);
  let attempt = choice.attempt ?? logged.at(-1);
  if ((await isOver()) && !logged.includes(attempt ?? 0)) {
    const hint =
      logged.length > 0
        ? `These attempts have one: ${logged.join(', ')}.`
        : 'Only phaseline run keeps one, in the clone where it ran.';
    throw new Refusal('INVALID_ARGUMENT', `Phase "${id}" has no log${attempt ? ` of attempt ${attempt}` : ''}.`, hint);
  }
  attempt ??= 0;
  let [lines, items] = [new LogLines(agentLog(project, id, attempt)), new LogItems(attempt)];
  for (;;) {
    const ended = await isOver();
    const current: number = attempt;
    const next = loggedAttempts(project, id).find((later) => later > current);
    const isWhole = ended || next !== undefined;
    for (const text of lines.fresh(isWhole)) yield* raw ? [{ is: 'raw', text } as const] : items.of(text);
    if (isWhole) yield* items.flush();
    if (next !== undefined && choice.attempt === undefined) {
      attempt = next;
      [lines, items] = [new LogLines(agentLog(project, id, attempt)), new LogItems(attempt)];
    } else if (isWhole || !(await pause?.())) return;
  }
}
