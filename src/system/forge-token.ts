import { closeSync, openSync, readSync, writeSync } from 'node:fs';
import { ifPossible } from './if-possible.js';

const PIECE = 2 ** 20;

/** Gitea's tokens look like commit hashes, so ours is known by its value. A short one would be found everywhere. */
export function forgeToken(): string | undefined {
  const token = process.env.GITEA_TOKEN?.trim() ?? '';
  return token.length >= 8 ? token : undefined;
}

/** Overwrites the token in a log, from `start` on. The length stays, since readers keep their place by it. */
export function blotOutForgeToken(path: string, start: number): void {
  const token = forgeToken();
  const file = token ? ifPossible(() => openSync(path, 'r+')) : undefined;
  if (!token || file === undefined) return;
  const blot = '*'.repeat(Buffer.byteLength(token));
  const buffer = Buffer.alloc(PIECE + blot.length);
  try {
    for (let from = start, size = buffer.length; size === buffer.length; from += PIECE) {
      size = readSync(file, buffer, 0, buffer.length, from);
      const piece = buffer.subarray(0, size);
      for (let at = piece.indexOf(token); at >= 0; at = piece.indexOf(token, at + blot.length))
        writeSync(file, blot, from + at);
    }
  } finally {
    closeSync(file);
  }
}
