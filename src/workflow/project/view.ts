import type { LogDocument } from '../../files/audit/log-file.js';
import { editPlan, type PlanDocument } from '../../files/plan-file.js';
import { describeHandEdit } from '../../plan/hand-edits.js';
import { isFinished, type PlanEdit } from '../../plan/phase.js';
import { describeProblem, type Problem } from '../../plan/problem.js';
import { Refusal } from '../../plan/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../plan/rules.js';
import { type Documents, FILE_NAMES, KINDS, type Reading } from '../../store/control-files.js';
import { diskRefusal } from '../../store/disk.js';
import { readSettled } from '../../store/publish.js';
import type { State } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { hasNews, observe } from './observe.js';
import type { Project } from './project.js';

/** The project at one moment. */
export interface View {
  readonly plan: PlanDocument;
  readonly rules: Rules;
  readonly log: LogDocument | undefined;
  readonly state: State;
}

export interface Sighting {
  /** The branch whose good copies apply. */
  key: string;
  reading: Reading;
  state: State;
}

async function keyOf(project: Project, state: State): Promise<string> {
  const branch = await project.checkout.branch();
  if (branch === undefined) return `detached-${await project.checkout.resolve('HEAD')}`;
  return state.attempts.find((attempt) => attempt.branch === branch)?.base ?? branch;
}

/** Reads the files and takes in what changed outside. The caller holds the lock. */
export async function sight(project: Project): Promise<Sighting> {
  const state = project.state.read();
  const key = await keyOf(project, state);
  const reading = await readSettled(project.files, key);
  return { key, reading, state: hasNews(reading) ? await observe(project, reading, state, key) : state };
}

/** Reads without the lock, and takes it only when a write was under way or something changed outside. */
export async function look(project: Project, call: Call): Promise<Sighting> {
  const state = project.state.read();
  const key = await keyOf(project, state);
  const reading = project.files.read(key);
  if (!hasNews(reading) && !project.journal.isOpen() && project.state.read() === state) return { key, reading, state };
  try {
    return await project.exclusively(call, () => sight(project));
  } catch (error) {
    // A full or read-only disk does not stop a read.
    if (!diskRefusal(error)) throw error;
    return { key, reading, state };
  }
}

export function invalidPlan(problems: readonly Problem[]): Refusal {
  const message = problems.slice(0, 50).map(describeProblem).join('\n');
  const more = problems.length > 50 ? `\nand ${problems.length - 50} more` : '';
  const hint = 'Fix these in the file, which was not touched; phaseline validate lists them all.';
  return new Refusal('PLAN_INVALID', message + more, hint, { problems });
}

export function requireReadable({ documents, broken }: Reading): void {
  for (const kind of KINDS) {
    if (!broken[kind] || documents[kind]) continue;
    const hint = `There is no good copy to fall back on. Fix ${FILE_NAMES[kind]}, or get it back from Git.`;
    throw new Refusal('PLAN_INVALID', broken[kind], hint);
  }
}

export function requirePlan(project: Project, { plan, spec }: Documents): PlanDocument {
  const problems = [...(spec?.problems ?? []), ...(plan?.problems ?? [])];
  if (problems.length > 0) throw invalidPlan(problems);
  if (plan) return plan;
  throw new Refusal(
    'NO_PLAN',
    `There is no PLAN.md in ${project.root}.`,
    'Call add_phases to make one, or run: phaseline init',
  );
}

export type Correction = { edit: PlanEdit; phase: string; note: string };

/** Where the file disagrees with the attempts that have a branch, which are what is true. */
export function corrections(plan: PlanDocument, state: State): Correction[] {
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
export function outsideWarnings({ key, state }: Sighting): string[] {
  const copies = state.copies.find((known) => known.key === key);
  const edits = (copies?.hand_edits ?? []).filter((edit) => edit.warn).map(describeHandEdit);
  return [...(copies?.put_back ? [copies.put_back] : []), ...edits];
}

/** The project as it is now. Nothing in the working tree is written; `warnings` are for the caller to pass on. */
export async function readProject(project: Project, call: Call): Promise<View & { warnings: string[] }> {
  const sighting = await look(project, call);
  const { documents, broken } = sighting.reading;
  requireReadable({ ...sighting.reading, broken: { ...broken, log: undefined } });
  let plan = requirePlan(project, documents);
  const fixes = corrections(plan, sighting.state);
  if (fixes.length > 0)
    plan = editPlan(
      plan,
      fixes.map(({ edit }) => edit),
    );
  const fallback = ' Its last good copy is used until it is fixed, or until the next write restores it.';
  const warnings = [
    ...KINDS.flatMap((kind) => (broken[kind] ? [broken[kind] + (documents[kind] ? fallback : '')] : [])),
    ...fixes.map(({ phase, note }) => `Phase "${phase}" ${note}.`),
    ...outsideWarnings(sighting),
    ...KINDS.flatMap((kind) => documents[kind]?.warnings.slice(0, 5).map(describeProblem) ?? []),
  ];
  return { plan, rules: documents.spec?.rules ?? DEFAULT_RULES, log: documents.log, state: sighting.state, warnings };
}
