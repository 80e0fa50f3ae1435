import { writerOf } from '../files/audit-log/archive.js';
import type { LogDocument } from '../files/audit-log/log-file.js';
import { sealRecord } from '../files/audit-log/seal-record.js';
import { sectionSize } from '../files/audit-log/section.js';
import type { PlanDocument } from '../files/plan/plan-file.js';
import { foldPlan } from '../files/record-files/fold.js';
import type { SpecDocument } from '../files/spec/spec-file.js';
import type { AuditRecord, LogLine } from '../model/audit/record.js';
import { approvalDigest, holdsApproval, landingRequirements, needsApproval } from '../model/gates.js';
import type { HeldChange } from '../model/held-changes.js';
import type { Json, JsonObject } from '../model/json.js';
import { newId, shortList } from '../model/names.js';
import { fieldsOf, type Phase, type Plan, type PlanEdit, type Status, subjectsOf } from '../model/phase.js';
import { isItem, phaseOf } from '../model/readiness.js';
import { AGAIN, advice, Refusal, type Words } from '../model/refusal.js';
import { followItems, statusFields } from '../model/review-session.js';
import { DEFAULT_RULES, type Rules } from '../model/rules.js';
import { followLinks, requireWritable, sameBytes } from '../platform/disk/disk.js';
import type { Step } from '../platform/git/steps/run-step.js';
import { baseOf } from './base-branch.js';
import type { Call } from './call.js';
import { grownArchive } from './hand-edits.js';
import { heldWarning, isAgentAtWork, settleByEdits } from './held-changes.js';
import type { HistoryEntryInput, PhaseChange } from './history/entry.js';
import { History } from './history/history.js';
import { entriesAfter } from './history/session-file.js';
import { retryWithPhaseLock } from './lock-retry.js';
import { now, type Project } from './project.js';
import type { MergedRecords } from './record-files.js';
import { limitFor } from './store/archives.js';
import { applyChange, type ControlDraft, type DraftChange, mergeOf } from './store/changes.js';
import { CONTROL_KINDS, type Documents, FILE_NAMES, type FilesOnDisk, isValid } from './store/control-files.js';
import { inForce } from './store/files-in-force.js';
import type { StoreFile } from './store/local-store.js';
import { heldOn, type LocalState, lastComparison } from './store/state.js';
import { missingFiles } from './templates.js';
import {
  corrections,
  type Loaded,
  loadLocked,
  observeLastEdits,
  outsideWarnings,
  requirePlan,
  requireReadable,
  type View,
} from './view.js';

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
    const message = `That would make the plan invalid: ${shortList(problems, 20)}`;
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
  logLines(...decisions: (Pick<LogLine, 'action'> & Partial<LogLine>)[]): void {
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

export interface TransactOptions {
  /** Make the control files from the templates where they are missing. */
  create?: boolean;
  /** False for an intermediate step, which gets no history entry. */
  inHistory?: boolean;
  /** For `restore`: an invalid file is replaced by its good copy too, and what Git took away is not logged as a hand edit. */
  restoring?: boolean;
}

function changeOf(id: string, before: Phase | undefined, after: Phase | undefined): PhaseChange[] {
  if (before === after) return [];
  const [old, fresh] = [before ? fieldsOf(before) : null, after ? fieldsOf(after) : null];
  if (!old || !fresh) return [{ id, before: old, after: fresh }];
  const differs = (key: string): boolean => JSON.stringify(old[key]) !== JSON.stringify(fresh[key]);
  const keys = Object.keys({ ...old, ...fresh }).filter(differs);
  const pick = (fields: JsonObject): JsonObject => Object.fromEntries(keys.map((key) => [key, fields[key] ?? null]));
  return keys.length > 0 ? [{ id, before: pick(old), after: pick(fresh) }] : [];
}

function planChanges(tx: Transaction, before: Plan): PhaseChange[] {
  const edits = tx.changes.flatMap((change) => ('edits' in change ? change.edits : []));
  // A rename also changes the phases that link to it.
  const linked = edits.some(({ op }) => op === 'rename') ? before.byId.keys() : [];
  const ids = new Set([...edits.flatMap(subjectsOf), ...linked]);
  return [...ids].flatMap((id) => changeOf(id, before.byId.get(id), tx.plan.byId.get(id)));
}

/** What a transaction's body starts from. */
type Start = Pick<Transaction, 'plan' | 'log' | 'state'>;

/** Writes the intent and carries it out. If the body did nothing, that only repairs the files, and makes no history entry. */
async function commit(tx: Transaction, start: Start, inHistory: boolean, result: JsonObject = {}): Promise<void> {
  const { project, call, draft } = tx;
  const edited = !start.plan.bytes.equals(tx.plan.bytes) || start.log !== tx.log || start.state !== tx.state;
  const acted = edited || tx.steps.length > 0 || tx.historyEntry !== undefined;
  const { key, reading } = tx.loaded;
  const changed = CONTROL_KINDS.filter(
    (kind) => draft.documents[kind] && !sameBytes(draft.documents[kind]?.bytes, reading.found[kind]),
  );
  if (!acted && changed.length === 0) return;
  for (const kind of changed) requireWritable(followLinks(project.files.pathOf(kind)));
  if (tx.hidden.length > 0) project.layout.hide(tx.hidden);
  const all = planChanges(tx, start.plan);
  const changesOf = (phase?: string) => all.filter(({ id }) => id === phase);
  const later = tx.laterEntries.map((entry) => ({ ...entry, changes: changesOf(entry.landed?.phase) }));
  const changes = all.filter((change) => !later.some((entry) => entry.changes.includes(change)));
  const subject = result.phase_id ?? call.args.phase_id ?? (changes.length === 1 ? changes[0]?.id : undefined);
  const label = typeof subject === 'string' ? `${call.tool} ${subject}` : call.tool;
  const dir = acted && inHistory ? project.historyDir(tx.rules) : undefined;
  const base = dir && (await project.checkout.tipOf(await baseOf(project, tx)));
  const decisions = project.options.debug ? call.reasons : undefined;
  const entry = { tool: call.tool, args: call.args, result, label, changes, base, decisions, ...tx.historyEntry };
  const pending = dir && new History(dir).prepare(entry);
  const archives = new Set([...tx.state.new_archives, ...draft.archives.keys()]);
  const state = {
    ...tx.state,
    set_aside: undefined,
    just_ended: (isAgentAtWork(tx.loaded.state) && !isAgentAtWork(tx.state)) || undefined,
    new_archives: [...archives].filter((name) => !tx.committedArchives.has(name)),
  };
  const turn = dir && pending ? { dir, pending, later: entriesAfter(pending, later) } : undefined;
  const intent = { label, key, steps: tx.steps, changes: tx.changes, state, notes: tx.storeFiles, turn };
  await project.journal.carryOut({ format: 1, ...intent }, { reading, draft }, call.warn);
  if (state.just_ended) await observeLastEdits(project, call, key);
  for (const warning of [...tx.warnings, ...heldWarning(heldOn(project.state.read(), key))]) call.warn(warning);
}

type Body<T> = (tx: Transaction) => Promise<T>;

/** What a transaction would come to, on the files as they are now, with hand edits taken in. Nothing is carried out. */
export function preview<T>(project: Project, call: Call, body: Body<T>, options: TransactOptions = {}): Promise<T> {
  const open = async (): Promise<T> => {
    const loaded = await loadLocked(project);
    if (options.restoring) distrustInvalid(loaded.reading);
    const tx = new Transaction(project, call, loaded);
    requireReadable(loaded.reading);
    if (options.create) tx.apply({ create: missingFiles(project, tx.draft.documents) });
    requirePlan(project, tx.draft.documents);
    project.layout.hide([], project.historyDir(tx.rules));
    if (!options.restoring || !lastComparison(loaded.state, loaded.key).put_back) takeInHandEdits(tx);
    return body(tx);
  };
  return retryWithPhaseLock(call, () => project.withLock(call, open));
}

/**
 * Changes the control files, the local state and the repository together. Under the lock, `body` works out what to change
 * and moves nothing; then that is recorded as an intent and carried out. `body` may be run more than once.
 */
export async function transact<T extends JsonObject | undefined>(
  project: Project,
  call: Call,
  body: Body<T>,
  options: TransactOptions = {},
): Promise<T> {
  const carryOut: Body<[Transaction, T]> = async (tx) => {
    const start = { plan: tx.plan, log: tx.log, state: tx.state };
    const result = await body(tx);
    if (!tx.abandoned) await commit(tx, start, options.inHistory !== false, result);
    return [tx, result];
  };
  const [tx, result] = await preview(project, call, carryOut, options);
  for (const work of tx.abandoned ? [] : tx.afterwards) await work();
  return result;
}

/** Puts the good copy in the place of each file that is readable but invalid. */
function distrustInvalid({ documents, good, broken }: FilesOnDisk): void {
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
function takeInHandEdits(tx: Transaction): void {
  const { key, state, folds } = tx.loaded;
  if (folds) foldRecordFiles(tx, tx.loaded.merged);
  const handEdits = lastComparison(state, key).hand_edits;
  const fixes = corrections(tx.plan, state);
  const byHand = { via: 'hand', by: undefined } as const;
  tx.warnings.push(...outsideWarnings(tx.loaded), ...fixes.map(({ phase, note }) => `Phase "${phase}" ${note}.`));
  tx.edit(fixes.map(({ edit }) => edit));
  tx.logLines(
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
    const reviewed = isItem(plan, phase) && landingRequirements(rules, phase).review;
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
