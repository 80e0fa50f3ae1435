import { statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import { baseOf } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { archivedRecords, archiveNames, ownedRecords } from '../../core/store/archives.js';
import { inside, type Layout, realPath } from '../../core/store/layout.js';
import { load, readProject, requirePlan, type View } from '../../core/view.js';
import { countAll } from '../../files/audit-log/archive.js';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { isHandwritten, renderRecords } from '../../files/audit-log/record-text.js';
import { linksIn } from '../../files/audit-log/section.js';
import { archivingIn, type OwnedRecord, renameIn } from '../../model/audit/lineage.js';
import type { AttemptRecord, AuditRecord } from '../../model/audit/record.js';
import { lazy } from '../../model/collections.js';
import { readPeriod } from '../../model/period.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { didYouMean } from '../../model/spellings.js';
import { toCsv } from '../../platform/csv.js';
import { ownChanges } from '../../platform/git/commits.js';
import { isFullHash } from '../../platform/git/log.js';
import { BaseHistory, workOfCommit } from '../../work/ledger/base-history.js';
import { Ledger } from '../../work/ledger/ledger.js';
import { defineOperation, defineQuery } from '../define-operation.js';

/**
 * A test for "this attempt changed that file, or something in that folder". The path is relative to the root. A large
 * record lists only its first files, so Git is asked for the rest.
 */
function touchTest(project: Project, call: Call, log: View['log'], typed: string) {
  const { checkout, layout } = project;
  const absolute = resolve(project.root, typed.replaceAll('\\', '/'));
  const fromTop = inside(checkout.top, absolute) ?? inside(checkout.top, realPath(absolute));
  if (fromTop === undefined)
    throw new Refusal(
      'INVALID_ARGUMENT',
      `${typed} is outside the repository.`,
      'Give a file or folder in the project.',
    );
  const wanted = `${fromTop}/`.normalize();
  const matches = (path: string): boolean => fromTop === '' || `${path}/`.normalize().startsWith(wanted);
  const isControl = layout.controlTest();
  const listsAllFiles = ({ files, files_total = 0 }: AttemptRecord): boolean => files_total <= files.length;
  const ledger = new Ledger(project, { log }, () => 'HEAD');
  const branches = new BaseHistory(project, '--branches');

  /** All that an attempt changed: as it landed, or between its own commit and the base that it ended on. */
  async function changesOf(record: AttemptRecord): Promise<{ path: string }[] | undefined> {
    const history = await ledger.history();
    const merge = await history.commit(record.merged_as);
    if (merge) return history.changes(workOfCommit(merge.commit));
    if (record.outcome === 'completed') {
      const { likely, work = likely } = await ledger.workOf(record);
      return work && history.changes(work);
    }
    const sealing = (await branches.marked()).findLast(({ seals }) => seals.some(({ id }) => id === record.id));
    if (!sealing || !record.commit || !isFullHash(record.commit)) return undefined;
    return ownChanges(checkout, `${sealing.commit}^1`, record.commit);
  }
  const changesIfKnown = (record: AttemptRecord) => changesOf(record).catch(unlessRefusal);
  // The landings are looked up side by side, to share their Git processes.
  const landings = lazy(() => {
    const long = ledger.records().filter((record) => !listsAllFiles(record));
    return Promise.all(long.map(async (record) => ({ id: record.id, changes: await changesIfKnown(record) })));
  });

  return async (record: AuditRecord): Promise<boolean> => {
    if (record.type !== 'attempt') return false;
    if (record.files.some((file) => matches(posix.join(layout.prefix, file)))) return true;
    if (listsAllFiles(record)) return false;
    const changes =
      record.outcome === 'completed'
        ? (await landings()).find(({ id }) => id === record.id)?.changes
        : await changesIfKnown(record);
    if (changes) return changes.some(({ path }) => matches(path) && !isControl(path));
    call.warn(
      `Attempt ${record.attempt} of phase "${record.phase}" lists ${record.files.length} of its ${record.files_total} files, and its commits are not in this clone, or cannot be told from others since the history was rewritten.`,
    );
    return false;
  };
}

function unlessRefusal(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

/** By an archive's path and size. */
const counts = new Map<string, number>();

function recordsIn(layout: Layout, name: string): number {
  const path = join(layout.root, AUDIT_DIR, name);
  const key = `${path} ${statSync(path, { throwIfNoEntry: false })?.size}`;
  const count = counts.get(key) ?? archivedRecords(layout, name).length;
  counts.set(key, count);
  return count;
}

/** Warns if the archives hold less than AGENTS.md says. It names only the latest; `thorough` counts them all. */
function checkArchives({ layout }: Project, call: Call, log: View['log'], thorough: boolean): void {
  const { names, totals } = linksIn(log?.layout.blocks ?? []);
  const present = archiveNames(layout);
  const gone = names.map((name) => name.replace(/#\d+$/, '')).filter((name) => !present.includes(name));
  const hint = 'so this log is incomplete. Restore it from Git; phaseline audit verify says more.';
  if (gone[0]) call.warn(`The archive ${AUDIT_DIR}/${gone[0]} is missing, ${hint}`);
  if (gone[0] || !thorough) return;
  const lacking = present.reduce((left, name) => left - recordsIn(layout, name), countAll(totals));
  if (lacking > 0) call.warn(`${AUDIT_DIR} lacks ${lacking} of the records that AGENTS.md counts, ${hint}`);
}

/** A record is written before its pull request is merged, so only the history can tell its `merged_as`. */
async function withMergedAs(project: Project, rules: Rules | undefined, records: AuditRecord[]) {
  if (!rules?.remote) return records;
  const tip = await project.checkout.tipOf(await baseOf(project, { rules, state: project.state.read() }));
  if (!tip) return records;
  const pullRequests = await new BaseHistory(project, tip).pullRequests();
  return records.map((record) => {
    const merged = record.type === 'attempt' && !record.merged_as && pullRequests.get(record.id);
    return merged && !merged.isRoot ? { ...record, merged_as: merged.commit } : record;
  });
}

/** Oldest first. `more` is set when `limit` left older records out. */
export type AuditList = { records: AuditRecord[]; more?: true };

/** By the id that its phase has now, in the plan or in an archive, or by the one that it had then. */
function isAbout({ record, owner }: OwnedRecord, id: string): boolean {
  return [owner?.id, record.phase, renameIn(record)?.from, ...(archivingIn(record)?.ids ?? [])].includes(id);
}

export const listAudit = defineQuery({
  name: 'audit',
  description: 'List the attempts and decisions in the audit log and its archives.',
  input: z.strictObject({
    phase: phaseId.optional(),
    executor: text.optional().describe('Who made the attempt or the decision'),
    since: text.optional().describe('A date, a time, or an age such as 7d'),
    until: text.optional(),
    path: text.optional().describe('Only attempts that changed this file or folder'),
    limit: z.int().min(1).optional().describe('Only the newest so many'),
  }),
  async run({ phase, executor, since, until, path, limit }, project, call): Promise<AuditList> {
    const isInPeriod = readPeriod(since, until);
    // An invalid plan does not prevent reading the log.
    const { reading, merged } = await load(project, call);
    const { documents, broken } = reading;
    const { log, plan, spec } = documents;
    if (!log && !plan && !broken.plan) requirePlan(project, documents);
    if (broken.log) call.warn(`${broken.log}${log ? ' Its last good copy was read.' : ''}`);
    for (const warning of merged.warnings) call.warn(warning);
    checkArchives(project, call, log, limit === undefined);
    const touches = path === undefined ? undefined : touchTest(project, call, log, path);
    const wanted = executor?.trim().toLowerCase();
    const found: AuditRecord[] = [];
    const oldestFirst = () => withMergedAs(project, spec?.rules, found.reverse());
    const seen = new Set<string>();
    for (const owned of ownedRecords(project.layout, { plan, log })) {
      const { record } = owned;
      if (phase !== undefined && !isAbout(owned, phase)) continue;
      const actor = record.type === 'attempt' ? record.executor : record.by;
      if (wanted !== undefined && actor?.toLowerCase() !== wanted) continue;
      if (!isInPeriod(record.date)) continue;
      // Two clones may each have archived the same record.
      const content = JSON.stringify(record);
      if (seen.has(content) || (touches && !(await touches(record)))) continue;
      if (found.length === limit) return { records: await oldestFirst(), more: true };
      seen.add(content);
      found.push(record);
    }
    if (found.length === 0 && phase !== undefined && plan && !plan.byId.has(phase))
      call.warn(`There is no phase "${phase}" in the plan.${didYouMean(phase, plan.byId.keys())}`);
    return { records: await oldestFirst() };
  },
});

export const boardAudit = defineOperation({
  ...listAudit,
  description: 'The audit log, and which of its landings were undone.',
  async run(input, project, call) {
    const list = await listAudit.run(input, project, call);
    // The log can be read while the plan is invalid, which the board reports.
    const view = await readProject(project, call).catch(unlessRefusal);
    if (view) checkArchives(project, call, view.log, true);
    return { ...list, undone: view ? [...(await Ledger.of(project, view).undone())] : [] };
  },
});

/** The records as the log shows them. */
export function auditAsMarkdown(records: readonly AuditRecord[]): string {
  const doubtful = records.filter(isHandwritten).map(({ id }) => id);
  const caution =
    doubtful.length > 0 ? `Typed or changed by hand, and shown only in part: ${doubtful.join(', ')}.\n\n` : '';
  return `# Audit log\n\n${caution}${renderRecords(records) || 'No records.\n'}`;
}

const COLUMNS = [
  'date',
  'type',
  'phase',
  'name',
  'attempt',
  'outcome',
  'executor',
  'via',
  'summary',
  'problems',
  'error',
  'note',
  'commit',
  'merged_as',
  'files',
  'files_total',
  'out_of_scope',
  'checks',
  'approvals',
  'saved_ref',
  'trash',
  'id',
  'handwritten',
  'checked_with',
  'proof',
  'marks',
  'seconds',
  'model',
  'input_tokens',
  'output_tokens',
  'cost_usd',
] as const;

type Row = Partial<Record<(typeof COLUMNS)[number], string | number>>;

function rowOf(record: AuditRecord): Row {
  if (record.type !== 'attempt') return { ...record, outcome: record.action, executor: record.by };
  return {
    ...record,
    ...record.usage,
    checked_with: record.checked_with?.join('\n'),
    proof: record.proof && [record.proof.command, ...record.proof.tests].join('\n'),
    marks: record.marks?.join('\n'),
    files: record.files.join('\n'),
    files_total: record.files_total ?? record.files.length,
    out_of_scope: record.out_of_scope?.join('\n'),
    checks: record.checks
      .map(
        ({ command, passed, seconds, retry }) =>
          `${command}: ${passed ? 'passed' : 'failed'}${retry ? ` on retry ${retry}` : ''} (${seconds} s)`,
      )
      .join('\n'),
    approvals: record.approvals
      .map(({ kind, by, via, note }) => `${kind} by ${by} via ${via}${note ? `: ${note}` : ''}`)
      .join('\n'),
  };
}

/** A row for each record; a list is one cell with a line for each item. */
export function auditAsCsv(records: readonly AuditRecord[]): string {
  const rows = records.map(rowOf);
  return toCsv([COLUMNS, ...rows.map((row) => COLUMNS.map((column) => String(row[column] ?? '')))]);
}
