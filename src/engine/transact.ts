/** `transact`: the one way to change the control files, the local state and the repository together. */
import { History } from '../history/history.js';
import type { PhaseChange } from '../history/turn.js';
import { entriesAfter } from '../history/write-turn.js';
import type { Json, JsonObject } from '../plan/json.js';
import { fieldsOf, type Phase, type Plan, subjectsOf } from '../plan/phase.js';
import { CONTROL_KINDS } from '../store/control-files.js';
import { heldOn, lastComparison } from '../store/state.js';
import { followLinks, requireWritable, sameBytes } from '../system/disk.js';
import { baseOf } from './base.js';
import type { Call } from './call.js';
import { distrustInvalid, takeInHandEdits } from './hand-edits.js';
import { heldWarning, isAgentAtWork } from './held.js';
import type { Project } from './project.js';
import { retryWithPhaseLock } from './restart.js';
import { missingFiles } from './templates.js';
import { Transaction } from './transaction.js';
import { loadLocked, observeLastEdits, requirePlan, requireReadable } from './view.js';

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
  if (!before || !after)
    return [{ id, before: before ? fieldsOf(before) : null, after: after ? fieldsOf(after) : null }];
  const [old, fresh] = [fieldsOf(before), fieldsOf(after)];
  const keys = Object.keys({ ...old, ...fresh }).filter(
    (key) => JSON.stringify(old[key]) !== JSON.stringify(fresh[key]),
  );
  const pick = (fields: JsonObject): Record<string, Json> =>
    Object.fromEntries(keys.map((key) => [key, fields[key] ?? null]));
  return keys.length > 0 ? [{ id, before: pick(old), after: pick(fresh) }] : [];
}

function planChanges(tx: Transaction, before: Plan): PhaseChange[] {
  const edits = tx.changes.flatMap((change) => ('edits' in change ? change.edits : []));
  // A rename also changes the phases that link to it.
  const linked = edits.some(({ op }) => op === 'rename') ? before.byId.keys() : [];
  const ids = new Set([...edits.flatMap(subjectsOf), ...linked]);
  return [...ids].flatMap((id) => changeOf(id, before.byId.get(id), tx.plan.byId.get(id)));
}

/** Writes the intent and carries it out. Without `acted`, it only repairs the files, and makes no history entry. */
async function commit(
  tx: Transaction,
  before: Plan,
  acted: boolean,
  options: TransactOptions,
  result: JsonObject = {},
): Promise<void> {
  const { project, call, draft } = tx;
  const { key, reading } = tx.loaded;
  const changed = CONTROL_KINDS.filter(
    (kind) => draft.documents[kind] && !sameBytes(draft.documents[kind]?.bytes, reading.found[kind]),
  );
  if (!acted && changed.length === 0) return;
  for (const kind of changed) requireWritable(followLinks(project.files.pathOf(kind)));
  if (tx.hidden.length > 0) project.layout.hide(tx.hidden);
  const all = planChanges(tx, before);
  const later = tx.laterEntries.map((turn) => ({
    ...turn,
    changes: all.filter(({ id }) => id === turn.landed?.phase),
  }));
  const changes = all.filter((change) => !later.some((turn) => turn.changes.includes(change)));
  const subject = result.phase_id ?? call.args.phase_id ?? (changes.length === 1 ? changes[0]?.id : undefined);
  const label = typeof subject === 'string' ? `${call.tool} ${subject}` : call.tool;
  const dir = acted && options.inHistory !== false ? project.historyDir(tx.rules) : undefined;
  const pending =
    dir &&
    new History(dir).prepare({
      tool: call.tool,
      args: call.args,
      result,
      label,
      changes,
      base: await project.checkout.tipOf(await baseOf(project, tx)),
      decisions: project.options.debug ? call.reasons : undefined,
      ...tx.historyEntry,
    });
  const state = {
    ...tx.state,
    set_aside: undefined,
    just_ended: (isAgentAtWork(tx.loaded.state) && !isAgentAtWork(tx.state)) || undefined,
    new_archives: [...new Set([...tx.state.new_archives, ...draft.archives.keys()])].filter(
      (name) => !tx.committedArchives.has(name),
    ),
  };
  const turn = dir && pending ? { dir, pending, later: entriesAfter(pending, later) } : undefined;
  const intent = { label, key, steps: tx.steps, changes: tx.changes, state, notes: tx.storeFiles, turn };
  await project.journal.carryOut({ format: 1, ...intent }, { reading, draft }, call.warn);
  if (state.just_ended) await observeLastEdits(project, call, key);
  for (const warning of [...tx.warnings, ...heldWarning(heldOn(project.state.read(), key))]) call.warn(warning);
}

/** A transaction on the files as they are now, with hand edits taken in. The caller holds the lock. */
async function openTransaction(project: Project, call: Call, options: TransactOptions): Promise<Transaction> {
  const loaded = await loadLocked(project);
  if (options.restoring) distrustInvalid(loaded.reading);
  const tx = new Transaction(project, call, loaded);
  requireReadable(loaded.reading);
  if (options.create) tx.apply({ create: missingFiles(project, tx.draft.documents) });
  requirePlan(project, tx.draft.documents);
  project.layout.hide([], project.historyDir(tx.rules));
  if (!options.restoring || !lastComparison(loaded.state, loaded.key).put_back) takeInHandEdits(tx);
  return tx;
}

/** What a transaction would come to. Nothing is carried out. */
export function preview<T>(project: Project, call: Call, body: (tx: Transaction) => Promise<T>): Promise<T> {
  return retryWithPhaseLock(call, () =>
    project.withLock(call, async () => body(await openTransaction(project, call, {}))),
  );
}

/**
 * Changes the control files, the local state and the repository together. Under the lock, `body` works out what to change
 * and moves nothing; then that is recorded as an intent and carried out. `body` may be run more than once.
 */
export async function transact<T extends JsonObject | undefined>(
  project: Project,
  call: Call,
  body: (tx: Transaction) => Promise<T>,
  options: TransactOptions = {},
): Promise<T> {
  const carryOut = async (): Promise<[Transaction, T]> => {
    const tx = await openTransaction(project, call, options);
    const { plan, log, state } = tx;
    const result = await body(tx);
    const edited = !plan.bytes.equals(tx.plan.bytes) || log !== tx.log || state !== tx.state;
    if (!tx.abandoned)
      await commit(tx, plan, edited || tx.steps.length > 0 || tx.historyEntry !== undefined, options, result);
    return [tx, result];
  };
  const [tx, result] = await retryWithPhaseLock(call, () => project.withLock(call, carryOut));
  for (const work of tx.abandoned ? [] : tx.afterwards) await work();
  return result;
}
