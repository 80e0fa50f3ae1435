import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { ifPossible } from '../system/if-possible.js';
import type { Checkout } from './checkout.js';

/** An index file's own checksum; undefined where Git is set to leave it out. */
export function checksumOf(index: string): string | undefined {
  const file = ifPossible(() => openSync(index, 'r'));
  if (file === undefined) return undefined;
  try {
    const tail = Buffer.alloc(20);
    readSync(file, tail, 0, tail.length, Math.max(0, fstatSync(file).size - tail.length));
    return tail.some((byte) => byte !== 0) ? tail.toString('hex') : undefined;
  } finally {
    closeSync(file);
  }
}

const known = new WeakMap<Checkout, { head: string; checksum: string }>();

/** Called before a status. If that finds nothing staged, the function returned notes that this index holds HEAD. */
export async function watchIndex(checkout: Checkout): Promise<() => Promise<void>> {
  const [head, checksum] = [await checkout.resolve('HEAD'), checksumOf(join(checkout.gitDir, 'index'))];
  return async () => {
    if (head && checksum && head === (await checkout.resolve('HEAD'))) known.set(checkout, { head, checksum });
  };
}

/** The checksum of an index that is known to hold exactly this commit, and so can stand in for `read-tree`. */
export function indexHolding(checkout: Checkout, commit: string): string | undefined {
  const index = known.get(checkout);
  return index?.head === commit ? index.checksum : undefined;
}
