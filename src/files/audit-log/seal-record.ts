/** Makes a record fit for the log: masks its secrets, cuts it to size, and seals it with its digest. */

import { isDeepStrictEqual } from 'node:util';
import { ANSWERED, QUESTION_ACTIONS, QUESTION_BYTES } from '../../model/audit/questions.js';
import type { AttemptRecord, AuditRecord, CheckResult, LogLine, Usage } from '../../model/audit/record.js';
import { isReviewAction } from '../../model/audit/record.js';
import { digest, toTheSecond } from '../../model/names.js';
import { maskCertain, maskSecrets, maskShapes, stripEscapes } from '../../platform/secrets/mask.js';
import { fitInLog, squeeze } from './quoting.js';
import { type ReadRecord, recordItemsOf, recordLines, withoutUndefined, wordingOf } from './record-text.js';

const RECORD_BYTES = 6000;
const MAX_FILES = 50;
const MAX_COVERS = 100;
/** The shares of their full room that the parts of an entry are given, in turn, until the whole fits. */
const SCALES = [1, 0.75, 0.5, 0.35, 0.2, 0.1];

/** Text as it may be committed: no escapes, secrets or trailing blanks. */
export function cleanProse(text: string): string {
  return clean(text, maskSecrets);
}

function clean(text: string, mask: (text: string) => string): string {
  const lines = mask(stripEscapes(text).replace(/\p{Cs}/gu, '\ufffd')).split('\n');
  const trimmed = lines.map((line) => line.trimEnd());
  return trimmed.join('\n').trim();
}

const onOneLine = (text: string): string => text.replace(/[\n\t]+ */g, ' ');

export function cleanLine(text: string): string {
  return onOneLine(cleanProse(text));
}

/** Masks only what is certainly a secret, since a name may be an ordinary word that is also someone's password. */
function cleanName(text: string): string {
  return onOneLine(clean(text, (plain) => maskShapes(maskCertain(plain))));
}

function cut(text: string | undefined, bytes: number, headShare?: number): string | undefined {
  return text ? fitInLog(text, Math.max(80, Math.floor(bytes)), headShare) : undefined;
}

/** Figures are written without an exponent, so they keep to what six decimals can hold. */
function cleanUsage({ model = '', seconds, input_tokens, output_tokens, cost_usd }: Usage): Usage | undefined {
  const figure = (value = -1, decimals = 0): number | undefined =>
    value >= 0 && value < 1e15 ? Math.abs(Number(value.toFixed(decimals))) : undefined;
  const usage = withoutUndefined({
    seconds: figure(seconds, 1),
    model: cut(cleanName(model), 200),
    input_tokens: figure(input_tokens),
    output_tokens: figure(output_tokens),
    cost_usd: figure(cost_usd, 6),
  });
  return Object.keys(usage).length > 0 ? usage : undefined;
}

function cleanAttempt(entry: AttemptRecord): AttemptRecord {
  return {
    ...entry,
    name: cleanName(entry.name),
    executor: cleanName(entry.executor),
    summary: cleanProse(entry.summary ?? ''),
    problems: cleanProse(entry.problems ?? ''),
    error: cleanProse(entry.error ?? ''),
    checks: entry.checks.map(({ command, passed, seconds, retry }) => ({
      command: cleanLine(command),
      passed,
      seconds: seconds > 0 && seconds < 1e9 ? Math.round(seconds * 100) / 100 : 0,
      ...(retry && { retry }),
    })),
    proof: entry.proof && { ...entry.proof, command: cleanLine(entry.proof.command) },
    marks: entry.marks?.map(cleanLine),
    earlier_briefs: entry.earlier_briefs?.map(cleanLine),
    covers: entry.covers?.map((section) => ({ ...section, name: cleanName(section.name) })),
    usage: entry.usage && cleanUsage(entry.usage),
    approvals: entry.approvals.map((each) => ({ ...each, by: cleanName(each.by), note: cleanLine(each.note ?? '') })),
  };
}

function firstChecks(checks: readonly CheckResult[], count: number): readonly CheckResult[] {
  if (checks.length <= count) return checks;
  const rest = checks.slice(count - 1);
  const seconds = rest.reduce((sum, check) => sum + check.seconds, 0);
  const passed = rest.every((check) => check.passed);
  return [...checks.slice(0, count - 1), { command: `[... ${rest.length} more checks ...]`, passed, seconds }];
}

function firstOf(items: readonly string[], count: number, noun = 'files'): readonly string[] {
  if (items.length <= count) return items;
  return [...items.slice(0, count - 1), `[... ${items.length - count + 1} more ${noun} ...]`];
}

