/** The local store: all that only this clone knows. `CONTENTS` lists it, and no other name compiles. */
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { z } from 'zod';
import { slugOf } from '../../model/names.js';
import { namesIn, readIfThere, setAside, writeAtomically } from '../../platform/disk/disk.js';
import { ifPossible } from '../../platform/if-possible.js';

/** A `durable` file is flushed to the disk when it is written. The schema of each is with the code that uses it. */
const CONTENTS = {
  // In `.git/phaseline/`, or in `projects/NAME/` there for a project below the top level.
  'state.json': { durable: true, holds: 'live attempts, worktrees to close, hand edits to log, held changes' },
  'intent.json': { durable: true, holds: 'the transaction that is under way' },
  good: { durable: false, holds: "each branch's last good copies, what `restore` can bring back, and its last tip" },
  history: { durable: false, holds: 'the history, unless it is kept elsewhere' },
  locks: { durable: false, holds: "each phase's locks, and the files that stop its commands" },
  logs: { durable: false, holds: 'the output of checks, `setup`, `notify` and agents' },
  finished: { durable: false, holds: "how each phase's last attempt ended, to answer a repeated call" },
  guarded: { durable: false, holds: 'for each phase, the commit up to which the file guards have seen its branch' },
  parked: { durable: false, holds: 'for each parked attempt, its files of secrets that wait in the trash' },
  queue: { durable: true, holds: 'the tickets of the merge queue' },
  'check-runs.json': { durable: true, holds: 'the latest results of checks in the clean checkout' },
  'replay-lock': { durable: false, holds: 'the lock of `audit verify` while it runs checks again' },
  'phaseline-attaching': { durable: false, holds: 'a scratch worktree, while a pruned one is attached again' },
  'restored-merges': { durable: false, holds: 'the landings whose records `restore` has brought back' },
  trimmed: { durable: false, holds: 'the items that were trimmed from review sessions' },
  'remote.json': { durable: true, holds: "the remote's base and claims, as last fetched" },
  machines: { durable: false, holds: 'the host names under which this clone has claimed' },
  'pull-requests.json': { durable: true, holds: 'what the forge last said of each pull request' },
  'pull-requests': { durable: false, holds: 'the bodies of pull requests that a person opens by hand' },
  merged: { durable: false, holds: 'an empty file for each merged pull request that the history has' },
  runs: { durable: true, holds: "a run's progress on each phase, and the files that it gives to agents" },
  turns: { durable: true, holds: "the snapshot and Git's trace of each turn that is not yet inspected" },
  damage: { durable: true, holds: 'what agents did outside their workspaces, until a person has answered' },
  // In `.git/phaseline/`, for all projects and worktrees.
  encodings: { durable: true, holds: 'the encodings that `doctor --fix` converted control files from' },
  // In a worktree's own Git directory, so that they last exactly as long as it does.
  'phaseline-setup.json': { durable: false, holds: 'how `setup` ran there' },
  'phaseline-made.json': { durable: false, holds: 'the files that `setup` made there' },
  'phaseline-checks.json': { durable: true, holds: "which of a clean checkout's installs and builds are whole" },
};

type Entry = keyof typeof CONTENTS;
/** An entry of `CONTENTS`, or a file inside one that is a folder. */
export type StoreName = Entry | `${Entry}/${string}`;

/** The `format` of the files that have one. */
const FORMAT = 1;

/** A file's value, or why it has none. */
type Parsed<T> = { value?: T; fault?: string };

/** `isOwn` is text that was just printed, and needs no check. */
type Codec<T> = { parse(text: string, isOwn?: boolean): Parsed<T>; print(value: T): string };

const PLAIN_TEXT: Codec<string> = { parse: (value) => ({ value }), print: (value) => value };

function jsonCodec<T>(schema: z.ZodType<T>): Codec<T> {
  const parse = (text: string, isOwn = false): Parsed<T> => {
    const json = ifPossible(() => JSON.parse(text) as T & { format?: unknown });
    if (Number(json?.format) > FORMAT) return { fault: 'was written by a newer phaseline' };
    const path = !isOwn && schema.safeParse(json, { jitless: true }).error?.issues[0]?.path;
    // Not zod's copy, which would lack the keys that the schema does not know.
    if (!path) return { value: json };
    return { fault: path.length > 0 ? `has a value that is not ours at ${path.join('.')}` : 'is torn' };
  };
  return { parse, print: (value) => JSON.stringify(value) };
}

/** One file of the store. One that is torn, or that a later release wrote, counts as missing until it is set aside. */
export class StoreFile<T> {
  readonly path: string;
  private last: Parsed<T> & { text?: string } = {};

  constructor(
    private readonly store: LocalStore,
    readonly name: StoreName,
    readonly codec: Codec<T>,
  ) {
    this.path = store.path(name);
  }

  exists(): boolean {
    return existsSync(this.path);
  }

  /** The same object for as long as the file is the same. */
  read(): T | undefined {
    // A call reads the state many times, and for a file that is likely to be there this is by far the quickest way.
    const again = this.last.text && ifPossible(() => readFileSync(this.path, 'utf8'));
    const text = again || readIfThere(this.path)?.toString();
    if (text !== this.last.text) this.last = text === undefined ? {} : { text, ...this.codec.parse(text) };
    return this.last.value;
  }

  /** Replaces the file in one step. Inside a transaction, use `tx.put`. */
  write(value: T): void {
    const { durable } = CONTENTS[this.name.split('/')[0] as Entry];
    const text = this.codec.print(value);
    writeAtomically(this.path, text, { scratch: this.store.scratch, durable });
    this.last = { text, ...this.codec.parse(text, true) };
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }

  isDamaged(): boolean {
    this.read();
    return this.last.fault !== undefined;
  }

  /** Gives the warning, which ends with `loss`: what follows from going on without it. The caller holds the file's lock. */
  setAsideIfDamaged(loss: string): string[] {
    const kept = this.isDamaged() && setAside(this.path, `${this.path}.unreadable`);
    return kept ? [`${basename(this.path)} ${this.last.fault}, so it was set aside as ${kept}. ${loss}`] : [];
  }
}

export class LocalStore {
  private readonly opened = new Map<StoreName, StoreFile<unknown>>();

  constructor(
    readonly dir: string,
    /** Where drafts go, if nothing sweeps `dir`. */
    readonly scratch?: string,
  ) {}

  /** For what is no `StoreFile`: a lock, a log, a file for another program. */
  path(name: StoreName): string {
    return join(this.dir, name);
  }

  list(folder: Entry): StoreName[] {
    return namesIn(this.path(folder)).map((name) => `${folder}/${name}` as const);
  }

  text(name: StoreName): StoreFile<string> {
    return new StoreFile(this, name, PLAIN_TEXT);
  }

  json<T>(name: StoreName, schema: z.ZodType<T>): StoreFile<T> {
    const file = (this.opened.get(name) as StoreFile<T> | undefined) ?? new StoreFile(this, name, jsonCodec(schema));
    // Kept, so that it is parsed only when it changes. The files in folders come and go.
    if (name in CONTENTS) this.opened.set(name, file);
    return file;
  }
}

export function phaseFile(folder: Entry, id: string, ending = ''): StoreName {
  return `${folder}/${slugOf(id)}${ending}`;
}
