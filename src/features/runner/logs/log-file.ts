// The files of a run's agents: the log of what they print, and what they are given to read.
import { appendFileSync, mkdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { now, type Project } from '../../../core/project.js';
import { writeAtomically } from '../../../platform/disk/disk.js';
import { namesIn, readPart, statOf } from '../../../platform/disk/paths.js';
import { maskValues } from '../../../platform/secrets/mask.js';
import { ADAPTERS } from '../agents/adapters.js';
import { PLAIN } from '../agents/plain-command.js';
import type { Reader } from '../agents/transcript.js';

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

/** The attempts that have a log, in order. */
export function loggedAttempts(project: Project, id: string): number[] {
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

/** The name under which a reader is found again. A plain command may be called claude too. */
export function keyOf(reader: Reader): string {
  return reader.isPlain ? PLAIN.name : reader.name;
}

/** Gives the log's size with it. */
export function writeHeading(log: string, reader: Reader, title: string): number {
  mkdirSync(dirname(log), { recursive: true });
  appendFileSync(log, `${statOf(log)?.size ? '\n' : ''}=== ${now()} [${keyOf(reader)}] ${title}\n`);
  return statOf(log)?.size ?? 0;
}

export function headingIn(line: string): { date: string; reader: Reader; title: string } | undefined {
  const [, date, key = '', title = ''] = HEADING.exec(line) ?? [];
  return date ? { date, reader: readerNamed(key), title } : undefined;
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
