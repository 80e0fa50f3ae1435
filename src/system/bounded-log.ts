import { appendFileSync, closeSync, fstatSync, ftruncateSync, openSync, readSync } from 'node:fs';
import { ifPossible } from './if-possible.js';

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
