import { lostComments } from '../files/comments.js';
import { roughText } from '../files/encoding.js';
import { keepBackup } from '../store/patch-files.js';
import type { Transaction } from './transaction.js';

/** A comment that someone typed inside a phase goes when the phase does, so the file is saved first. */
export function saveComments(tx: Transaction, before: Buffer): void {
  if (lostComments('PLAN.md', '', roughText(before), roughText(tx.plan.bytes)).length === 0) return;
  const copy = keepBackup(tx.project.layout, 'PLAN.md', before);
  tx.warnings.push(`Comments went with what was removed from PLAN.md; the file as it was is kept in ${copy}.`);
}
