import type { LogDocument } from '../files/audit-log/log-file.js';
import { editPlan } from '../files/plan/edit.js';
import type { PlanDocument } from '../files/plan/plan-file.js';
import type { SpecDocument } from '../files/spec/spec-file.js';
import type { HeldChange } from '../model/held-changes.js';
import { describeHandEdit } from '../model/loosening.js';
import { isFinished, type PlanEdit } from '../model/phase.js';
import type { BriefedPlan } from '../model/readiness.js';
import { advice, describeProblem, type Problem, Refusal, toolNamed, type Words } from '../model/refusal.js';
import { DEFAULT_RULES, type Rules } from '../model/rules.js';
import { diskRefusal } from '../platform/disk/disk.js';
import { baseOf, followRenamedBases, renamedBases } from './base-branch.js';
import type { Call } from './call.js';
import { differsFromGoodCopies, noticeHandEdits } from './hand-edits.js';
import { heldWarning, isHeldInDoubt } from './held-changes.js';
import type { Project, ProjectOnDisk } from './project.js';
import { type MergedRecords, mergedSince, withMerged } from './record-files.js';
import { CONTROL_KINDS, type Documents, FILE_NAMES, type FilesOnDisk } from './store/control-files.js';
import { inForce } from './store/files-in-force.js';
import { readSettled } from './store/patch-files.js';
import { heldOn, type LocalState, lastComparison } from './store/state.js';

/** The project at one moment. Its plan and rules are those in force: a loosening that waits for a person is not in them. */
export interface View {
  readonly plan: PlanDocument & BriefedPlan;
  readonly rules: Rules;
  readonly spec: SpecDocument | undefined;
  readonly log: LogDocument | undefined;
  readonly state: LocalState;
  readonly held: readonly HeldChange[];
  warn(message: Words): void;
}

export interface Loaded extends ProjectOnDisk {
  merged: MergedRecords;
  /** Whether a write copies `merged` into the files. It does so on the base only. */
  folds: boolean;
}

/** The branch whose good copies apply. On a phase's branch in the root, that is the phase's base. */
async function keyOf(project: Project, state: LocalState): Promise<string> {
  const branch = await project.checkout.branch();
  if (state.detached && (await project.checkout.isDetachedAt(state.detached.at))) return state.detached.base;
  if (branch !== undefined) return state.attempts.find((attempt) => attempt.branch === branch)?.base ?? branch;
  // A root that is detached at the base's tip has the base's files.
  const base = await baseOf(project, { rules: project.rulesOnDisk() ?? DEFAULT_RULES, state });
  return (await project.checkout.isDetachedOn(base)) ? base : `detached-${await project.checkout.resolve('HEAD')}`;
}

async function withRecordFiles(project: Project, { key, reading, state }: ProjectOnDisk): Promise<Loaded> {
  const merged = await mergedSince(project, reading.documents, state);
  const rules = inForce(reading.documents, heldOn(state, key)).spec?.rules ?? DEFAULT_RULES;
  const folds = merged.files.length > 0 && key === (await baseOf(project, { rules, state }));
  return { key, reading, state, merged, folds };
}

/** Reads the files and takes in what changed outside. The caller holds the lock. */
export async function loadLocked(project: Project): Promise<Loaded> {
  const state = await followRenamedBases(project);
  const key = await keyOf(project, state);
  const snapshot = { key, reading: await readSettled(project.files, key), state };
  const isChanged = differsFromGoodCopies(snapshot.reading) || (await isHeldInDoubt(project, snapshot));
  return withRecordFiles(project, { ...snapshot, state: isChanged ? await noticeHandEdits(project, snapshot) : state });
}

/**
 * Takes in what was saved while the last attempt was ending, since a loosening in that is still an agent's. If that cannot
 * be done now, the next call does it. The caller holds the lock.
 */
export async function observeLastEdits(project: Project, call: Call, key: string): Promise<void> {
  try {
    const [reading, state] = [project.files.read(key), project.state.read()];
    if (differsFromGoodCopies(reading)) await noticeHandEdits(project, { key, reading, state });
    else project.state.write({ ...state, just_ended: undefined });
  } catch (error) {
    if (!(error instanceof Refusal)) call.putOffWrite(error);
  }
}

/** Reads without the lock, and takes it only when a write was under way or something changed outside. */
async function loadUnlocked(project: Project, call: Call): Promise<Loaded> {
  const state = project.state.read();
  const key = await keyOf(project, state);
  const snapshot = { key, reading: project.files.read(key), state };
  const isAsKnown =
    !differsFromGoodCopies(snapshot.reading) &&
    (await renamedBases(project, state)).size === 0 &&
    !(await isHeldInDoubt(project, snapshot));
  try {
    if (!isAsKnown || project.journal.isOpen() || project.state.read() !== state)
      return await project.withLock(call, () => loadLocked(project));
  } catch (error) {
    // A full or read-only disk does not stop a read.
    if (!diskRefusal(error)) throw error;
  }
  return withRecordFiles(project, snapshot);
}

/** For a reader: the documents are those in force, with what merged pull requests have recorded. */
export async function load(project: Project, call: Call): Promise<Loaded> {
  const loaded = await loadUnlocked(project, call);
  const { reading, merged, state, key } = loaded;
  const documents = inForce(withMerged(reading.documents, merged), heldOn(state, key));
  return { ...loaded, reading: { ...reading, documents } };
}

export function invalidPlan(problems: readonly Problem[]): Refusal {
  const message = problems.slice(0, 50).map(describeProblem).join('\n');
  const more = problems.length > 50 ? `\nand ${problems.length - 50} more` : '';
  const hint = 'Fix these in the file, which was not touched; phaseline validate lists them all.';
  return new Refusal('PLAN_INVALID', message + more, hint, { problems });
}

