import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { advice, toolNamed } from '../../model/advice.js';
import type { JsonObject } from '../../model/json.js';
import { newId } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import { abridge, abridgeText } from './abridge.js';
import type { Capsule, HistoryEntryInput, PendingEntry } from './entry.js';
import { isClosing, metaRecord } from './entry.js';
import { Jsonl, parseLine } from './jsonl.js';
import { findClosing, lastEntry, recordAt, walkPhases } from './lookup.js';
import { carriedBy, readTree, TreeBuilder, textOf } from './read-tree.js';
import { firstRecord, type SessionSummary, Sessions } from './sessions.js';
import { commonAncestor, emptyTree, entryOrCheckpoint, type HistoryTree } from './tree.js';
import { abridgeEntry, missingRecords, statusRecords } from './write-entry.js';

/**
 * A project's history: one append-only JSONL file per session. Nothing is remembered between calls, so any number of
 * processes may share it. Every method that writes needs the project's lock, except `recordRefusal`.
 */
export class History {
  private readonly sessions: Sessions;

  constructor(dir: string) {
    this.sessions = new Sessions(dir);
  }

  /** Gives the entry its id and its place. Writes nothing. */
  prepare(input: HistoryEntryInput): PendingEntry {
    const session = this.sessions.currentOrFirst();
    const { parent, offset } = this.read(session, (file) => ({
      parent: input.parent === undefined ? lastEntry(file) : findClosing(file, input.parent),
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
    if (!this.sessions.pointed()) this.sessions.point(this.sessions.current() ?? entry.session);
  }

  recordRefusal(tool: string, args: JsonObject, error: JsonObject, decisions?: string[]): void {
    const timestamp = new Date().toISOString();
    const fields = { status: 'refused', tool: abridgeText(tool), args: abridge(args), error: abridge(error) };
    this.write(this.sessions.currentOrFirst(), { timestamp, locked: false }, (file) =>
      statusRecords(file, timestamp, fields, decisions),
    );
  }

  /** The session that the next entry goes to. */
  session(): string {
    return this.sessions.currentOrFirst();
  }

  head(): { session: string; entry: string | undefined } | undefined {
    const session = this.sessions.current();
    return session === undefined ? undefined : { session, entry: this.read(session, lastEntry)?.turnId };
  }

  /** The latest capsule without a phase on the current line, or the phase's latest; else one that the session began with. */
  latestCapsule(phase?: string): Capsule | undefined {
    return this.read(this.sessions.current(), (file) => {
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
    const id = this.sessionFor(session);
    if (id === undefined) return undefined;
    return this.read(id, (file) => {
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
        return entry !== undefined && commonAncestor(tree, head, entry.id) !== undefined;
      };
      if (names.every(isJoined)) return tree;
    }
    return this.tree(session);
  }

  /** A whole session, by default the current one. Nothing if there is no session yet. */
  tree(session?: string): HistoryTree | undefined {
    const id = this.sessionFor(session);
    return id === undefined ? undefined : readTree(this.sessions.fileOf(id));
  }

  /** Begins an empty session and makes it current. It takes over the last capsule, and those of `phases`. Returns its id. */
  startSession(model?: string, phases: readonly string[] = []): string {
    const id = newId();
    const carried = [undefined, ...phases].flatMap((phase) => {
      const capsule = this.latestCapsule(phase);
      return capsule ? [{ ...capsule, phase }] : [];
    });
    this.write(id, { timestamp: this.afterAllSessions(), locked: true, model, carried }, () => []);
    this.sessions.point(id);
    return id;
  }

  /** Makes a session current, given its id or the start of it. Returns the whole id. */
  continueSession(session: string): string {
    const id = this.sessions.find(session);
    const timestamp = this.afterAllSessions();
    // The record makes this the session written to last, so it stays current if the pointer is deleted.
    this.write(id, { timestamp, locked: true }, (file) => statusRecords(file, timestamp, { status: 'continued' }));
    this.sessions.point(id);
    return id;
  }

  /** The one written to last comes first. */
  listSessions(limit = 50): (SessionSummary & { current: boolean })[] {
    const current = this.sessions.current();
    const latest = this.sessions.all().slice(0, limit);
    return latest.map((summary) => ({ ...summary, current: summary.id === current }));
  }

  /** Deletes the sessions last written before a time, but never the current one. Returns them. */
  prune(olderThan: Date, dryRun = false): SessionSummary[] {
    const current = this.sessions.current();
    const old = this.sessions.all().filter(({ id, updated }) => id !== current && new Date(updated) < olderThan);
    if (!dryRun) for (const { file } of old) rmSync(file, { force: true });
    return old;
  }

  private sessionFor(session: string | undefined): string | undefined {
    return session === undefined ? this.sessions.current() : this.sessions.find(session);
  }

  /** Now, unless a session was written to in this very millisecond: the order of sessions must not tie. */
  private afterAllSessions(): string {
    const latest = Date.parse(this.sessions.all()[0]?.updated ?? '');
    return new Date(Math.max(Date.now(), latest + 1 || 0)).toISOString();
  }

  private read<T>(session: string | undefined, use: (file: Jsonl) => T): T | undefined {
    return session === undefined ? undefined : Jsonl.read(this.sessions.fileOf(session), use);
  }

  private write(
    session: string,
    { timestamp, locked, model, carried }: { timestamp: string; locked: boolean; model?: string; carried?: Capsule[] },
    recordsFor: (file: Jsonl) => JsonObject[],
  ): void {
    const path = this.sessions.fileOf(session);
    try {
      if (!existsSync(path)) mkdirSync(this.sessions.dir, { recursive: true });
      Jsonl.open(path, 'a+', (file) => {
        const meta = firstRecord(file.forward()) ? [] : [metaRecord(session, timestamp, model, carried)];
        file.append([...meta, ...recordsFor(file)], { repair: locked });
      });
    } catch (error) {
      if (!(error instanceof Error && 'syscall' in error)) throw error;
      const hint = 'Free some space, make it writable, or set `history` in SPEC.md to another directory or to false.';
      throw new Refusal('WRITE_FAILED', `Cannot write the history in ${this.sessions.dir}: ${error.message}.`, hint);
    }
  }
}
