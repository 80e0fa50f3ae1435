import type { LogDocument } from '../../files/audit/log-file.js';
import { settleRecord } from '../../files/audit/record.js';
import type { PlanDocument } from '../../files/plan-file.js';
import type { Step } from '../../git/steps/steps.js';
import type { TurnInput } from '../../history/history.js';
import type { AuditRecord, Decision } from '../../plan/audit-record.js';
import type { Json } from '../../plan/json.js';
import { newId, some } from '../../plan/names.js';
import type { Phase, PlanEdit } from '../../plan/phase.js';
import { phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { applyChange, type Change, type Draft } from '../../store/changes.js';
import type { State } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { now, type Project } from './project.js';
import { requirePlan, type Sighting, type View } from './view.js';

/** Thrown to leave the lock, take a phase's own lock first, and start again. */
export class NeedsPhase extends Error {
  constructor(readonly id: string) {
    super(`The lock of phase ${id} is needed.`);
  }
}

/** What an operation means to change. It is a view of the project as it will be; nothing is written until it ends. */
export class Transaction implements View {
  state: State;
  draft: Draft;
  readonly changes: Change[] = [];
  /** Changes to the repository. The first is the commit point. */
  readonly steps: Step[] = [];
  /** Small files for the state folder; null removes one. */
  readonly notes: Record<string, string | null> = {};
  /** What the history turn has beyond the call and its changes. Setting it makes a turn even if nothing else changed. */
  turn: Partial<TurnInput> | undefined;
  /** Audit archives that a commit of this transaction holds. */
  readonly committedArchives = new Set<string>();
  /** Warnings that are true only once the transaction is done. */
  readonly warnings: string[] = [];
  /** Runs once the transaction is done and the lock is free again. */
  afterwards: (() => Promise<void>) | undefined;

  constructor(
    readonly project: Project,
    readonly call: Call,
    readonly sighting: Sighting,
  ) {
    this.state = sighting.state;
    this.draft = { documents: sighting.reading.documents, archives: new Map(), clashes: [] };
  }

  get plan(): PlanDocument {
    return this.draft.documents.plan ?? requirePlan(this.project, this.draft.documents);
  }

  get rules(): Rules {
    return this.draft.documents.spec?.rules ?? DEFAULT_RULES;
  }

  get log(): LogDocument | undefined {
    return this.draft.documents.log;
  }

  phase(id: string): Phase {
    return phaseOf(this.plan, id);
  }

  apply(change: Change): void {
    this.draft = applyChange(this.project.files, this.draft, change);
    this.changes.push(change);
  }

  /** Edits PLAN.md, unless that would make it invalid. */
  edit(edits: readonly PlanEdit[]): void {
    if (edits.length === 0) return;
    this.apply({ edits });
    const problems = this.plan.problems.map((problem) => problem.message);
    if (problems.length === 0) return;
    throw new Refusal(
      'INVALID_ARGUMENT',
      `That would make the plan invalid: ${some(problems, 20)}`,
      'Correct it and call again; PLAN.md is unchanged.',
    );
  }

  /** Sets fields of one phase; null removes one. */
  set(id: string, fields: Record<string, Json>): Phase {
    this.edit([{ op: 'set', id, fields }]);
    return this.phase(id);
  }

  record(records: readonly AuditRecord[]): void {
    if (records.length > 0) this.apply({ records: records.map(settleRecord) });
  }

  /** Adds lines to the audit log, in the caller's name unless they say otherwise. */
  decide(...decisions: (Pick<Decision, 'action'> & Partial<Decision>)[]): void {
    const { via, name: by } = this.call.caller;
    this.record(decisions.map((decision) => ({ type: 'decision', id: newId(), date: now(), via, by, ...decision })));
  }

  /** Declares that the phase's workspace will be changed: its lock is taken, and its running checks are stopped. */
  seize(id: string): void {
    if (!this.call.held.has(id)) throw new NeedsPhase(id);
  }
}