/** Refuses when a key such as `verify` is misspelt or has a bad value: it may have been meant to stop this landing. */
export function requireSafetyKeys({ spec, plan }: Partial<Pick<View, 'spec' | 'plan'>>): void {
  const mistakes = [...(spec?.warnings ?? []), ...(plan?.warnings ?? [])].filter(({ stopsLanding }) => stopsLanding);
  if (mistakes.length > 0) throw invalidPlan(mistakes);
}

export function requireReadable({ documents, broken }: FilesOnDisk): void {
  for (const kind of CONTROL_KINDS) {
    if (!broken[kind] || documents[kind]) continue;
    const hint = `There is no good copy to fall back on. Fix ${FILE_NAMES[kind]}, or get it back from Git.`;
    throw new Refusal('PLAN_INVALID', broken[kind], hint);
  }
}

export function requirePlan(project: Project, { plan, spec }: Documents): PlanDocument {
  const problems = [...(spec?.problems ?? []), ...(plan?.problems ?? [])];
  if (problems.length > 0) throw invalidPlan(problems);
  if (plan) return plan;
  const hint = advice`To make one, use ${toolNamed('add_phases')} or run: phaseline init`;
  throw new Refusal('NO_PLAN', `There is no PLAN.md in ${project.root}.`, hint);
}

type Correction = { edit: PlanEdit; phase: string; note: string };

/** The edits that make PLAN.md agree with the live attempts. Where the two differ, the attempts are right. */
export function corrections(plan: PlanDocument, state: LocalState): Correction[] {
  return state.attempts.flatMap(({ phase: fields, stage, branch, team }): Correction[] => {
    // Another machine owns the phase, so the file is right.
    if (team?.lost) return [];
    const { id } = fields;
    const phase = plan.byId.get(id);
    if (!phase) {
      if (stage === 'parked') return [];
      const depends_on = (fields.depends_on as string[] | undefined)?.filter((other) => plan.byId.has(other));
      const parent = plan.byId.has(String(fields.parent)) ? fields.parent : undefined;
      const edit: PlanEdit = { op: 'add', phase: { ...fields, status: 'in_progress', depends_on, parent } };
      return [{ edit, phase: id, note: `is missing from PLAN.md but is running on ${branch}, so it stays` }];
    }
    if (stage === 'parked' ? phase.status !== 'completed' : phase.status === 'in_progress') return [];
    const status = stage === 'parked' ? 'pending' : 'in_progress';
    const truth = isFinished(phase) ? `its branch ${branch} is not merged` : `it is running on ${branch}`;
    const note = `is ${phase.status} in PLAN.md, but ${truth}, so it counts as ${status}`;
    return [{ edit: { op: 'set', id, fields: { status } }, phase: id, note }];
  });
}

/** What a caller should hear about changes made outside. */
export function outsideWarnings({ key, state }: Loaded): string[] {
  const { hand_edits, put_back } = lastComparison(state, key);
  const edits = hand_edits.filter((edit) => edit.warn).map(describeHandEdit);
  return [...(state.set_aside ?? []), ...(put_back ? [put_back] : []), ...edits];
}

/** The project as it is now. Nothing in the working tree is written; `warnings` are for the caller to pass on. */
export async function readProject(project: Project, call: Call): Promise<View & { warnings: string[] }> {
  return viewOf(project, call, await load(project, call));
}

/** For work that writes nothing to PLAN.md. While that has a mistake, its last good copy stands in, with a warning. */
export async function readDespiteMistakes(project: Project, call: Call): Promise<View & { isStandIn: boolean }> {
  const loaded = await load(project, call);
  const { documents, good } = loaded.reading;
  const [mistake] = documents.plan?.problems ?? [];
  if (!mistake || !good.plan) return { ...viewOf(project, call, loaded), isStandIn: false };
  call.warn(`${describeProblem(mistake)} No phase can start or land until PLAN.md is fixed.`);
  const { plan } = inForce(good, heldOn(loaded.state, loaded.key));
  const reading = { ...loaded.reading, documents: { ...documents, plan } };
  return { ...viewOf(project, call, { ...loaded, reading }), isStandIn: true };
}

function viewOf(project: Project, call: Call, loaded: Loaded): View & { warnings: string[] } {
  const { documents, broken } = loaded.reading;
  requireReadable({ ...loaded.reading, broken: { ...broken, log: undefined } });
  let plan = requirePlan(project, documents);
  const fixes = corrections(plan, loaded.state);
  const { disputed }: BriefedPlan = plan;
  const edits = fixes.map(({ edit }) => edit);
  if (edits.length > 0) plan = Object.assign(editPlan(plan, edits), { disputed });
  const held = heldOn(loaded.state, loaded.key);
  const fallback = ' Its last good copy is used until it is fixed, or until the next write restores it.';
  const warnings = [
    ...CONTROL_KINDS.flatMap((kind) => (broken[kind] ? [broken[kind] + (documents[kind] ? fallback : '')] : [])),
    ...fixes.map(({ phase, note }) => `Phase "${phase}" ${note}.`),
    ...outsideWarnings(loaded),
    ...heldWarning(held),
    ...loaded.merged.warnings,
    ...CONTROL_KINDS.flatMap((kind) => documents[kind]?.warnings.slice(0, 5).map(describeProblem) ?? []),
  ];
  const { spec, log } = documents;
  const rules = spec?.rules ?? DEFAULT_RULES;
  return { plan, rules, spec, log, state: loaded.state, held: held?.changes ?? [], warnings, warn: call.warn };
}

/** For a reply that passes the files' warnings on as its own. */
export async function readAndWarn(project: Project, call: Call): Promise<View> {
  const view = await readProject(project, call);
  for (const warning of view.warnings) call.warn(warning);
  return view;
}
