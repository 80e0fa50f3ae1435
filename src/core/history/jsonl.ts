import { fstatSync, readSync, writeFileSync, writeSync } from 'node:fs';
import type { JsonObject } from '../../model/json.js';
import { isMissing, withFile } from '../../platform/disk/disk.js';
import { ifPossible } from '../../platform/if-possible.js';

const NEWLINE = 0x0a;
const FIRST_CHUNK = 2048;
const LARGEST_CHUNK = 1024 * 1024;

/** The bytes of a line without its line end, and where they start. */
export type JsonLine = { bytes: Buffer; offset: number };

/** The line's record; nothing for a blank, torn or foreign line. */
export function parseLine(line: Buffer | string): JsonObject | undefined {
  const text = line.toString().trim();
  return text.startsWith('{') ? ifPossible(() => JSON.parse(text)) : undefined;
}

/** An open JSONL file, as long as it was when opened. It is read from either end, only as far as the caller goes. */
export class Jsonl {
  readonly size: number;

  private constructor(
    private readonly path: string,
    private readonly fd: number,
  ) {
    this.size = fstatSync(fd).size;
  }

  /** Nothing if the file does not exist. */
  static read<T>(path: string, use: (file: Jsonl) => T): T | undefined {
    try {
      return Jsonl.open(path, 'r', use);
    } catch (error) {
      if (isMissing(error)) return undefined;
      throw error;
    }
  }

  static open<T>(path: string, flags: 'r' | 'a+', use: (file: Jsonl) => T): T {
    return withFile(path, flags, (fd) => use(new Jsonl(path, fd)));
  }

  *forward(from = 0, end = this.size): Generator<JsonLine> {
    for (let offset = from, chunk = FIRST_CHUNK; offset < end; ) {
      const wanted = Math.min(chunk, end - offset);
      const bytes = this.bytes(offset, wanted);
      let start = 0;
      for (let stop = bytes.indexOf(NEWLINE); stop >= 0; stop = bytes.indexOf(NEWLINE, start)) {
        yield { bytes: bytes.subarray(start, stop), offset: offset + start };
        start = stop + 1;
      }
      if (bytes.length < chunk) {
        if (start < bytes.length) yield { bytes: bytes.subarray(start), offset: offset + start };
        return;
      }
      chunk = grown(chunk, start > 0);
      offset += start;
    }
  }

  *backward(from = this.size): Generator<JsonLine> {
    for (let end = from, chunk = FIRST_CHUNK; end > 0; ) {
      const offset = Math.max(0, end - chunk);
      const bytes = this.bytes(offset, end - offset);
      let stop = bytes.length;
      for (let at = bytes.lastIndexOf(NEWLINE); at >= 0; at = stop > 0 ? bytes.lastIndexOf(NEWLINE, stop - 1) : -1) {
        if (at + 1 < stop) yield { bytes: bytes.subarray(at + 1, stop), offset: offset + at + 1 };
        stop = at;
      }
      if (offset === 0) {
        if (stop > 0) yield { bytes: bytes.subarray(0, stop), offset };
        return;
      }
      chunk = grown(chunk, stop < bytes.length);
      end = offset + stop;
    }
  }

  /**
   * Adds the records in one write, which the system keeps apart from other processes' appends. They never join a torn
   * line. Only one process at a time may `repair`.
   */
  append(records: readonly JsonObject[], { repair }: { repair: boolean }): void {
    const torn = this.unfinishedLine();
    writeFileSync(this.fd, (torn ? '\n' : '') + records.map((record) => `${JSON.stringify(record)}\n`).join(''));
    if (torn && repair) this.blank(torn.offset);
  }

  /** The last line, if it has no line end and nobody is still writing it. */
  private unfinishedLine(): JsonLine | undefined {
    if (this.size === 0 || this.bytes(this.size - 1, 1)[0] === NEWLINE) return undefined;
    const [last] = this.backward();
    if (!last || last.bytes.toString().trim() === '') return undefined;
    // Another process's append can be seen half done. Appending a harmless space waits for it to end.
    writeSync(this.fd, ' ');
    return this.bytes(this.size, fstatSync(this.fd).size - this.size).includes(NEWLINE) ? undefined : last;
  }

  /** Truncating could cut off what another process is appending, so a torn line becomes spaces before the next. */
  private blank(offset: number): void {
    const [line] = this.forward(offset, fstatSync(this.fd).size);
    if (!line || parseLine(line.bytes)) return;
    withFile(this.path, 'r+', (fd) => writeSync(fd, ' '.repeat(line.bytes.length + 1), line.offset));
  }

  private bytes(offset: number, length: number): Buffer {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(this.fd, buffer, 0, length, offset));
  }
}

/** Reads grow while a scan goes on, and past the usual size only for a line that did not fit. */
function grown(chunk: number, lineFitted: boolean): number {
  return lineFitted ? Math.min(chunk * 2, LARGEST_CHUNK) : chunk * 2;
}
