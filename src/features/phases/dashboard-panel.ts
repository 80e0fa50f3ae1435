import { existsSync } from 'node:fs';
import { z } from 'zod';
import { phaseId, text } from '../../core/arguments.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import type { CheckRun } from '../../core/store/attempt-fields.js';
import { type Attempt, attemptOf } from '../../core/store/state.js';
import { readProject, type View } from '../../core/view.js';
import { addUsage, type CheckResult, type Proof } from '../../model/audit/record.js';
import { landingRequirements, protectedAmong } from '../../model/gates.js';
import { digest } from '../../model/names.js';
import { filesOfPatch, type PatchFile } from '../../model/patch.js';
import { isFinished, type Phase } from '../../model/phase.js';
import { phaseOf, unmetDependencies } from '../../model/readiness.js';
import { Refusal } from '../../model/refusal.js';
import { tailOf } from '../../platform/process/run-command.js';
import { outOfScope } from '../../work/attempt/commit/commit-work.js';
import { sameCode } from '../../work/attempt/review/gate.js';
import { checksLog } from '../../work/checks/run.js';
import { isOfRun } from '../../work/landing/job-progress.js';
import { checksLogTime } from '../../work/landing/verify-result.js';
import { pastAttempts } from '../../work/ledger/ledger.js';
import { readTickets } from '../../work/workspace/queue-tickets.js';
import { checksLock } from '../../work/workspace/stop-checks.js';
import { defineQuery } from '../define-operation.js';
import { diff, type PhaseDiff } from '../reviews/diff.js';
import { getPhase } from './get-phase.js';

/** Patches up to this size come with the list, until there is no room. The page asks for any other by its `id`. */
const AT_ONCE = { file: 40_000, list: 200_000, files: 20 };

export type ChangedFile = Omit<PatchFile, 'patch'> & {
  id: string;
  patch?: string;
  protected?: true;
  out_of_scope?: true;
};

export type ChangedFileLists = Record<'committed' | 'controls' | 'uncommitted' | 'since_review', ChangedFile[]>;

function patchesOf(work: PhaseDiff): Record<keyof ChangedFileLists, string> {
  const { diff: committed, control_diff: controls = '', uncommitted = '' } = work;
  return { committed, controls, uncommitted, since_review: work.since_review?.diff ?? '' };
}

/** Every file of a phase's diff, with what a reviewer should know of it. */
function changesOf({ layout }: Project, { plan, rules, state }: View, work: PhaseDiff): ChangedFileLists {
  const phase = phaseOf(plan, work.phase_id);
  const protect = [...(rules.protect ?? []), ...(attemptOf(state, phase.id)?.gates.protect ?? [])];
  const list = (whole: string, isWork: boolean): ChangedFile[] => {
    let room = AT_ONCE.list;
    return filesOfPatch(whole).map(({ patch, ...file }, at) => {
      const [path, from] = [layout.fromTop(file.path), file.from && layout.fromTop(file.from)];
      const judged = isWork ? [path, from ?? path] : [];
      const fits = at < AT_ONCE.files && patch.length <= Math.min(AT_ONCE.file, room);
      if (fits) room -= patch.length;
      return {
        ...file,
        path,
        from,
        id: digest(patch),
        patch: fits ? patch : undefined,
        protected: protectedAmong(protect, judged).length > 0 || undefined,
        out_of_scope: outOfScope(phase, rules, judged).length > 0 || undefined,
      };
    });
  };
  const lists = Object.entries(patchesOf(work)).map(([name, whole]) => [name, list(whole, name !== 'controls')]);
  return Object.fromEntries(lists) as ChangedFileLists;
}

export const boardPatch = defineQuery({
  name: 'patch',
  description: "One file of a phase's diff.",
  input: z.strictObject({ phase_id: phaseId, id: text }),
  async run({ phase_id, id }, project, call) {
    const patches = Object.values(patchesOf(await diff.run({ phase_id }, project, call)));
    const file = patches.flatMap(filesOfPatch).find(({ patch }) => digest(patch) === id);
    if (!file) throw new Refusal('INVALID_ARGUMENT', 'This file has changed since it was listed.', 'Open it again.');
    return { patch: file.patch };
  },
});

