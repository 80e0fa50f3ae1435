import type { AuditRecord, Decision } from '../../plan/audit-record.js';
import { digestOf } from './record.js';
import type { Seal } from './seal.js';

const RESEALED = 'resealed';
/** As many as fit in a decision's note. */
const PER_DECISION = 25;

/** The lines of the log by which a person vouches for records. Their notes list `id:digest`. */
export function resealings(records: readonly AuditRecord[]): Pick<Decision, 'action' | 'note'>[] {
  const seals = records.map((record) => `${record.id}:${digestOf(record)}`);
  return Array.from({ length: Math.ceil(seals.length / PER_DECISION) }, (_, at) => ({
    action: RESEALED,
    note: seals.slice(at * PER_DECISION, (at + 1) * PER_DECISION).join(' '),
  }));
}

export function resealedIn(records: readonly AuditRecord[]): Seal[] {
  return records.flatMap((record) => {
    if (record.type !== 'decision' || record.action !== RESEALED || record.via === 'agent') return [];
    const note = record.seal === digestOf(record) ? (record.note ?? '') : '';
    return Array.from(note.matchAll(/([\w-]+):(\w+)/g), ([, id = '', digest = '']) => ({ id, digest }));
  });
}
