import { join } from 'node:path';
import { z } from 'zod';
import { lostCopy } from '../../core/hand-edits.js';
import { recordsNewestFirst } from '../../core/store/archives.js';
import { mergeOf } from '../../core/store/changes.js';
import { CONTROL_KINDS, type Documents, FILE_NAMES } from '../../core/store/control-files.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { invalidPlan, load, readProject, requirePlan } from '../../core/view.js';
import { readArchive } from '../../files/audit-log/archive.js';
import { decodeControlFile } from '../../files/control-text.js';
import { restoreDroppedMerges } from '../../migrate/dropped-merges.js';
import type { AuditRecord } from '../../model/audit/record.js';
import { describeProblem, type Problem, Refusal, Unreadable } from '../../model/refusal.js';
import { readControlFile, readIfThere, sameBytes } from '../../platform/disk/disk.js';
import { isAncestor } from '../../platform/git/commits.js';
import { unknownCovers } from '../../work/ledger/requirements.js';
import { defineOperation, defineQuery } from '../define-operation.js';

export const CONTROL_FILES = {
  'SPEC.md': 'What to build, and the rules',
  'PLAN.md': 'The phases and their briefs',
  'AGENTS.md': 'How to work here, and the audit log',
};

export const readFile = defineQuery({
  name: 'read_file',
  description: 'The text of one of the three files in the root; empty when it does not exist.',
  input: z.strictObject({ name: z.enum(Object.keys(CONTROL_FILES)) }),
  async run({ name }, project) {
    const bytes = readControlFile(join(project.root, name));
    return { text: bytes ? decodeControlFile(name, bytes).text : '' };
  },
});

function refusalFor(problems: Problem[]): Refusal {
  const { code, message, details } = invalidPlan(problems);
  const hint =
    'Fix these in the file, which was not touched. If it was valid before, phaseline restore goes back to that.';
  return new Refusal(code, message, hint, details);
}

export const validate = defineOperation({
  name: 'validate',
  description: 'Check the three files as they are on disk, and list every problem with its line and column.',
  readOnly: true,
  input: z.strictObject({}),
  async run(_input, project, call) {
    const documents: Documents = {};
    const problems: Problem[] = [];
    for (const kind of CONTROL_KINDS) {
      const bytes = readControlFile(project.files.pathOf(kind));
      try {
        const document = bytes && project.files.parse(kind, bytes);
        Object.assign(documents, { [kind]: document });
        if (document && 'problems' in document) problems.push(...document.problems);
        for (const warning of document?.warnings ?? [])
          if (warning.stopsLanding) problems.push(warning);
          else call.warn(describeProblem(warning));
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        problems.push(error.problem);
      }
    }
    if (problems.length > 0) throw refusalFor(problems);
    const { broken } = (await load(project, call)).reading;
    const gone = CONTROL_KINDS.flatMap((kind) =>
      broken[kind]
        ? [{ file: FILE_NAMES[kind], line: 1, column: 1, message: `${broken[kind]} phaseline restore brings it back.` }]
        : [],
    );
    if (gone.length > 0) throw refusalFor(gone);
    const plan = requirePlan(project, documents);
    if (!plan.hasPhaseList) call.warn('PLAN.md has no list of phases yet. Add some, or run: phaseline import PLAN.md');
    unknownCovers(await readProject(project, call), plan.phases).forEach(call.warn);
    const files = CONTROL_KINDS.filter((kind) => documents[kind]).map((kind) => FILE_NAMES[kind]);
    return { valid: true, phases: plan.phases.length, files };
  },
});

/** A reset takes a landing's code along with its records, and only the records are brought back. */
async function warnOfMissingWork(tx: Transaction, records: readonly AuditRecord[]): Promise<void> {
  for (const record of records) {
    if (record.type !== 'attempt' || record.outcome !== 'completed' || !record.commit) continue;
    if (await isAncestor(tx.project.checkout, record.commit, 'HEAD')) continue;
    tx.warnings.push(
      `The audit record of phase "${record.phase}" is back, but its commit ${record.commit.slice(0, 12)} is not on this branch. If its work is gone, merge that commit, or set the phase to pending in PLAN.md.`,
    );
  }
}

async function restoreAll(tx: Transaction) {
  const { project } = tx;
  const { key, reading } = tx.loaded;
  const restored = new Set(CONTROL_KINDS.filter((kind) => reading.broken[kind]).map((kind) => FILE_NAMES[kind]));
  const [plan, ancestor, log] = (['plan', 'plan-after', 'log'] as const).map((name) => {
    const file = project.store.text(lostCopy(key, name));
    const bytes = readIfThere(file.path);
    if (bytes) tx.put(file, null);
    return bytes;
  });
  const before = tx.draft.documents;
  await restoreDroppedMerges(tx);
  for (const kind of CONTROL_KINDS)
    if (!sameBytes(before[kind]?.bytes, tx.draft.documents[kind]?.bytes)) restored.add(FILE_NAMES[kind]);
  if (plan && ancestor) {
    tx.apply(mergeOf('plan', ancestor, plan, 'the copy from before'));
    requirePlan(project, tx.draft.documents);
    restored.add(FILE_NAMES.plan);
  }
  const restoredArchives = [...tx.draft.archives].flatMap(([name, bytes]) => readArchive(name, bytes));
  const held = log ? recordsNewestFirst(project.layout, [...restoredArchives, ...(tx.log?.records ?? [])]) : [];
  const present = new Set(Array.from(held, ({ id }) => id));
  const records = project.files.tryParse('log', log)?.records.filter(({ id }) => !present.has(id)) ?? [];
  // As they were: a new seal would vouch for them.
  if (records.length > 0) tx.append(records);
  await warnOfMissingWork(tx, records);
  if (records.length > 0) restored.add(FILE_NAMES.log);
  if (restored.size > 0) tx.historyEntry = {};
  return { restored: [...restored] };
}

export const restore = defineOperation({
  name: 'restore',
  description:
    'Bring back the last good copy of a broken control file, or the state that git checkout, stash, reset or rebase took away.',
  idempotent: true,
  input: z.strictObject({}),
  run: (_input, project, call) => transact(project, call, restoreAll, { restoring: true }),
});
