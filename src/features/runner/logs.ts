// The files of a run's agents: what they are given to read, and the log of what they print.
import { appendFileSync, mkdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import { Call, type Caller } from '../../core/call.js';
import { now, type Project } from '../../core/project.js';
import { shorten } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import { readProject } from '../../core/view.js';
import type { Usage } from '../../model/audit/record.js';
import { Cache } from '../../model/collections.js';
import { isLocked } from '../../model/gates.js';
import { isFinished } from '../../model/phase.js';
import { phaseOf } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { namesIn, readPart, statOf, writeAtomically } from '../../platform/disk/disk.js';
import { maskSecrets, maskValues, stripEscapes } from '../../platform/secrets/mask.js';
import { runLock } from '../../work/landing/job-progress.js';
import { defineQuery } from '../define-operation.js';
import { ADAPTERS, PLAIN } from './agents/adapters.js';
import { type AgentEvent, eventsIn, type Reader, Transcript } from './agents/agent.js';

const HEADING = /^=== (\S+Z) \[(\w+)\] (.*)$/;
const CHUNK = 2 ** 20;
const LONGEST_LINE = 2 ** 24;

/** All that agents printed in one attempt, each turn under a heading. */
export function agentLog(project: Project, id: string, attempt: number): string {
  return project.phaseFile('logs', id, `.agent-${attempt}.log`);
}

/** Writes a file for an agent to read, outside its workspace, and gives its path. */
export function writeAgentFile(project: Project, id: string, ending: string, text: string): string {
  const path = project.phaseFile('runs', id, ending);
  writeAtomically(path, text);
  return path;
}

function loggedAttempts(project: Project, id: string): number[] {
  const stem = project.phaseFile('logs', id, '.agent-');
  return namesIn(dirname(stem))
    .filter((name) => name.startsWith(basename(stem)))
    .flatMap((name) => /^(\d+)\.log$/.exec(name.slice(basename(stem).length))?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

export function readerNamed(name: string): Reader {
  return ADAPTERS.get(name) ?? PLAIN;
}

/** Gives the log's size with it. */
export function writeHeading(log: string, reader: string, title: string): number {
  mkdirSync(dirname(log), { recursive: true });
  appendFileSync(log, `${statOf(log)?.size ? '\n' : ''}=== ${now()} [${reader}] ${title}\n`);
  return statOf(log)?.size ?? 0;
}

/** Reads a log while it grows. */
export class LogLines {
  private readonly decoder = new StringDecoder();
  private partial = '';

  constructor(
    private readonly path: string,
    public offset = 0,
  ) {}

  /** The lines that have been completed since the last call; with `toEnd`, an unfinished one too. */
  *fresh(toEnd = false): Generator<string> {
    const size = statOf(this.path)?.size ?? 0;
    while (this.offset < size) {
      const bytes = readPart(this.path, this.offset, Math.min(CHUNK, size - this.offset));
      if (bytes.length === 0) break;
      this.offset += bytes.length;
      const lines = (this.partial + this.decoder.write(bytes)).split(/\r?\n/);
      this.partial = (lines.pop() ?? '').slice(-LONGEST_LINE);
      for (const line of lines) yield maskValues(line);
    }
    if (!toEnd || !this.partial) return;
    yield maskValues(this.partial);
    this.partial = '';
  }
}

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
    const [, date, key = '', text = ''] = HEADING.exec(line) ?? [];
    if (date) {
      this.reader = readerNamed(key);
      this.transcript = new Transcript(this.reader);
      this.hasEnded = false;
      return [...this.flush(), { is: 'heading', text, attempt: this.attempt, date }];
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
    const none = 'Only phaseline run keeps one, in the clone where it ran.';
    const hint = logged.length > 0 ? `These attempts have one: ${logged.join(', ')}.` : none;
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

const MOST = { items: 200, text: 2000, logs: 8 };

/** The end of a log. Each look reads only what was added since the one before. */
type Tail = { lines: LogLines; reader: LogItems; items: LogItem[]; count: number };

const tails = new Cache<Tail>(MOST.logs);

function tailAt(path: string, attempt: number): Tail {
  const { size = 0, ino } = statOf(path) ?? {};
  let tail = tails.get(`${ino} ${path}`);
  if (!tail || tail.lines.offset > size)
    tail = { lines: new LogLines(path), reader: new LogItems(attempt), items: [], count: 0 };
  tails.set(`${ino} ${path}`, tail);
  for (const line of tail.lines.fresh()) {
    const fresh = tail.reader.of(line);
    tail.count += fresh.length;
    if (tail.items.push(...fresh) > 2 * MOST.items) tail.items = tail.items.slice(-MOST.items);
  }
  return tail;
}

function shown(item: LogItem): LogItem {
  return 'text' in item ? { ...item, text: shorten(maskSecrets(stripEscapes(item.text)), MOST.text) } : item;
}

export const boardLog = defineQuery({
  name: 'log',
  description: "The end of what run's agents printed in a phase's current attempt, or else its last.",
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project): Promise<{ attempt?: number; live?: boolean; items: LogItem[]; earlier: number }> {
    const attempt = attemptOf(project.state.read(), phase_id)?.number ?? loggedAttempts(project, phase_id).at(-1);
    if (attempt === undefined) return { items: [], earlier: 0 };
    const tail = tailAt(agentLog(project, phase_id, attempt), attempt);
    const items = tail.items.slice(-MOST.items).map(shown);
    const live = runLock(project, phase_id).holder() !== undefined;
    return { attempt, live, items, earlier: tail.count - items.length };
  },
});
