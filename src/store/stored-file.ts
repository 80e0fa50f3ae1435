import { rmSync } from 'node:fs';
import { basename } from 'node:path';
import type { z } from 'zod';
import { isJsonObject } from '../plan/json.js';
import { FORMAT_VERSION } from '../plan/rules.js';
import { readIfThere, writeAtomically } from '../system/disk.js';
import { ifPossible } from '../system/if-possible.js';
import { setAside } from '../system/trash.js';

/** One of phaseline's own JSON files. One that is torn, or that a later release wrote, counts as missing until it is set aside. */
export class StoredFile<T> {
  private last: { text?: string; value?: T; fault?: string } = {};

  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<T>,
    /** What follows from going on without it. */
    private readonly loss: string,
    /** Where its drafts go, if nothing sweeps its own folder. */
    private readonly scratch?: string,
  ) {}

  private judge(text: string): { value?: T; fault?: string } {
    const json: unknown = ifPossible(() => JSON.parse(text));
    if (!isJsonObject(json)) return { fault: 'is torn' };
    if (Number(json.format) > FORMAT_VERSION) return { fault: 'was written by a newer phaseline' };
    const [issue] = this.schema.safeParse(json, { jitless: true }).error?.issues ?? [];
    // The parsed copy would lack keys that the schema does not know.
    return issue ? { fault: `has a value that is not ours at ${issue.path.join('.')}` } : { value: json as T };
  }

  /** The same object for as long as the file is the same. */
  read(): T | undefined {
    const text = readIfThere(this.path)?.toString();
    if (text !== this.last.text) this.last = text === undefined ? {} : { text, ...this.judge(text) };
    return this.last.value;
  }

  write(value: T): void {
    const text = JSON.stringify(value);
    writeAtomically(this.path, text, { scratch: this.scratch, durable: true });
    this.last = { text, value: JSON.parse(text) as T };
  }

  remove(): void {
    rmSync(this.path, { force: true });
  }

  isDamaged(): boolean {
    this.read();
    return this.last.fault !== undefined;
  }

  /** Gives what to tell of it. The caller holds the lock under which the file is written. */
  setAsideIfDamaged(): string[] {
    const kept = this.isDamaged() && setAside(this.path, `${this.path}.unreadable`);
    return kept ? [`${basename(this.path)} ${this.last.fault}, so it was set aside as ${kept}. ${this.loss}`] : [];
  }
}
