import { resolve } from 'node:path';
import { z } from 'zod';
import { findProjectSessions, findSessions, reconcileSessions } from '../../formats/oboe/read-sessions.js';
import { type PlannerFormat, type Reconciled, readPlanner, reconcile } from '../../formats/planners/index.js';
import { isFolder } from '../../formats/planners/input.js';
import type { Channel, PhaseFields, Plan } from '../../plan/phase.js';
import { Refusal } from '../../plan/refusal.js';
import { appendPhases } from '../add-phases.js';
import { text } from '../call/arguments.js';
import { defineOperation } from '../call/operation.js';
import { readIfPlanned } from '../obo/find.js';
import { transact } from '../project/transact.js';
import { followSession } from '../status-change.js';

export type ImportReport = {
  format: PlannerFormat | 'oboe';
  dry_run: boolean;
  /** The ids that were added, or that would be. */
  added: string[];
  total_added: number;
  /** How many were in the plan already. */
  present: number;
  /** What was repaired or could not be carried over. */
  notes: string[];
  phases: { id: string; name: string; status: string }[];
};

type Source = { format: ImportReport['format']; against(plan: Plan): Reconciled };
type Options = { parallel?: boolean; tag?: string };

function plannerSource(path: string, options: Options, isOwnPlan: boolean, more: string[] = []): Source {
  const { format, source, phases, notes } = readPlanner(path, options);
  // PLAN.md's own front matter stays where it is.
  const told = notes.filter((note) => !isOwnPlan || !note.startsWith('Front matter'));
  return {
    format,
    against(plan) {
      const reconciled = reconcile(plan, phases, source);
      return { ...reconciled, notes: [...told, ...reconciled.notes, ...more] };
    },
  };
}

function sourceAt(path: string, options: Options, via: Channel, isOwnPlan: boolean): Source {
  let sessions = findSessions(path);
  if (sessions.length === 0) {
    sessions = isFolder(path) ? findProjectSessions(path) : [];
    const [first] = sessions;
    if (!first) return plannerSource(path, options, isOwnPlan);
    try {
      return plannerSource(path, options, false, [`Oboe's sessions, such as ${first.file}, need their own import.`]);
    } catch (error) {
      if (!(error instanceof Refusal && error.message.includes('holds no plan'))) throw error;
    }
  }
  if (options.tag !== undefined)
    throw new Refusal('INVALID_ARGUMENT', `${path} holds Oboe sessions, which have no tags.`, 'Leave out --tag.');
  const marked = (phase: PhaseFields): PhaseFields =>
    options.parallel && !phase.kind ? { ...phase, parallel: true } : phase;
  return {
    format: 'oboe',
    against(plan) {
      const reconciled = reconcileSessions(plan, sessions, via);
      return { ...reconciled, add: reconciled.add.map(marked) };
    },
  };
}

function reportOf({ format }: Source, { add, present, notes }: Reconciled, dry_run: boolean): ImportReport {
  return {
    format,
    dry_run,
    added: add.map(({ id }) => id),
    total_added: add.length,
    present: present.length,
    notes,
    phases: add.map(({ id, name, status = 'pending' }) => ({ id, name, status: String(status) })),
  };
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
  }),
  whole: () => true,
  async run({ path, dry_run, ...options }, project, call): Promise<ImportReport> {
    const source = sourceAt(path, options, call.caller.via, resolve(path) === project.files.pathOf('plan'));
    if (dry_run) {
      const view = await readIfPlanned(project, call);
      return reportOf(source, source.against(view?.plan ?? { phases: [], byId: new Map() }), true);
    }
    return transact(
      project,
      call,
      async (tx) => {
        const reconciled = source.against(tx.plan);
        const { add } = reconciled;
        const grown = new Set(add.map(({ parent }) => String(parent)).filter((id) => tx.plan.byId.has(id)));
        appendPhases(tx, add);
        for (const id of grown) followSession(tx, id);
        const approvals = add.filter((phase) => phase.approval_status === 'approved').length;
        const note = `${add.length} phases from ${source.format}${approvals > 0 ? `, ${approvals} of them approved` : ''}`;
        if (add.length > 0) tx.decide({ action: 'imported', note });
        if (approvals > 0 && !call.isPerson && tx.rules.require_approval)
          tx.warnings.push(
            "An agent imported these approvals, so they do not open the gate; that is a person's to do.",
          );
        return reportOf(source, reconciled, false);
      },
      { create: true },
    );
  },
});
