import type { AuditRecord, Decision } from './audit-record.js';
import { JSON_STRING } from './json.js';
import type { OwnedRecord } from './lineage.js';
import type { Plan } from './phase.js';

// A split is a log line that names the parts. A person's answers and reviews of the whole apply to each part.

export const SPLIT = 'split';
/** Never written. `withParts` adds one such line for each part of a split, so that later renames of the part are followed. */
const PART = 'split off';
const IDS_A_LINE = 8;
const PARTS = new RegExp(`^into (?:${JSON_STRING.source}(?:, )?)+`, 'u');

const listOf = (ids: readonly string[]): string => `into ${ids.map((id) => JSON.stringify(id)).join(', ')}`;

/** How the first line of a split begins. */
export const splitNote = (ids: readonly string[]): string => listOf(ids.slice(0, IDS_A_LINE));

export function splitLines(phase: string, ids: readonly string[], reason?: string) {
  const lines: Pick<Decision, 'action' | 'phase' | 'note'>[] = [];
  for (let at = 0; at < ids.length; at += IDS_A_LINE)
    lines.push({ action: SPLIT, phase, note: splitNote(ids.slice(at)) + (reason && at === 0 ? `: ${reason}` : '') });
  return lines;
}

export function partsIn(record: AuditRecord): string[] {
  if (record.type !== 'decision' || record.action !== SPLIT) return [];
  const [list = ''] = PARTS.exec(record.note ?? '') ?? [];
  return (list.match(JSON_STRING) ?? []).map((id) => JSON.parse(id));
}

export function withParts(newestFirst: readonly AuditRecord[]): AuditRecord[] {
  return newestFirst.flatMap((record) => [
    ...partsIn(record)
      .reverse()
      .map((phase) => ({ ...record, action: PART, phase })),
    record,
  ]);
}

/** The splits that a walk from the oldest record has passed. */
export class Splits {
  private readonly parts = new Map<string, string[]>();
  private whole: string | undefined;

  constructor(private readonly plan: Plan) {}

  /** Gives the whole and the part, if the record stands for a new part. */
  pass({ record, owner }: OwnedRecord): { whole: string; part: string } | undefined {
    if (record.type !== 'decision') return undefined;
    const id = owner?.archive ? undefined : owner?.id;
    if (record.action === SPLIT) this.whole = id;
    const { whole } = this;
    if (record.action !== PART || whole === undefined || id === undefined || id === whole) return undefined;
    this.parts.set(whole, [...(this.parts.get(whole) ?? []), id]);
    return { whole, part: id };
  }

  /** The phase itself, or the parts that have replaced it. A clone that had not heard of the split still names it. */
  heirsOf(id: string): string[] {
    const ids = new Set([id]);
    const partsOf = (each: string): string[] => (this.plan.byId.has(each) ? [] : (this.parts.get(each) ?? []));
    for (const each of ids) for (const part of partsOf(each)) ids.add(part);
    return [...ids].filter((each) => partsOf(each).length === 0);
  }
}
