import { join } from 'node:path';
import { convert } from '../files/convert.js';
import { encodingProblem, unicodeText } from '../files/encoding.js';
import type { Checkout } from '../git/checkout.js';
import { describeProblem } from '../plan/problem.js';
import { Refusal } from '../plan/refusal.js';
import { LocalStore, type StoreFile } from './local-store.js';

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
