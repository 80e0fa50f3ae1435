import { writerOf } from '../files/audit-log/archive.js';
import type { LogDocument } from '../files/audit-log/log-file.js';
import { sealRecord } from '../files/audit-log/seal-record.js';
import { sectionSize } from '../files/audit-log/section.js';
import type { PlanDocument } from '../files/plan/plan-file.js';
import type { SpecDocument } from '../files/spec/spec-file.js';
import type { AuditRecord, Decision } from '../model/audit/record.js';
import type { HeldChange } from '../model/held-changes.js';
import type { Json } from '../model/json.js';
import { newId, some } from '../model/names.js';
import type { Phase, PlanEdit, Status } from '../model/phase.js';
import { isItem, phaseOf } from '../model/readiness.js';
import { AGAIN, advice, Refusal, type Words } from '../model/refusal.js';
import { followItems, statusFields } from '../model/review-session.js';
import { DEFAULT_RULES, type Rules } from '../model/rules.js';
import type { Step } from '../platform/git/steps/run-step.js';
import type { Call } from './call.js';
import { grownArchive } from './hand-edits.js';
import { settleByEdits } from './held-changes.js';
import type { HistoryEntryInput } from './history/entry.js';
import { now, type Project } from './project.js';
import { limitFor } from './store/archives.js';
import { applyChange, type ControlDraft, type DraftChange } from './store/changes.js';
import type { Documents } from './store/control-files.js';
import { inForce } from './store/files-in-force.js';
import type { StoreFile } from './store/local-store.js';
import { heldOn, type LocalState } from './store/state.js';
import { type Loaded, requirePlan, type View } from './view.js';

const KB = 1000;

/** What an operation means to change. It is a view of the project as it will be; nothing is written until it ends. */
export class Transaction implements View {
  state: LocalState;
  draft: ControlDraft;
  readonly changes: DraftChange[] = [];
  private commitPoint: Step | undefined;
  private readonly following: Step[] = [];
  /** Folders to keep out of Git's sight. */
  readonly hidden: string[] = [];
  /** What `put` has collected. */
  readonly storeFiles: Record<string, string | null> = {};
  /** What the history entry has beyond the call and its changes. Setting it makes an entry even if nothing changed. */
  historyEntry: Partial<HistoryEntryInput> | undefined;
  /** In a batch, each landing after the first is a history entry of its own, so that a rewind can stop between them. */
  readonly laterEntries: Omit<HistoryEntryInput, 'changes'>[] = [];
  /** Set to drop the draft: nothing is carried out, and the body's result is still returned. */
  abandoned = false;
  /** Audit archives that a commit of this transaction holds. */
  readonly committedArchives = new Set<string>();
  /** Warnings that are true only once the transaction is done. */
  readonly warnings: Words[] = [];
  /** These run once the transaction is done and the lock is free again. */
  readonly afterwards: (() => unknown)[] = [];

  constructor(
    readonly project: Project,
    readonly call: Call,
    readonly loaded: Loaded,
  ) {
    this.state = loaded.state;
    this.draft = { documents: loaded.reading.documents, archives: new Map(), clashes: [] };
  }

  /** The files as they will be in force, and as a commit holds them. `draft` has them as they will be on disk. */
  get documents(): Documents {
    return inForce(this.draft.documents, heldOn(this.state, this.loaded.key));
  }

  get held(): readonly HeldChange[] {
    return heldOn(this.state, this.loaded.key)?.changes ?? [];
  }

  get plan(): PlanDocument {
    return this.documents.plan ?? requirePlan(this.project, this.draft.documents);
  }

  get rules(): Rules {
    return this.documents.spec?.rules ?? DEFAULT_RULES;
  }

  get spec(): SpecDocument | undefined {
    return this.documents.spec;
  }

  get log(): LogDocument | undefined {
    return this.draft.documents.log;
  }

  warn = (message: Words): void => this.call.warn(message);

