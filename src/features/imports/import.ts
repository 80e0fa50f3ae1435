import { resolve } from 'node:path';
import { z } from 'zod';
import { text } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { realPath } from '../../core/store/layout.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { readPlan } from '../../files/plan/plan-file.js';
import { shortList } from '../../model/names.js';
import type { Channel, Plan } from '../../model/phase.js';
import { Refusal, unlessUnreadable } from '../../model/refusal.js';
import { readIfThere } from '../../platform/disk/disk.js';
import { defineOperation } from '../define-operation.js';
import { appendPhases } from '../plans/edit-phases.js';
import { readIfPlanned } from '../reviews/sessions/find.js';
import { READ_BY, type Reconciled } from './draft/draft.js';
import { isFile, isFolder, textIn, withEncoding } from './draft/input-files.js';
import { isBeads } from './formats/json-tasks.js';
import { findProjectSessions, findSessions, reconcileSessions } from './formats/oboe.js';
import { type Imported, NoPlan, type PlannerOptions, readPlanner } from './read-plan.js';
import { reconcile } from './reconcile.js';

/** What was read from a path. `against` compares it with the plan that is to get it. */
type Source = { format: Imported['format'] | 'oboe'; against(plan: Plan): Reconciled };

/** A file that was imported in one way is read in that way again, or its work would be in the plan twice. */
function plannerSource(path: string, options: PlannerOptions, ...more: string[]): Source {
  const usual = readPlanner(path, options);
  const by = options.by ? undefined : usual.otherWay;
  const other = by && readPlanner(path, { ...options, by });
  const isMostlyThere = ({ add, present }: Reconciled): boolean => present.length >= add.length;
  function against(plan: Plan): Reconciled {
    const compare = ({ format, source, phases, notes }: typeof usual, ...last: string[]): Reconciled => {
      const reconciled = reconcile(plan, phases, source, ...(format === 'kiro' ? ['tasks'] : []));
      return { ...reconciled, notes: [...notes, ...reconciled.notes, ...more, ...last] };
    };
    const reconciled = compare(usual);
    if (!other || isMostlyThere(reconciled)) return reconciled;
    const before = compare(other, `The file was read --by ${by}, as the plan has it already.`);
    return isMostlyThere(before) ? before : reconciled;
  }
  return { format: usual.format, against };
}

function sourceAt(path: string, options: PlannerOptions, via: Channel): Source {
  let sessions = isFile(path) && isBeads(path, textIn(path)) ? [] : findSessions(path);
  if (sessions.length === 0) {
    sessions = isFolder(path) ? findProjectSessions(path) : [];
    const [first] = sessions;
    if (!first) return plannerSource(path, options);
    try {
      return plannerSource(path, options, `Oboe's sessions, such as ${first.file}, need their own import.`);
    } catch (error) {
      if (!(error instanceof NoPlan)) throw error;
    }
  }
  if (options.tag !== undefined)
    throw new Refusal('INVALID_ARGUMENT', `${path} holds Oboe sessions, which have no tags.`, 'Leave out --tag.');
  if (options.by) throw new Refusal('INVALID_ARGUMENT', `${path} holds Oboe sessions.`, 'Leave out --by.');
  return { format: 'oboe', against: (plan) => reconcileSessions(plan, sessions, via, options.parallel) };
}

function reportOf({ format }: Source, { add, present, notes }: Reconciled, dry_run: boolean) {
  return {
    format,
    dry_run,
    /** The ids that were added, or that would be. */
    added: add.map(({ id }) => id),
    total_added: add.length,
    /** How many were in the plan already. */
    present: present.length,
    /** What was repaired or could not be carried over. */
    notes,
    phases: add.map(({ id, name, status = 'pending' }) => ({ id, name, status: String(status) })),
  };
}

function addFrom(tx: Transaction, source: Source) {
  const reconciled = source.against(tx.plan);
  const { add } = reconciled;
  const grown = new Set(add.map(({ parent }) => String(parent)).filter((id) => tx.plan.byId.has(id)));
  appendPhases(tx, add);
  for (const id of grown) tx.followSession(id);
  const approvals = add.filter((phase) => phase.approval_status === 'approved').length;
  const note = `${add.length} phases from ${source.format}${approvals > 0 ? `, ${approvals} of them approved` : ''}`;
  if (add.length > 0) tx.logLines({ action: 'imported', note });
  if (approvals > 0 && !tx.call.isPerson && tx.rules.require_approval)
    tx.warnings.push("An agent imported these approvals, so they do not open the gate; that is a person's to do.");
  return reportOf(source, reconciled, false);
}

export const importPlan = defineOperation({
  name: 'import',
  description: "Add another tool's plan, or Oboe's sessions, to PLAN.md. Importing again adds only what is new.",
  idempotent: true,
  input: z.strictObject({
    path: text.describe('A file or folder; relative to the working directory'),
    dry_run: z.boolean().optional(),
    parallel: z.boolean().optional(),
    tag: z.string().optional(),
    by: z.enum(READ_BY).optional().describe('What a phase is in a Markdown file'),
    encoding: z.string().optional().describe('Of files that are not Unicode, such as windows-1251'),
  }),
  whole: () => true,
  async run({ path, dry_run, encoding, ...options }, project, call) {
    const isOwnPlan = realPath(resolve(path)) === realPath(project.files.pathOf('plan'));
    const source = withEncoding(encoding, () => sourceAt(path, { ...options, isOwnPlan }, call.caller.via));
    if (dry_run) {
      const view = await readIfPlanned(project, call);
      return reportOf(source, source.against(view?.plan ?? { phases: [], byId: new Map() }), true);
    }
    return transact(project, call, async (tx) => addFrom(tx, source), { create: true });
  },
});

/** What `init` says about a PLAN.md of prose alone. */
export const CONVERSION_STEP =
  'PLAN.md has no list of phases. Make one from its text, which stays as it is: phaseline init --convert (to look first: phaseline import PLAN.md --dry-run)';

/** What a PLAN.md of prose would be given: a phase for each heading where it has such, or else why it gets none. */
export function conversionOf(project: Project): Imported | { reason: string } {
  const path = project.files.pathOf('plan');
  const bytes = readIfThere(path);
  try {
    if (!bytes || unlessUnreadable(() => readPlan(bytes))?.hasPhaseList !== false) {
      return { reason: 'It has its list of phases; phaseline import PLAN.md adds what its text has besides.' };
    }
    const usual = readPlanner(path, { isOwnPlan: true });
    if (usual.otherWay !== 'heading' || usual.format !== 'checklist') return usual;
    const headed = readPlanner(path, { isOwnPlan: true, by: 'heading' });
    return headed.phases.length > 1 ? headed : usual;
  } catch (error) {
    if (error instanceof Refusal) return { reason: error.message };
    throw error;
  }
}

/** Puts the list of phases above the prose, in one transaction. Returns what there is to say about it. */
export async function convertPlan(project: Project, call: Call): Promise<string[]> {
  const { notes } = await transact(project, call, async (tx) => {
    const conversion = conversionOf(project);
    if ('reason' in conversion) return { notes: [`PLAN.md was not converted. ${conversion.reason}`] };
    const { format, phases } = conversion;
    appendPhases(tx, phases);
    tx.logLines({ action: 'imported', note: `${phases.length} phases from ${format}` });
    const done = `PLAN.md now lists its phases above its text, which is unchanged: ${shortList(phases.map(({ id }) => id))}.`;
    return { notes: [done, ...conversion.notes] };
  });
  return notes;
}