function scaleAttempt(entry: AttemptRecord, scale: number): AttemptRecord {
  const count = (full: number): number => Math.ceil(full * scale);
  const path = (text: string): string => cut(text, 1000 * scale, 0.5) ?? '';
  const command = (text: string): string => cut(text, 600 * scale) ?? '';
  const files = entry.files.slice(0, count(MAX_FILES)).map(path);
  const { proof } = entry;
  const total = Math.max(entry.files_total ?? 0, entry.files.length);
  return withoutUndefined<AttemptRecord>({
    type: 'attempt',
    id: entry.id,
    date: toTheSecond(entry.date),
    phase: cut(entry.phase, 1000) ?? '',
    name: cut(entry.name, 400 * scale) ?? '',
    attempt: entry.attempt,
    outcome: entry.outcome,
    executor: cut(entry.executor, 200) ?? '',
    sandbox: entry.sandbox,
    summary: cut(entry.summary, 4000 * scale),
    problems: cut(entry.problems, 3000 * scale),
    // A log starts with what was run, and ends with why it failed.
    error: cut(entry.error, 4500 * scale, 0.35),
    commit: cut(entry.commit, 80),
    files,
    files_total: total > files.length ? total : undefined,
    out_of_scope: entry.out_of_scope?.length ? firstOf(entry.out_of_scope, count(30)).map(path) : undefined,
    checks: firstChecks(entry.checks, count(30)).map((check) => ({ ...check, command: command(check.command) })),
    checked_with: entry.checked_with && firstOf(entry.checked_with, count(30), 'phases').map(path),
    proof: proof && { command: command(proof.command), tests: firstOf(proof.tests, count(20)).map(path) },
    marks: entry.marks?.length ? firstOf(entry.marks, count(20), 'marks').map(path) : undefined,
    brief: cut(entry.brief, 80),
    earlier_briefs: entry.earlier_briefs?.map((brief) => cut(brief, 3000 * scale) ?? ''),
    covers: entry.covers?.slice(0, MAX_COVERS).map(({ name, digest }) => ({ name: cut(name, 300) ?? '', digest })),
    usage: entry.usage,
    approvals: entry.approvals
      .slice(-count(20))
      .map(({ kind, by, via, note }) =>
        withoutUndefined({ kind, by: cut(by, 200) ?? '', via, note: cut(note, 600 * scale) }),
      ),
    saved_ref: cut(entry.saved_ref, 400),
    trash: cut(entry.trash, 400),
    merged_as: cut(entry.merged_as, 80),
  });
}

function settleEntry(entry: AttemptRecord): AttemptRecord {
  const whole = cleanAttempt(entry);
  let scaled = whole;
  for (const scale of SCALES) {
    scaled = scaleAttempt(whole, scale);
    // `covers` is not counted or shrunk: without its digest, a change to a section of SPEC.md would go unnoticed.
    if (Buffer.byteLength(recordLines({ ...scaled, covers: undefined }).join('\n')) <= RECORD_BYTES) break;
  }
  return scaled;
}

/** An agent reads an answer from the log, so that keeps its lines. A review's comments are kept whole. */
export function settleNote(action: string, note = ''): string | undefined {
  if (isReviewAction(action)) return cleanProse(note) || undefined;
  const text = action === ANSWERED ? cleanProse(note) : cleanLine(note);
  return cut(text, QUESTION_ACTIONS.includes(action) ? QUESTION_BYTES : 1000);
}

function settleDecision(decision: LogLine): LogLine {
  return withoutUndefined<LogLine>({
    type: 'decision',
    id: decision.id,
    date: toTheSecond(decision.date),
    action: cut(cleanName(decision.action), 200) ?? '',
    phase: cut(decision.phase, 1000),
    by: cut(cleanName(decision.by ?? ''), 200),
    via: decision.via,
    note: settleNote(decision.action, decision.note),
  });
}

/** The record exactly as it will read back from the log: secrets masked, long text and long lists cut. */
export function settleRecord<T extends AuditRecord>(record: T): T {
  // What is masked depends on the environment, and a sealed record must read the same in every one.
  if (record.seal !== undefined && record.seal === digestOf(record)) return record;
  let current: AuditRecord = record;
  // A cut can leave something that looks like a secret, and a mask can make a text too long. A few rounds settle both.
  for (let round = 0; round < 8; round++) {
    const next: AuditRecord = current.type === 'attempt' ? settleEntry(current) : settleDecision(current);
    if (isDeepStrictEqual(next, current)) break;
    current = next;
  }
  return (record.seal ? { ...current, seal: record.seal } : current) as T;
}

/** A new record as it goes into the log, with its own digest. */
export function sealRecord(record: AuditRecord): AuditRecord {
  const settled = settleRecord(record);
  return { ...settled, seal: digestOf(settled) };
}

export function breaksOwnSeal(record: AuditRecord): boolean {
  return record.seal !== undefined && record.seal !== digestOf(record);
}

function canonical(value: unknown): unknown {
  if (typeof value === 'string') return squeeze(value);
  if (Array.isArray(value)) return value.map(canonical);
  if (typeof value !== 'object' || value === null) return value;
  const fields = Object.entries(withoutUndefined(value)).sort(([a], [b]) => (a < b ? -1 : 1));
  return fields.map(([key, field]) => [key, canonical(field)]);
}

/** A digest of what a reviewer reads in a settled record. The amount of white space does not count. */
export function digestOf(record: AuditRecord): string {
  const { handwritten }: ReadRecord = record;
  const content =
    handwritten === undefined
      ? canonical({ ...record, seal: undefined })
      : wordingOf(recordItemsOf(handwritten.split('\n')));
  return digest(content, 20);
}
