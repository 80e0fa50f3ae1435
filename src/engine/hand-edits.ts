import { foldPlan } from '../files/merge/fold.js';
import { approvalDigest, gatesOf, holdsApproval, needsApproval } from '../plan/gates.js';
import type { PlanEdit } from '../plan/phase.js';
import { isItem } from '../plan/readiness.js';
import { mergeOf } from '../store/changes.js';
import { CONTROL_KINDS, FILE_NAMES, type FilesOnDisk, isValid } from '../store/control-files.js';
import { lastComparison } from '../store/state.js';
import type { MergedRecords } from './record-files.js';
import type { Transaction } from './transaction.js';
import { corrections, outsideWarnings } from './view.js';

/** Puts the good copy in the place of each file that is readable but invalid. */
export function distrustInvalid({ documents, good, broken }: FilesOnDisk): void {
  for (const kind of CONTROL_KINDS) {
    const document = documents[kind];
    if (!document || isValid(document) || !good[kind]) continue;
    broken[kind] = `${FILE_NAMES[kind]} was invalid.`;
    Object.assign(documents, { [kind]: good[kind] });
  }
}

/** Writes into the plan and the log what merged pull requests have recorded. */
export function foldRecordFiles(tx: Transaction, { files, records }: MergedRecords): void {
  const { plan, warnings } = foldPlan(tx.plan, files, tx.log?.records);
  tx.warnings.push(...warnings);
  if (plan !== tx.plan) tx.apply(mergeOf('plan', tx.plan.bytes, plan.bytes, 'a merged pull request'));
  if (records.length > 0) tx.append(records);
}

/** Logs what people changed by hand since the last write, and puts right what cannot be true. */
export function takeInHandEdits(tx: Transaction): void {
  const { key, state, folds } = tx.loaded;
  if (folds) foldRecordFiles(tx, tx.loaded.merged);
  const handEdits = lastComparison(state, key).hand_edits;
  const fixes = corrections(tx.plan, state);
  const byHand = { via: 'hand', by: undefined } as const;
  tx.warnings.push(...outsideWarnings(tx.loaded), ...fixes.map(({ phase, note }) => `Phase "${phase}" ${note}.`));
  tx.edit(fixes.map(({ edit }) => edit));
  tx.decide(
    ...handEdits.map(({ phase, action, note }) => ({ phase, action, note, ...byHand })),
    ...fixes.map(({ phase, note }) => ({ phase, action: 'changed by hand', note: `it ${note}`, ...byHand })),
  );
  for (const { phase } of handEdits) tx.followSession(tx.plan.byId.get(phase ?? '')?.parent);
  // An approval typed by hand is tied to what it approves, so that it lapses like any other.
  const retyped = new Set(handEdits.filter((edit) => edit.approval).map((edit) => edit.phase));
  const { plan, rules } = tx;
  const stamps = plan.phases.flatMap((phase): PlanEdit[] => {
    const { id, approval_status, approved_via, approved_for } = phase;
    if (approval_status === undefined || approval_status === 'unreviewed') return [];
    const reviewed = isItem(plan, phase) && gatesOf(rules, phase).review;
    const gated = (needsApproval(phase, rules) || reviewed) && approval_status === 'approved';
    if (!(retyped.has(id) ? gated || approved_via : gated && !approved_for && holdsApproval(phase, () => '')))
      return [];
    const via = retyped.has(id) ? 'hand' : (approved_via ?? 'hand');
    const fields = { approved_via: via, approved_for: gated ? approvalDigest(phase, plan.brief(id)) : null };
    return [{ op: 'set', id, fields: via === approved_via ? fields : { ...fields, approved_by: null } }];
  });
  tx.edit(stamps);
  tx.fitLog();
}
