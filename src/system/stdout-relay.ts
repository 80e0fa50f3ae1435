// What is done to a log while its command writes it: telling stdout from stderr, and keeping it small.
import { appendFileSync, closeSync, openSync, readSync, rmSync } from 'node:fs';
import { ifPossible } from './if-possible.js';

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
