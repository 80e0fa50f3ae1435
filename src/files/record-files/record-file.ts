import { z } from 'zod';
import type { AuditRecord } from '../../model/audit/record.js';
import { unlessUnreadable } from '../../model/refusal.js';
import { ifPossible } from '../../platform/if-possible.js';
import { readArchive } from '../audit-log/archive.js';
import { renderRecords } from '../audit-log/record-text.js';
import type { PlanDiff } from './plan-changes.js';

/** One pull request's audit records and changes to the plan. Each has a file of its own, so no two conflict. */
export type RecordFile = {
  /** The id of the phase's audit record. */
  id: string;
  phase: string;
  /** Who wrote it. */
  clone: string;
  /** How many commits of work come before it, which tells where a rebase put them. */
  commits: number;
  /** The ids of the files that the pull request had before its repairs. */
  replaces: readonly string[];
  plan: PlanDiff;
  records: readonly AuditRecord[];
};

/** The lines of a patch that add a file's `id` and what it `replaces`. */
export const REPLACES_LINE = /^\+ {2}"id": "(\w+)",\s+\+ {2}"replaces": "([0-9a-f ]+)"/gm;

const headerSchema = z.lazy(() => {
  const edited = <T extends z.ZodType>(value: T) =>
    z.array(
      z.object({ name: z.string(), from: value.nullable(), to: value.nullable(), follows: z.string().optional() }),
    );
  return z.object({
    phase: z.string(),
    clone: z.string(),
    commits: z.int().min(0),
    replaces: z.string().default(''),
    plan: z.object({
      phases: edited(z.record(z.string(), z.json())),
      prose: edited(z.string()),
      order: z.string().array().optional(),
    }),
  });
});

/** Names sort by the time of writing. */
export function recordFileName(id: string, time: number): string {
  return `pull-${new Date(time).toISOString().replace(/[-:.]/g, '')}-${id}.md`;
}

/** Undefined for any other file. */
export function idOfRecordFile(name: string): string | undefined {
  return /^pull-\d{8}T\d{9}Z-([0-9a-f]{12})\.md$/.exec(name)?.[1];
}

export function timeOfRecordFile(name: string): number {
  return Date.parse(name.replace(/^pull-(....)(..)(..)T(..)(..)(..)(...).*/, '$1-$2-$3T$4:$5:$6.$7Z')) || 0;
}

export function renderRecordFile({ id, records, replaces, plan, ...about }: RecordFile): Buffer {
  const json = JSON.stringify({ ...about, id, replaces: replaces.join(' ') || undefined, plan }, null, 2);
  // No text may seem to start a line.
  const header = json.replace(/[\u2028\u2029]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  const intro = 'Written by phaseline. Once merged, it counts as part of PLAN.md and AGENTS.md. Do not edit.';
  const text = `# Records of a pull request\n\n${intro}\n\n\`\`\`json\n${header}\n\`\`\`\n\n${renderRecords(records)}`;
  return Buffer.from(`${text.trimEnd()}\n`);
}

/** Undefined when it is damaged. */
export function readRecordFile(name: string, bytes: Buffer): RecordFile | undefined {
  const [, json = '', rest = ''] = /^```json\s*$(.*?)^```\s*$(.*)/ms.exec(String(bytes)) ?? [];
  const header = headerSchema.safeParse(ifPossible(() => JSON.parse(json))).data;
  const id = idOfRecordFile(name);
  const records = unlessUnreadable(() => (rest.trim() ? readArchive(name, Buffer.from(rest)) : []));
  if (!id || !header || !records) return undefined;
  return { ...header, id, replaces: header.replaces.match(/\w+/g) ?? [], records };
}

/** The ids of the records in the text of a log, found without parsing it. */
export function idsIn(bytes: Buffer): string[] {
  // The marks are ASCII, so without its zero bytes UTF-16 reads like any other file.
  const text = bytes.toString('latin1').replaceAll('\0', '');
  return Array.from(text.matchAll(/(?:<!--\s*entry|\(id)\s+([0-9a-f]{12})\b/g), ([, id = '']) => id);
}