  /** Names the change to the repository that decides whether the transaction happened. If it fails, nothing did. */
  commitAt(step: Step): void {
    if (this.commitPoint) throw new Error('A transaction has one commit point.');
    this.commitPoint = step;
  }

  /** Adds changes to the repository that are made after the commit point, whatever happens to this process. */
  follow(...steps: Step[]): void {
    this.following.push(...steps);
  }

  /** The commit point first. If none was named, an empty step stands in, so writing the intent decides. */
  get steps(): Step[] {
    if (!this.commitPoint && this.following.length === 0) return [];
    return [this.commitPoint ?? { do: 'setRefs', updates: [], reason: 'recorded' }, ...this.following];
  }

  /** Writes a file of the local store along with the rest; null removes it. */
  put<T>({ name, codec }: StoreFile<T>, value: T | null): void {
    this.storeFiles[name] = value === null ? null : codec.print(value);
  }

  phase(id: string): Phase {
    return phaseOf(this.plan, id);
  }

  apply(change: DraftChange): void {
    this.draft = applyChange(this.project.files, this.draft, change);
    this.changes.push(change);
  }

  /** Edits PLAN.md, unless that would make it invalid. */
  edit(edits: readonly PlanEdit[]): void {
    if (edits.length === 0) return;
    const [state, whole] = settleByEdits(this.state, this.loaded.key, edits);
    this.state = state;
    this.apply({ edits: whole });
    const problems = this.plan.problems.map((problem) => problem.message);
    if (problems.length === 0) return;
    const message = `That would make the plan invalid: ${some(problems, 20)}`;
    throw new Refusal('INVALID_ARGUMENT', message, advice`Correct it and ${AGAIN}; PLAN.md is unchanged.`);
  }

  /** Sets fields of one phase; null removes one. */
  set(id: string, fields: Record<string, Json>): Phase {
    this.edit([{ op: 'set', id, fields }]);
    return this.phase(id);
  }

  record(records: readonly AuditRecord[]): void {
    if (records.length > 0) this.append(records.map(sealRecord));
  }

  /** Brings a log that is over `audit_size` within it, as when the size was lowered. */
  fitLog(): void {
    const { blocks = [], lineEnd = '' } = this.log?.layout ?? {};
    if (blocks.length > 0 && sectionSize(blocks, lineEnd) > (this.rules.audit_size ?? Infinity) * KB) this.append([]);
  }

  /** Adds records as they are, without a new seal. */
  append(records: readonly AuditRecord[]): void {
    const { layout } = this.project;
    const { key } = this.loaded;
    const size = this.rules.audit_size;
    const before = this.draft.archives;
    this.apply({ records, limit: size === undefined ? undefined : limitFor(layout, key, size * KB) });
    for (const [name, bytes] of this.draft.archives) {
      if (before.get(name) === bytes || !writerOf(name)) continue;
      this.committedArchives.delete(name);
      // A reset takes back what a tracked archive gained, so it has a good copy, as the log does.
      this.put(grownArchive(this.project, key), bytes.toString('base64'));
    }
  }

  /** Adds lines to the audit log, in the caller's name unless they say otherwise. */
  decide(...decisions: (Pick<Decision, 'action'> & Partial<Decision>)[]): void {
    const { via, name: by } = this.call.caller;
    this.record(decisions.map((decision) => ({ type: 'decision', id: newId(), date: now(), via, by, ...decision })));
  }

  /** Writes on a session the status that its items give it. Any other id is passed over. */
  followSession(id: string | undefined): void {
    if (id !== undefined && this.plan.byId.get(id)?.kind === 'session') this.edit(followItems(this.plan, id, now()));
  }

  /** Writes a status that the caller has the right to set. Every change of status by a tool goes through here. */
  setStatus(phase: Phase, status: Status, fields: Record<string, Json> = {}): Phase {
    if (!isItem(this.plan, phase)) return this.set(phase.id, { status, ...fields });
    this.set(phase.id, { ...statusFields(status), ...fields });
    this.followSession(phase.parent);
    return this.phase(phase.id);
  }
}
