import { createHash } from 'node:crypto';
import { constants, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import type { JsonObject } from '../../model/json.js';
import { Refusal } from '../../model/refusal.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { GENERATOR } from './entry.js';
import { type JsonLine, Jsonl, parseLine, withOpenFile } from './jsonl.js';
import { lastEntry } from './lookup.js';
import { stringOf } from './read-tree.js';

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

const ID = /^[0-9a-f]{12}$/;
/** A cache of which session was written to last. */
const POINTER = 'current-session';

/** The directory of session files. It may be one that the user chose, so files that are not ours are left alone. */
export class Sessions {
  readonly dir: string;

  constructor(dir: string) {
    this.dir = resolve(dir);
  }

  fileOf(id: string): string {
    return join(this.dir, `${id}.jsonl`);
  }

  current(): string | undefined {
    return this.pointed() ?? this.all()[0]?.id;
  }

  /** Refusals are recorded without the lock, so processes that race to write first must arrive at one id. */
  currentOrFirst(): string {
    return this.current() ?? createHash('sha256').update(`${hostname()}\0${this.dir}`).digest('hex').slice(0, 12);
  }

  pointed(): string | undefined {
    const id = readIfThere(join(this.dir, POINTER))?.toString().slice(0, 12) ?? '';
    return ID.test(id) && existsSync(this.fileOf(id)) ? id : undefined;
  }

  /** Overwrites in place, so that a reader never finds the file empty. */
  point(id: string): void {
    withOpenFile(join(this.dir, POINTER), constants.O_WRONLY | constants.O_CREAT, (fd) => writeFileSync(fd, `${id}\n`));
  }

  /** The session with that id, or the only one whose id starts so. */
  find(name: string): string {
    const wanted = name.trim().toLowerCase();
    const [id, ...others] = this.ids().filter((id) => wanted !== '' && id.startsWith(wanted) && this.summary(id));
    if (id !== undefined && others.length === 0) return id;
    const shown = JSON.stringify(name.slice(0, 100));
    const message = id
      ? `${others.length + 1} history sessions start with ${shown}.`
      : `There is no history session ${shown}.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Take an id from `phaseline history list`.');
  }

  private ids(): string[] {
    const names = existsSync(`${this.dir}/.`) ? readdirSync(this.dir, { withFileTypes: true }) : [];
    return names
      .filter((entry) => !entry.isDirectory() && entry.name.endsWith('.jsonl'))
      .map(({ name }) => name.slice(0, -6))
      .filter((id) => ID.test(id));
  }

  /** The one written to last comes first. */
  all(): SessionSummary[] {
    return this.ids()
      .flatMap((id) => this.summary(id) ?? [])
      .sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated) || a.id.localeCompare(b.id));
  }

  private summary(id: string): SessionSummary | undefined {
    const path = this.fileOf(id);
    return Jsonl.read(path, (file) => {
      const meta = firstRecord(file.forward());
      if (meta?.generator !== GENERATOR) return undefined;
      const created = stringOf(meta.created) ?? '';
      const updated = stringOf(firstRecord(file.backward())?.timestamp) ?? created;
      const head = lastEntry(file);
      const turns = head?.links.count ?? 0;
      const model = stringOf(meta.model);
      return { id, file: path, created, updated, model, turns, label: head?.label, bytes: file.size };
    });
  }
}

export function firstRecord(lines: Iterable<JsonLine>): JsonObject | undefined {
  for (const { bytes } of lines) {
    const record = parseLine(bytes);
    if (record) return record;
  }
  return undefined;
}
