// What is done to a log while its command writes it: telling stdout from stderr, and keeping it small.
import { appendFileSync, closeSync, fstatSync, ftruncateSync, openSync, readSync, rmSync } from 'node:fs';
import { ifPossible } from '../if-possible.js';

/**
 * Gives a command a `file` of its own for stdout, and adds what comes there to the log as it comes. `end` passes on the
 * rest, and says whether there was anything but white space.
 */
export function relayStdout(path: string, log: string): { file: number; end(): boolean } {
  const [file, buffer] = [openSync(path, 'a+', 0o600), Buffer.allocUnsafe(2 ** 16)];
  // Without a name, it is gone however we end.
  rmSync(path);
  let [offset, hasSpoken] = [0, false];

  function passOn(): void {
    for (let size = buffer.length; size === buffer.length; offset += size) {
      size = readSync(file, buffer, 0, buffer.length, offset);
      hasSpoken ||= /\S/.test(buffer.toString('latin1', 0, size));
      if (size > 0) appendFileSync(log, buffer.subarray(0, size));
    }
  }

  const watch = setInterval(() => ifPossible(passOn), 50);
  return {
    file,
    end() {
      clearInterval(watch);
      ifPossible(passOn);
      closeSync(file);
      return hasSpoken;
    },
  };
}

const [HEAD, TAIL] = [256 * 1024, 768 * 1024];
/** How far a log may grow between two cuts while its command runs. */
const SLACK = 16 * 2 ** 20;

/**
 * Keeps what a command adds to a log, from `start` on, to its head and its tail. The command writes to the file itself,
 * always at its end, so the file is cut back under it. Returns what to call once the command has ended.
 */
export function boundLog(path: string, start: number): () => void {
  const file = openSync(path, 'r+');
  const headEnd = start + HEAD;
  let [tail, cutOff] = [Buffer.alloc(0), 0];
  const size = (): number => fstatSync(file).size;

  function cut(): void {
    // What comes while the tail is read would be lost, and may be the last words, so that is read too.
    for (let from = headEnd, end = size(), round = 0; end > from && round < 8; from = end, end = size(), round++) {
      const piece = Buffer.alloc(Math.min(end - from, TAIL));
      readSync(file, piece, 0, piece.length, end - piece.length);
      tail = Buffer.concat([tail, piece]).subarray(-TAIL);
      cutOff += end - from;
    }
    ftruncateSync(file, headEnd);
  }

  const watch = setInterval(() => ifPossible(() => size() > headEnd + SLACK && cut()), 100);
  return () => {
    clearInterval(watch);
    ifPossible(() => {
      if (cutOff === 0 && size() <= headEnd + TAIL) return;
      cut();
      const megabytes = ((cutOff - tail.length) / 2 ** 20).toFixed(1);
      appendFileSync(path, Buffer.concat([Buffer.from(`\n[about ${megabytes} MB of output left out]\n`), tail]));
    });
    closeSync(file);
  };
}