/** Who takes an approved phase on, the phases that depend on it, and those of them that wait for nothing else. */
function afterApproval(project: Project, { plan, state }: View, phase: Phase) {
  const attempt = attemptOf(state, phase.id);
  const dependents = plan.phases.filter((other) => other.depends_on.includes(phase.id) && !isFinished(other));
  return {
    by_run: attempt !== undefined && isOfRun(project, attempt),
    dependents: dependents.map(({ id }) => id),
    frees: dependents.filter((other) => unmetDependencies(plan, other).length === 1).map(({ id }) => id),
  };
}

export const boardPanel = defineQuery({
  name: 'panel',
  description: 'One phase with its changed files: all that a person looks at before deciding.',
  input: diff.input,
  async run(input, project, call) {
    // The diff comes first: should the phase change in between, `seen` is the older, and the decision is refused.
    const work = await diff.run(input, project, call);
    const view = await readProject(project, call);
    const phase = phaseOf(view.plan, input.phase_id);
    const attempt = attemptOf(view.state, phase.id);
    const entries = pastAttempts(project, view, phase, phase.status === 'completed');
    return {
      phase: await getPhase.run(input, project, call),
      seen: work.seen,
      commit: work.commit,
      review_reason: work.review_reason,
      taken_off: work.taken_off,
      reviewed: work.since_review?.commit,
      controls_since_review: work.since_review?.control_files ?? [],
      changes: changesOf(project, view, work),
      entries,
      usage: [...entries, attempt].reduce((sum, each) => addUsage(sum, each?.usage), addUsage()),
      next: afterApproval(project, view, phase),
    };
  },
});

const OUTPUT_BYTES = 64 * 1024;

/** All of it is of one run. */
type ChecksView = {
  running: boolean;
  commit?: string;
  results: readonly CheckResult[];
  output?: string;
  /** A failure that is no command's, such as a missing proof. */
  failure?: string;
  proof?: Proof;
  marks?: readonly string[];
  /** When the output was written, if it is left from an attempt that has ended. */
  left_at?: string;
  /** Why there is no result for the phase as it is now. */
  out_of_date?: string;
};

/** The commit that a result speaks for, and why that is not enough, if it is not. */
async function coverageOf(project: Project, call: Call, attempt: Attempt, check: CheckRun) {
  const checked = check.work ?? check.commit;
  const head = (await project.checkout.tipOf(attempt.branch)) ?? checked;
  // A result holds for any commit with the same code, such as a merge of the base's records.
  if (!(await sameCode(project, checked, head)))
    return { commit: checked, out_of_date: `Commit ${head.slice(0, 12)} came after these checks.` };
  const { plan, rules } = await readProject(project, call);
  const { verify } = landingRequirements(rules, plan.byId.get(attempt.phase.id));
  const isSame = digest(verify) === digest(check.commands);
  return { commit: head, out_of_date: isSame ? undefined : 'The verify commands have changed since.' };
}

export const boardChecks = defineQuery({
  name: 'checks',
  description: "A phase's latest checks: the result, its commit and the end of the output, also while they run.",
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project, call): Promise<ChecksView> {
    const live = readTickets(project.layout).find(({ checking }) => checking?.phases.includes(phase_id))?.checking?.log;
    const running = (checksLock(project, phase_id).holder() ?? live) !== undefined;
    const attempt = attemptOf(project.state.read(), phase_id);
    const log = live ?? checksLog(project, phase_id);
    const output = existsSync(log) ? tailOf(log, OUTPUT_BYTES) : undefined;
    if (running) return { running, results: [], output: live && output };
    const written = checksLogTime(project, phase_id) ?? 0;
    if (!attempt) return { running, results: [], output, left_at: output && new Date(written).toISOString() };
    const { check } = attempt;
    // The log outlives an attempt, and a retry must not show the last one's output as its own.
    const lastKnown = check ? (check.logged_at ?? Infinity) : (attempt.prepared_at ?? Infinity);
    if (written > lastKnown)
      return { running, results: [], output, out_of_date: 'The latest checks ended without a result.' };
    if (!check) return { running, results: [] };
    const { results, failure, proof, marks, logged_at } = check;
    return {
      running,
      ...(await coverageOf(project, call, attempt, check)),
      results,
      output: written === logged_at ? output : undefined,
      failure: results.every(({ passed }) => passed) || written !== logged_at ? failure?.message : undefined,
      proof,
      marks,
    };
  },
});
