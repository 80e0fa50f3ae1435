import type { AuditRecord, LogLine } from '../../model/audit/record.js';
import { breaksOwnSeal, digestOf } from './seal-record.js';
import type { Seal } from './trailers.js';

export type AuditFindings = {
  /** Nothing was altered, removed or invented. */
  ok: boolean;
  /** How many records match their seals. */
  verified: number;
  altered: AuditRecord[];
  /** The seals that have no record. */
  removed: Seal[];
  /** Entries that no commit sealed, and further records under an id that is taken. */
  invented: AuditRecord[];
  /** Decisions that no commit has covered yet, which is no fault. */
  unsealed: LogLine[];
};

/** Each id's distinct items, by digest, in the order given. */
function versionsById<T extends { id: string }>(items: readonly T[], digest: (item: T) => string) {
  const byId = new Map<string, Map<string, T>>();
  for (const item of items) byId.set(item.id, (byId.get(item.id) ?? new Map<string, T>()).set(digest(item), item));
  return byId;
}

/** Compares all records, of the section and the archives, with all seals in the base branch's history. */
export function checkRecords(records: readonly AuditRecord[], seals: readonly Seal[]): AuditFindings {
  const recorded = versionsById(records, digestOf);
  const sealed = versionsById(seals, ({ digest }) => digest);
  const digests = new Set<string | undefined>([...recorded.values()].flatMap((versions) => [...versions.keys()]));
  const found: Omit<AuditFindings, 'ok'> = { verified: 0, altered: [], removed: [], invented: [], unsealed: [] };

  for (const [id, versions] of recorded) {
    const [digest, ...otherDigests] = sealed.get(id)?.keys() ?? [];
    // Seals that disagree mean that the record changed, and was sealed again.
    const intact = digest !== undefined && otherDigests.length === 0 ? versions.get(digest) : undefined;
    const all = [...versions.values()];
    const original = intact ?? all[0];
    if (!original) continue;
    // A record that was made by editing a copy of another has that one's seal, and counts as invented.
    const isAltered = digest !== undefined || (breaksOwnSeal(original) && !digests.has(original.seal));
    if (intact) found.verified++;
    else if (isAltered) found.altered.push(original);
    else if (original.type === 'decision' && !breaksOwnSeal(original)) found.unsealed.push(original);
    else found.invented.push(original);
    found.invented.push(...all.filter((record) => record !== original));
  }
  for (const [id, versions] of sealed) {
    const [seal] = versions.values();
    if (seal && !recorded.has(id)) found.removed.push(seal);
  }
  return { ok: found.altered.length + found.removed.length + found.invented.length === 0, ...found };
}

const RESEALED = 'resealed';
/** As many as fit in a decision's note. */
const PER_DECISION = 25;

/** The lines of the log by which a person vouches for records. Their notes list `id:digest`. */
export function resealings(records: readonly AuditRecord[]): Pick<LogLine, 'action' | 'note'>[] {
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
