import { History, type PhaseChange } from '../../history/history.js';
import { gatesOf, holdsApproval, needsApproval, substanceOf } from '../../plan/gates.js';
import type { Json, JsonObject } from '../../plan/json.js';
import { fieldsOf, type Phase, type Plan, type PlanEdit } from '../../plan/phase.js';
import { isItem } from '../../plan/readiness.js';
import { FILE_NAMES, isValid, KINDS, type Reading } from '../../store/control-files.js';
import { followLinks, requireWritable, sameBytes } from '../../store/disk.js';
import { stopChecks } from '../attempt/checks.js';
import { closeWorktree } from '../attempt/closing.js';
import type { Call } from '../call/call.js';
import { followSession } from '../status-change.js';
import { baseOf } from './base.js';
import type { Project } from './project.js';
import { missingFiles } from './templates.js';
import { NeedsPhase, Transaction } from './transaction.js';
import { corrections, outsideWarnings, requirePlan, requireReadable, sight } from './view.js';

export interface TransactOptions {
  /** Make the three files from the templates where they are missing. */
  create?: boolean;
  /** False for a step on the way, which is no turn of the history. */
  turn?: boolean;
  /** A file that is readable but invalid gives way to its good copy too, and what Git took away is no hand edit. */
  restoring?: boolean;
}

function distrustInvalid({ documents, good, broken }: Reading): void {
  for (const kind of KINDS) {
    const document = documents[kind];
    if (!document || isValid(document) || !good[kind]) continue;
    broken[kind] = `${FILE_NAMES[kind]} was invalid.`;
    Object.assign(documents, { [kind]: good[kind] });
  }
}

/** Logs what people changed by hand since the last write, and puts right what cannot be true. */
function reconcile(tx: Transaction): void {
  const { key, state } = tx.sighting;
  const handEdits = state.copies.find((copies) => copies.key === key)?.hand_edits ?? [];
  const fixes = corrections(tx.plan, state);
  const byHand = { via: 'hand', by: undefined } as const;
  tx.warnings.push(...outsideWarnings(tx.sighting), ...fixes.map(({ phase, note }) => `Phase "${phase}" ${note}.`));
  tx.edit(fixes.map(({ edit }) => edit));
  tx.decide(
    ...handEdits.map(({ phase, action, note }) => ({ phase, action, note, ...byHand })),
    ...fixes.map(({ phase, note }) => ({ phase, action: 'changed by hand', note: `it ${note}`, ...byHand })),
  );
  for (const { phase } of handEdits) followSession(tx, tx.plan.byId.get(phase ?? '')?.parent);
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
    const fields = { approved_via: via, approved_for: gated ? substanceOf(phase, plan.brief(id)) : null };
    return [{ op: 'set', id, fields: via === approved_via ? fields : { ...fields, approved_by: null } }];
  });
  tx.edit(stamps);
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
  const ids = new Set(edits.map((edit) => (edit.op === 'add' ? edit.phase.id : edit.id)));
  return [...ids].flatMap((id) => changeOf(id, before.byId.get(id), tx.plan.byId.get(id)));
}

async function commit(
  tx: Transaction,
  before: Plan,
  result: JsonObject,
  acted: boolean,
  options: TransactOptions,
): Promise<void> {
  const { project, call, draft } = tx;
  const { key, reading } = tx.sighting;
  const changed = KINDS.filter(
    (kind) => draft.documents[kind] && !sameBytes(draft.documents[kind]?.bytes, reading.found[kind]),
  );
  if (!acted && changed.length === 0) return;
  for (const kind of changed) requireWritable(followLinks(project.files.pathOf(kind)));
  const changes = planChanges(tx, before);
  const subject = result.phase_id ?? call.args.phase_id ?? (changes.length === 1 ? changes[0]?.id : undefined);
  const label = typeof subject === 'string' ? `${call.tool} ${subject}` : call.tool;
  const dir = acted && options.turn !== false ? project.historyDir(tx.rules) : undefined;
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
      ...tx.turn,
    });
  const state = {
    ...tx.state,
    new_archives: [...new Set([...tx.state.new_archives, ...draft.archives.keys()])].filter(
      (name) => !tx.committedArchives.has(name),
    ),
  };
  const turn = dir && pending ? { dir, pending } : undefined;
  const intent = { format: 1, label, key, steps: tx.steps, changes: tx.changes, state, notes: tx.notes, turn } as const;
  await project.journal.carryOut(intent, { reading, draft }, call.warn);
  for (const warning of tx.warnings) call.warn(warning);
}

/**
 * The one way to write. Under the lock, `body` works out what to change; then that is recorded as an intent and
 * carried out. If `body` throws, nothing has changed. It may be run more than once.
 */
export async function transact<T extends JsonObject>(
  project: Project,
  call: Call,
  body: (tx: Transaction) => Promise<T>,
  options: TransactOptions = {},
): Promise<T> {
  try {
    const { tx, result } = await project.exclusively(call, async () => {
      const sighting = await sight(project);
      if (options.restoring) distrustInvalid(sighting.reading);
      const tx = new Transaction(project, call, sighting);
      requireReadable(tx.sighting.reading);
      if (options.create) tx.apply({ create: missingFiles(project, tx.draft.documents) });
      requirePlan(project, tx.draft.documents);
      project.layout.hide([], project.historyDir(tx.rules));
      if (!options.restoring || !sighting.state.copies.some(({ key, put_back }) => key === sighting.key && put_back))
        reconcile(tx);
      const { plan, log, state } = tx;
      const result = await body(tx);
      const edited = !plan.bytes.equals(tx.plan.bytes) || log !== tx.log;
      await commit(
        tx,
        plan,
        result,
        edited || state !== tx.state || tx.steps.length > 0 || tx.turn !== undefined,
        options,
      );
      return { tx, result };
    });
    await tx.afterwards?.();
    return result;
  } catch (error) {
    if (!(error instanceof NeedsPhase)) throw error;
    return project.holdPhase(call, error.id, async () => {
      await stopChecks(project, error.id);
      await closeWorktree(project, call, error.id);
      return transact(project, call, body, options);
    });
  }
}
