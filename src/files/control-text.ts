import { LIMITS } from '../plan/limits.js';
import { Refusal } from '../plan/refusal.js';
import { type Block, findBlock } from './front-matter-block.js';
import { unreadableAt } from './lines.js';
import { proseLines, refuseConflictMarkers } from './markdown.js';

export function checkSize(file: string, bytes: Buffer): void {
  if (bytes.length <= LIMITS.controlFileBytes) return;
  const message = `${file} has ${bytes.length} bytes, which is over the limit of 16 MB.`;
  throw new Refusal('LIMIT_EXCEEDED', message, `Move finished phases or long prose from ${file} to another file.`);
}

/** The front matter's place in a file that is whole: not emptied, not binary, and free of conflict markers. */
export function openControlText(file: string, text: string): Block | undefined {
  if (!/\S/.test(text)) {
    throw unreadableAt(file, text, { offset: 0, message: 'The file is empty. Restore its text, or write some.' });
  }
  const block = findBlock(file, text);
  if (!block && text.includes('\0')) {
    const message = 'The file holds NUL bytes, so it is damaged or not text. Save it as UTF-8.';
    throw unreadableAt(file, text, { offset: text.indexOf('\0'), message });
  }
  refuseConflictMarkers(file, text, proseLines(text, block?.bodyStart ?? 0));
  return block;
}
