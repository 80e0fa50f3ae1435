import { closeSync, existsSync, fstatSync, openSync, readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { letGo, readIfThere, readWhole, sameBytes, writeAtomically } from '../system/disk.js';

/** What an editor saved to a file that we had just replaced, once it has finished. */
async function lateSaveIn(old: number, found: Buffer | undefined): Promise<Buffer | undefined> {
  try {
    let late = readWhole(old, [found]);
    if (sameBytes(late, found)) return undefined;
    for (const wait of [5, 20, 60, 200]) {
      await sleep(wait);
      const before = late;
      late = readWhole(old);
      if (late.length > 0 && late.equals(before)) break;
    }
    return late;
  } finally {
    letGo(old);
  }
}

/** Whether the path still holds `found`. Its identity is checked last, which is the quickest look before a rename. */
function stillHolds(path: string, found: Buffer | undefined, old: number | undefined): boolean {
  if (!sameBytes(readIfThere(path, [found]), found)) return false;
  if (old === undefined) return true;
  const { ino } = fstatSync(old);
  // Listing the folder waits for an editor's rename that is under way, which a look at the file alone would miss.
  readdirSync(dirname(path));
  return statSync(path, { throwIfNoEntry: false })?.ino === ino;
}

/** The bytes that were replaced, and what an editor saved over those afterwards. */
export type Replaced = { found: Buffer | undefined; late(): Promise<Buffer | undefined> };

/**
 * Replaces one file if it still holds `found`. An editor that opened it before our rename may still write to the old
 * file, so that stays open, to be looked at again.
 */
export function replaceFile(path: string, found: Buffer | undefined, bytes: Buffer, scratch: string): Replaced | false {
  // Windows cannot replace an open file, which also rules a late save out there.
  const old = found && process.platform !== 'win32' && existsSync(path) ? openSync(path, 'r') : undefined;
  let replaced = false;
  try {
    const unchanged = (): boolean => stillHolds(path, found, old);
    replaced = writeAtomically(path, bytes, { scratch, durable: true, unchanged });
  } finally {
    if (!replaced && old !== undefined) closeSync(old);
  }
  return replaced && { found, late: async () => (old === undefined ? undefined : lateSaveIn(old, found)) };
}
