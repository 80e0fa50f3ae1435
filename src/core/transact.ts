import { foldPlan } from '../files/record-files/fold.js';
import { approvalDigest, gatesOf, holdsApproval, needsApproval } from '../model/gates.js';
import type { JsonObject } from '../model/json.js';
import { fieldsOf, type Phase, type Plan, type PlanEdit, subjectsOf } from '../model/phase.js';
import { isItem } from '../model/readiness.js';
import { followLinks, requireWritable, sameBytes } from '../platform/disk/disk.js';
import { baseOf } from './base-branch.js';
import type { Call } from './call.js';
import { heldWarning, isAgentAtWork } from './held-changes.js';
import type { PhaseChange } from './history/entry.js';
import { History } from './history/history.js';
import { entriesAfter } from './history/session-file.js';
import { retryWithPhaseLock } from './lock-retry.js';
import type { Project } from './project.js';
import type { MergedRecords } from './record-files.js';
import { mergeOf } from './store/changes.js';
import { CONTROL_KINDS, FILE_NAMES, type FilesOnDisk, isValid } from './store/control-files.js';
import { heldOn, lastComparison } from './store/state.js';
import { missingFiles } from './templates.js';
import { Transaction } from './transaction.js';
import { corrections, loadLocked, observeLastEdits, outsideWarnings, requirePlan, requireReadable } from './view.js';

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
  const later = tx.laterEntries.map((turn) => ({ ...turn, changes: changesOf(turn.landed?.phase) }));
  const changes = all.filter((change) => !later.some((turn) => turn.changes.includes(change)));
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
