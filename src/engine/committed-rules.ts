import { fileAt, mergeBase } from '../git/commits.js';
import type { AuditRecord } from '../plan/audit-record.js';
import { type HandEdit, type PlanChange, planEdits, ruleEdits } from '../plan/hand-edits.js';
import { type Documents, isValid, type Kind, type Reading } from '../store/control-files.js';
import type { State } from '../store/state.js';
import { baseOf } from './base.js';
import { gitPathOf, type Project } from './project.js';

/** A commit's version of a file, if it has a valid one. */
export async function committedDocument<K extends Kind>(project: Project, commit: string, kind: K) {
  const document = project.files.tryParse(kind, await fileAt(project.checkout, commit, gitPathOf(project, kind)));
  return document && isValid(document) ? document : undefined;
}

/** Whether the log has the edit already, or a decision on its phase that may have made it. */
function explains(record: AuditRecord, { phase, note }: HandEdit): boolean {
  if (record.type !== 'decision' || record.phase !== phase) return false;
  return record.via === 'hand' ? record.note === note : phase !== undefined;
}

/**
 * What the files loosen of a commit's, for when no good copy can tell: at a clone's first call, or after a pull. Only
 * the `documents` given are compared; the log says what has been accounted for since that commit.
 */
export async function looserThanCommitted(
  project: Project,
  commit: string,
  { spec, plan, log }: Documents,
  judged: Omit<PlanChange, 'before' | 'now'>,
): Promise<HandEdit[]> {
  const committed = <K extends Kind>(kind: K) => committedDocument(project, commit, kind);
  const [oldSpec, oldPlan] = await Promise.all([spec && committed('spec'), plan && committed('plan')]);
  const edits = [
    ...(spec && oldSpec ? ruleEdits(oldSpec.rules, spec.rules) : []),
    ...(plan && oldPlan && oldPlan !== plan ? planEdits({ ...judged, before: oldPlan, now: plan }) : []),
  ].filter(({ warn }) => warn);
  if (edits.length === 0 || !log) return edits;
  const old = new Set((await committed('log'))?.records.map(({ id }) => id));
  const since = log.records.filter(({ id }) => !old.has(id));
  return edits.filter((edit) => !since.some((record) => explains(record, edit)));
}

/** A file that has no good copy yet is compared with the base's, as it was where this branch left it. */
export async function editsBeforeFirstLook(
  project: Project,
  { good, documents }: Reading,
  state: State,
  head: string | undefined,
  judged: Omit<PlanChange, 'before' | 'now'>,
): Promise<HandEdit[]> {
  const { checkout } = project;
  const spec = !good.spec && documents.spec && isValid(documents.spec) ? documents.spec : undefined;
  const plan = !good.plan && documents.plan && isValid(documents.plan) ? documents.plan : undefined;
  if (!head || !(spec || plan)) return [];
  const tip = (await checkout.tipOf(await baseOf(project, { rules: judged.rules, state }))) ?? head;
  const commit = tip === head ? head : await mergeBase(checkout, tip, head).catch(() => head);
  return looserThanCommitted(project, commit, { spec, plan, log: documents.log }, judged);
}
