import { lostComments } from '../files/comments.js';
import { decodeText } from '../files/encoding.js';
import { keepText } from '../store/publish.js';
import type { Transaction } from './project/transaction.js';

/** A comment that someone typed inside a phase goes when the phase does, so the file is saved first. */
export function saveComments(tx: Transaction, before: Buffer): void {
  if (lostComments('PLAN.md', '', decodeText(before).text, decodeText(tx.plan.bytes).text).length === 0) return;
  const copy = keepText(tx.project.layout, 'PLAN.md', before);
  tx.warnings.push(`Comments went with what was removed from PLAN.md; the file as it was is kept in ${copy}.`);
}
