import { join } from 'node:path';
import { type LogDocument, readLog } from '../../files/audit-log/log-file.js';
import { requireDecodable } from '../../files/control-text.js';
import { type PlanDocument, readPlan } from '../../files/plan/plan-file.js';
import { readSpec, type SpecDocument } from '../../files/spec/spec-file.js';
import { slugOf } from '../../model/names.js';
import { describeProblem, Refusal, Unreadable, unlessUnreadable } from '../../model/refusal.js';
import { convert, encodingProblem, unicodeText } from '../../model/text/encoding.js';
import { readControlFile, readIfThere, sameBytes, writeAtomically } from '../../platform/disk/disk.js';
import type { Checkout } from '../../platform/git/checkout.js';
import { LocalStore, type StoreFile, type StoreName } from './local-store.js';

/** What `doctor --fix` converted this clone's files from. Their versions in commits and good copies are still in it. */
export class FormerEncodings {
  private readonly file: StoreFile<string>;

  constructor({ commonDir }: Checkout) {
    this.file = new LocalStore(join(commonDir, 'phaseline')).text('encodings');
  }

  /** The latest first. */
  names(): string[] {
    return this.file.read()?.match(/\S+/g) ?? [];
  }

  add(name: string): void {
    this.file.write(`${[...new Set([name, ...this.names()])].join('\n')}\n`);
  }

  /** A stored version as Unicode; nothing if no one has named its encoding. */
  tryRead(bytes: Buffer): Buffer | undefined {
    if (unicodeText(bytes) !== undefined) return bytes;
    return this.names().flatMap((name) => convert(bytes, name) ?? [])[0];
  }

  read(file: string, bytes: Buffer): Buffer {
    const converted = this.tryRead(bytes);
    if (converted) return converted;
    const message = `In a commit or another copy of ${describeProblem(encodingProblem(file, bytes))}`;
    const hint = 'Name the encoding that it was saved in, such as: phaseline doctor --fix --encoding windows-1252';
    throw new Refusal('PLAN_INVALID', message, hint);
  }
}

export const FILE_NAMES = { plan: 'PLAN.md', spec: 'SPEC.md', log: 'AGENTS.md' } as const;
export const CONTROL_KINDS = ['plan', 'spec', 'log'] as const;

export type ControlKind = (typeof CONTROL_KINDS)[number];

type DocumentOf = { plan: PlanDocument; spec: SpecDocument; log: LogDocument };
export type Documents = Partial<DocumentOf>;

const READERS: { [K in ControlKind]: (bytes: Buffer, previous?: DocumentOf[K]) => DocumentOf[K] } = {
  plan: readPlan,
  spec: readSpec,
  log: readLog,
};

/** The control files as they were found at one moment. */
export interface FilesOnDisk {
  /** The bytes on disk. */
  found: Partial<Record<ControlKind, Buffer>>;
  good: Documents;
  /** What to work from: the file, or its last good copy when the file is unreadable. */
  documents: Documents;
  /** Why a file is unreadable. */
  broken: Partial<Record<ControlKind, string>>;
}

export function isValid(document: DocumentOf[ControlKind]): boolean {
  return !('problems' in document) || document.problems.length === 0;
}

/** The name of a last good copy in the local store; with an `ending`, of a file that goes with it. */
export function goodCopy(branch: string, kind: ControlKind, ending = ''): StoreName {
  return `good/${slugOf(branch)}/${FILE_NAMES[kind]}${ending}`;
}

/** Reads the control files and keeps their last good copies. Parsing is cached by content, never by time or size. */
export class ControlFiles {
  readonly former: FormerEncodings;
  private readonly recent: { [K in ControlKind]: DocumentOf[K][] } = { plan: [], spec: [], log: [] };

  constructor(private readonly place: { root: string; store: LocalStore; checkout: Checkout }) {
    this.former = new FormerEncodings(place.checkout);
  }

  pathOf(kind: ControlKind): string {
    return join(this.place.root, FILE_NAMES[kind]);
  }

  goodPath(key: string, kind: ControlKind): string {
    return this.place.store.path(goodCopy(key, kind));
  }

  /** Of every branch. */
  goodCopies(): Buffer[] {
    const { store } = this.place;
    const names = store.list('good').flatMap((folder) => CONTROL_KINDS.map((kind) => join(folder, FILE_NAMES[kind])));
    return names.flatMap((name) => readIfThere(join(store.dir, name)) ?? []);
  }

  private remember<K extends ControlKind>(kind: K, document: DocumentOf[K]): DocumentOf[K] {
    const recent: DocumentOf[K][] = this.recent[kind];
    if (!recent.includes(document)) recent.splice(0, recent.length, document, ...recent.slice(0, 1));
    return document;
  }

  parse<K extends ControlKind>(kind: K, bytes: Buffer): DocumentOf[K] {
    const recent: DocumentOf[K][] = this.recent[kind];
    return recent.find((known) => known.bytes.equals(bytes)) ?? this.remember(kind, READERS[kind](bytes, recent[0]));
  }

  /** For a stored version, which may be from before a conversion. Undefined for text that is missing or unreadable. */
  tryParse<K extends ControlKind>(kind: K, bytes: Buffer | undefined): DocumentOf[K] | undefined {
    const known = this.recent[kind].find((document) => sameBytes(document.bytes, bytes));
    return known ?? (bytes && unlessUnreadable(() => this.parse(kind, this.former.read(FILE_NAMES[kind], bytes))));
  }

  private readOne<K extends ControlKind>(reading: FilesOnDisk, key: string, kind: K): void {
    const name = FILE_NAMES[kind];
    const likely = this.recent[kind].map((document) => document.bytes);
    const bytes = readControlFile(this.pathOf(kind), likely);
    // Refuses another encoding in the file itself before its good copy can be refused for the same.
    if (bytes && !likely.includes(bytes)) requireDecodable(name, bytes);
    const good = this.tryParse(kind, readIfThere(this.goodPath(key, kind), [bytes, ...likely]));
    reading.found[kind] = bytes;
    reading.good[kind] = good;
    reading.documents[kind] = good;
    if (!bytes && good) reading.broken[kind] = `${name} was deleted.`;
    // An empty AGENTS.md that never held anything is a place to write in.
    if (!bytes || (kind === 'log' && !good && bytes.toString().trim() === '')) return;
    try {
      reading.documents[kind] = this.parse(kind, bytes);
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      reading.broken[kind] = error.message;
    }
  }

  /** `key` names the branch whose good copies apply. */
  read(key: string): FilesOnDisk {
    const reading: FilesOnDisk = { found: {}, good: {}, documents: {}, broken: {} };
    for (const kind of CONTROL_KINDS) this.readOne(reading, key, kind);
    if (reading.documents.plan?.hasPhaseList === false && reading.good.plan?.phases.length) {
      reading.broken.plan = 'PLAN.md line 1, column 1: the front matter with the list of phases is gone.';
      reading.documents.plan = reading.good.plan;
    }
    return reading;
  }

  saveGood(key: string, before: Documents, now: Documents): void {
    for (const kind of CONTROL_KINDS) {
      const document = now[kind];
      if (!document || !isValid(document) || sameBytes(document.bytes, before[kind]?.bytes)) continue;
      this.remember(kind, document);
      writeAtomically(this.goodPath(key, kind), document.bytes);
    }
  }
}
