import { createHash } from 'node:crypto';
import { constants, existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import type { JsonObject } from '../../model/json.js';
import { newId } from '../../model/names.js';
import { advice, Refusal, toolNamed } from '../../model/refusal.js';
import { readIfThere, withFile } from '../../platform/disk/disk.js';
import { abridge, abridgeText } from './abridge.js';
import { GENERATOR, type HandoverNote, type HistoryEntryInput, isClosing, type PendingEntry } from './entry.js';
import { type JsonLine, Jsonl, parseLine } from './jsonl.js';
import { carriedBy, readTree, stringOf, TreeBuilder, textOf } from './read-tree.js';
import {
  abridgeEntry,
  closingAt,
  lastEntry,
  missingRecords,
  recordAt,
  statusRecords,
  walkPhases,
} from './session-file.js';
import { emptyTree, entryOrCheckpoint, type HistoryTree, route } from './tree.js';

export type SessionSummary = {
  id: string;
  file: string;
  created: string;
  /** The time of its last record. */
  updated: string;
  model?: string;
  turns: number;
  /** The label of its last entry. */
  label?: string;
  bytes: number;
};

/** `model` and `carried` are for the first record of a new file. */
type Writing = { timestamp: string; locked: boolean; model?: string; carried?: HandoverNote[] };

const ID = /^[0-9a-f]{12}$/;
/** A cache of which session was written to last. */
const POINTER = 'current-session';

function firstRecord(lines: Iterable<JsonLine>): JsonObject | undefined {
  for (const { bytes } of lines) {
    const record = parseLine(bytes);
    if (record) return record;
  }
  return undefined;
}
/**
 * A project's history: one append-only JSONL file per session. Nothing is remembered between calls, so any number of
 * processes may share it. Every method that writes needs the project's lock, except `recordRefusal`. The
 * directory may be one that the user chose, so files that are not ours are left alone.
 */
export class History {
  private readonly dir: string;

  constructor(dir: string) {
    this.dir = resolve(dir);
  }

  /** Gives the entry its id and its place. Writes nothing. */
  prepare(input: HistoryEntryInput): PendingEntry {
    const session = this.session();
    const { parent, offset } = this.read(session, (file) => ({
      parent: input.parent === undefined ? lastEntry(file) : closingAt(file, [input.parent, file.size]),
      offset: file.size,
    })) ?? { offset: 0 };
    if (input.parent !== undefined && !parent) {
      const message = `History session ${session} has no turn ${abridgeText(input.parent, 100)}.`;
      throw new Refusal('INVALID_ARGUMENT', message, advice`List its turns with ${toolNamed('get_history')}.`);
    }
    return {
      session,
      turnId: input.id ?? newId(),
      parentTurnId: parent?.turnId ?? null,
      parentOffset: parent?.offset ?? 0,
      timestamp: new Date().toISOString(),
      offset,
      input: abridgeEntry(input),
    };
  }

  /** Safe to run again after a crash at any point. */
  append(entry: PendingEntry): void {
    this.write(entry.session, { timestamp: entry.timestamp, locked: true }, (file) => missingRecords(file, entry));
    if (!this.pointed()) this.point(this.current() ?? entry.session);
  }

  recordRefusal(tool: string, args: JsonObject, error: JsonObject, why?: string[]): void {
    const timestamp = new Date().toISOString();
    const fields = { status: 'refused', tool: abridgeText(tool), args: abridge(args), error: abridge(error) };
    this.write(this.session(), { timestamp, locked: false }, (file) => statusRecords(file, timestamp, fields, why));
  }

  /** Where the next entry goes. Refusals are recorded without the lock, so processes that race must arrive at one id. */
  session(): string {
    return this.current() ?? createHash('sha256').update(`${hostname()}\0${this.dir}`).digest('hex').slice(0, 12);
  }

  head(): { session: string; entry: string | undefined } | undefined {
    const session = this.current();
    return session === undefined ? undefined : { session, entry: this.read(session, lastEntry)?.turnId };
  }

  /** The latest capsule without a phase on the current line, or the phase's latest; else one that the session began with. */
  latestCapsule(phase?: string): HandoverNote | undefined {
    return this.read(this.current(), (file) => {
      const links = lastEntry(file)?.links;
      const pointer = phase === undefined ? links?.capsule : walkPhases(file, links?.phases, phase).latest;
      const record = pointer && recordAt(file, 'capsule', pointer)?.record;
      if (!pointer || !record) return carriedBy(firstRecord(file.forward())).find((each) => each.phase === phase);
      const { content, label, timestamp } = record;
      return { text: textOf(content), label: textOf(label), turn: pointer[0], timestamp: textOf(timestamp) };
    });
  }

  /**
   * The last entries written, on any line, oldest first; nothing if there is no session yet. They are read from the end
   * of the file: `total` counts the whole session, and `damaged` is about the lines read.
   */
  recentEntries(limit: number, session?: string) {
    return this.read(this.sessionFor(session), (file, id) => {
      const records: JsonObject[] = [];
      let count = 0;
      let damaged = false;
      for (const { bytes } of file.backward()) {
        const record = parseLine(bytes);
        if (isClosing(record) && ++count > limit) break;
        if (!record) damaged ||= String(bytes).trim() !== '';
        else if (record.type !== 'status') records.push(record);
      }
      const builder = new TreeBuilder(true);
      for (const record of records.reverse()) builder.add(record);
      const head = lastEntry(file);
      const { entries } = builder.finish(id);
      return { session: id, head: head?.turnId, total: head?.links.count ?? 0, entries, damaged };
    });
  }

  /** Enough of a session to hold the named entries, the head and the ways between them. Mostly that is only its end. */
  treeJoining(names: readonly string[], session?: string): HistoryTree | undefined {
    const total = this.recentEntries(0, session)?.total ?? 0;
    for (const limit of [200, 5000].filter((each) => each < total)) {
      const recent = this.recentEntries(limit, session);
      if (!recent?.head || recent.damaged) break;
      const { head, entries } = recent;
      const byId = new Map(entries.map((entry) => [entry.id, entry]));
      const tree = { ...emptyTree(recent.session), head, entries, byId };
      const isJoined = (name: string): boolean => {
        const entry = entryOrCheckpoint(tree, name);
        return entry !== undefined && route(tree, head, entry.id).ancestor !== undefined;
      };
      if (names.every(isJoined)) return tree;
    }
    return this.tree(session);
  }

  /** A whole session, by default the current one. Nothing if there is no session yet. */
  tree(session?: string): HistoryTree | undefined {
    const id = this.sessionFor(session);
    return id === undefined ? undefined : readTree(this.fileOf(id));
  }

  /** Begins an empty session and makes it current. It takes over the last capsule, and those of `phases`. Returns its id. */
  startSession(model?: string, phases: readonly string[] = []): string {
    const id = newId();
    const carried = [undefined, ...phases].flatMap((phase) => {
      const capsule = this.latestCapsule(phase);
      return capsule ? [{ ...capsule, phase }] : [];
    });
    this.write(id, { timestamp: this.afterAllSessions(), locked: true, model, carried }, () => []);
    this.point(id);
    return id;
  }

  /** Makes a session current, given its id or the start of it. Returns the whole id. */
  continueSession(session: string): string {
    const id = this.find(session);
    const timestamp = this.afterAllSessions();
    // The record makes this the session written to last, so it stays current if the pointer is deleted.
    this.write(id, { timestamp, locked: true }, (file) => statusRecords(file, timestamp, { status: 'continued' }));
    this.point(id);
    return id;
  }

  listSessions(limit = 50): (SessionSummary & { current: boolean })[] {
    const current = this.current();
    const latest = this.all().slice(0, limit);
    return latest.map((summary) => ({ ...summary, current: summary.id === current }));
  }

  /** Deletes the sessions last written before a time, but never the current one. Returns them. */
  prune(olderThan: Date, dryRun = false): SessionSummary[] {
    const current = this.current();
    const old = this.all().filter(({ id, updated }) => id !== current && new Date(updated) < olderThan);
    if (!dryRun) for (const { file } of old) rmSync(file, { force: true });
    return old;
  }

  private fileOf(id: string): string {
    return join(this.dir, `${id}.jsonl`);
  }

  private current(): string | undefined {
    return this.pointed() ?? this.all()[0]?.id;
  }

  private pointed(): string | undefined {
    const id = readIfThere(join(this.dir, POINTER))?.toString().slice(0, 12) ?? '';
    return ID.test(id) && existsSync(this.fileOf(id)) ? id : undefined;
  }

  /** Overwrites in place, so that a reader never finds the file empty. */
  private point(id: string): void {
    withFile(join(this.dir, POINTER), constants.O_WRONLY | constants.O_CREAT, (fd) => writeFileSync(fd, `${id}\n`));
  }

  /** The session with that id, or the only one whose id starts so. */
  private find(name: string): string {
    const wanted = name.trim().toLowerCase();
    const [id, ...others] = wanted === '' ? [] : this.all(wanted).map(({ id }) => id);
    if (id !== undefined && others.length === 0) return id;
    const shown = JSON.stringify(name.slice(0, 100));
    const message = id
      ? `${others.length + 1} history sessions start with ${shown}.`
      : `There is no history session ${shown}.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Take an id from `phaseline history list`.');
  }

  /** The one written to last comes first. */
  private all(prefix = ''): SessionSummary[] {
    const entries = existsSync(`${this.dir}/.`) ? readdirSync(this.dir, { withFileTypes: true }) : [];
    return entries
      .flatMap((entry) => (!entry.isDirectory() && /^([0-9a-f]{12})\.jsonl$/.exec(entry.name)?.[1]) || [])
      .flatMap((id) => (id.startsWith(prefix) && this.summary(id)) || [])
      .sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated) || a.id.localeCompare(b.id));
  }

  private summary(id: string): SessionSummary | undefined {
    return this.read(id, (file) => {
      const meta = firstRecord(file.forward());
      if (meta?.generator !== GENERATOR) return undefined;
      const created = stringOf(meta.created) ?? '';
      const updated = stringOf(firstRecord(file.backward())?.timestamp) ?? created;
      const head = lastEntry(file);
      const turns = head?.links.count ?? 0;
      const model = stringOf(meta.model);
      return { id, file: this.fileOf(id), created, updated, model, turns, label: head?.label, bytes: file.size };
    });
  }

  private sessionFor(session: string | undefined): string | undefined {
    return session === undefined ? this.current() : this.find(session);
  }

  /** Now, unless a session was written to in this very millisecond: the order of sessions must not tie. */
  private afterAllSessions(): string {
    const latest = Date.parse(this.all()[0]?.updated ?? '');
    return new Date(Math.max(Date.now(), latest + 1 || 0)).toISOString();
  }

  private read<T>(session: string | undefined, use: (file: Jsonl, session: string) => T): T | undefined {
    return session === undefined ? undefined : Jsonl.read(this.fileOf(session), (file) => use(file, session));
  }

  private write(session: string, how: Writing, recordsFor: (file: Jsonl) => JsonObject[]): void {
    const { timestamp: created, locked, model = null, carried } = how;
    const path = this.fileOf(session);
    try {
      if (!existsSync(path)) mkdirSync(this.dir, { recursive: true });
      Jsonl.open(path, 'a+', (file) => {
        const meta = { type: 'meta', sessionId: session, created, model, generator: GENERATOR };
        const start = firstRecord(file.forward()) ? [] : [carried?.length ? { ...meta, carried } : meta];
        file.append([...start, ...recordsFor(file)], { repair: locked });
      });
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      const hint = 'Free some space, make it writable, or set `history` in SPEC.md to another directory or to false.';
      const refusal = new Refusal('WRITE_FAILED', `Cannot write the history in ${this.dir}: ${error.message}.`, hint);
      throw Object.assign(refusal, { cause: error });
    }
  }
}
