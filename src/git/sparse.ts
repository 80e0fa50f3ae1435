import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.js';
import { gitSync } from './run.js';

/** The tracked files in a folder that a sparse checkout leaves off the disk. Other checkouts start no process. */
export function skippedFiles({ top, gitDir }: Checkout, folder: string): string[] {
  if (!existsSync(join(gitDir, 'info', 'sparse-checkout'))) return [];
  const listed = String(gitSync(top, ['ls-files', '-t', '-z', '--', `:(literal)${folder}`])).split('\0');
  return listed.filter((line) => line.startsWith('S ')).map((line) => line.slice(2));
}

/** One of those, as a checkout would write it. */
export function skippedFile({ top }: Checkout, path: string): Buffer {
  return gitSync(top, ['cat-file', '--filters', `:0:${path}`]);
}
