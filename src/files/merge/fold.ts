/** Applies the record files of merged pull requests to the plan. */
import type { AuditRecord } from '../../plan/audit-record.js';
import { setFrontMatterValues } from '../front-matter.js';
import { PLAN_FILE } from '../plan/phase-list.js';
import type { PlanDocument } from '../plan/plan-file.js';
import { FOLDED_KEY, ifReadable } from './document.js';
import { applyPlanChanges, type PlanDiff } from './plan-changes.js';
import type { RecordFile } from './record-file.js';
import { followRenames } from './record-renames.js';

const FOLDED = new RegExp(`(?:^|[{,]\\s*)["']?${FOLDED_KEY}["']?\\s*:[\\s"'>|+-]*((?:[0-9a-f]{12}\\s*)*)`, 'm');

/**
 * The record files whose changes the plan holds. It says so itself, because either it or the log may be committed or
 * put back without the other, and a phase that was reopened since must stay open.
 */
export function foldedInto(plan: PlanDocument): Set<string> {
  return new Set(FOLDED.exec(plan.head)?.[1]?.match(/\w+/g));
}

/** Without the files that a later one replaces. A forge that merges by rebase keeps those on the base. */
export function notReplaced(files: readonly RecordFile[]): RecordFile[] {
  const replaced = new Set(files.flatMap(({ replaces }) => replaces));
  return files.filter(({ id }) => !replaced.has(id));
}

/** Whether it is a phase's own pull request that brought the file, and not a revert's. */
export function completesItsPhase({ phase, plan }: RecordFile): boolean {
  return plan.phases.some(({ name, to }) => name === phase && to?.status === 'completed');
}

function onlyItsStatus(file: RecordFile): PlanDiff {
  const [from, to] = completesItsPhase(file) ? [null, 'completed'] : ['completed', null];
  return { phases: [{ name: file.phase, from: { status: from }, to: { status: to } }], prose: [] };
}

/** What is left of a file whose pull request was reverted: the other changes that it carried. */
export function withoutItsStatus(file: RecordFile): RecordFile {
  const phases = file.plan.phases.map((edit) => {
    const { status: _status, ...rest } = edit.to ?? {};
    return edit.name === file.phase && edit.to ? { ...edit, to: rest } : edit;
  });
  return { ...file, plan: { ...file.plan, phases } };
}

/** The plan with what it lacks of the files, which come oldest first. `logged` has the renames made in this clone. */
export function foldPlan(
  plan: PlanDocument,
  files: readonly RecordFile[],
  logged: readonly AuditRecord[] = [],
): { plan: PlanDocument; warnings: string[] } {
  const folded = foldedInto(plan);
  const standing = notReplaced(files);
  const due = standing.filter(({ id }) => !folded.has(id));
  const warnings: string[] = [];
  if (files.every(({ id }) => folded.has(id)) || plan.problems.length > 0) return { plan, warnings };

  function apply(to: PlanDocument, now: readonly RecordFile[], changesOf = (file: RecordFile) => file.plan) {
    const known = standing.filter((file) => folded.has(file.id) || now.includes(file));
    const all = known.map((file) => ({ changes: changesOf(file), due: now.includes(file) }));
    const records = [...known.flatMap((file) => file.records), ...logged];
    const result = ifReadable(() => applyPlanChanges(...followRenames(to, all, records)));
    if (result?.plan.problems.length !== 0) return undefined;
    for (const { id } of now) folded.add(id);
    for (const what of result.clashes.slice(0, 5))
      warnings.push(`A merged pull request changed ${what}, and so did PLAN.md, whose version is kept.`);
    return result.plan;
  }

  // Two sound changes can make an unsound whole, as with a cycle. The phase is completed all the same.
  function applyAlone(to: PlanDocument, file: RecordFile): PlanDocument {
    const whole = apply(to, [file]);
    if (whole) return whole;
    warnings.push(
      `The edits of the plan that came with the pull request of phase "${file.phase}" would make it invalid, and are left out. They are in .phaseline/audit/pull-*-${file.id}.md.`,
    );
    return apply(to, [file], onlyItsStatus) ?? to;
  }

  const result = apply(plan, due) ?? due.reduce(applyAlone, plan);
  const ids = [...new Set([...folded, ...files.map(({ id }) => id)])].sort().join(' ');
  const head = ifReadable(() => setFrontMatterValues(PLAN_FILE, result.head, { [FOLDED_KEY]: ids }));
  return { plan: head ? result.withHead(head) : result, warnings };
}
