import { baseOf } from '../engine/base.js';
import type { Project } from '../engine/project.js';
import type { View } from '../engine/view.js';
import { readPlan } from '../files/plan/plan-file.js';
import { fileAt } from '../git/commits.js';
import { commitAdding } from '../git/log.js';
import type { AttemptRecord } from '../plan/audit-record.js';
import type { Phase } from '../plan/phase.js';
import { unlessUnreadable } from '../plan/problem.js';
import { attemptOf } from '../store/state.js';
import { briefDigest } from './briefing.js';
import { briefOf } from './describe-phase.js';

/** Without `text` where the history lacks it, as after a squash or in a shallow clone. */
export type BriefGiven = { attempt: number; digest?: string; text?: string };

/** The brief as it stood in the commit that added the audit record, if it has the digest that the record names. */
async function committedBrief(project: Project, view: View, entry: AttemptRecord): Promise<string | undefined> {
  const { checkout, layout } = project;
  const tip = await checkout.tipOf(await baseOf(project, view));
  const controls = layout.controlPaths();
  const paths = [...controls, layout.archivePath()];
  const commit = tip && (await commitAdding(checkout, { revisions: [tip], paths }, entry.id));
  if (!commit) return undefined;
  // The first is PLAN.md, and the second the file that it may be a link to.
  for (const path of controls.slice(0, 2)) {
    const bytes = await fileAt(checkout, commit, path);
    const plan = bytes && unlessUnreadable(() => readPlan(bytes));
    const phase = plan?.byId.get(entry.phase);
    const text = plan && phase && briefOf({ ...view, plan }, phase);
    if (text !== undefined && briefDigest(text) === entry.brief) return text;
  }
  return undefined;
}

/** What the phase's attempts were given, in order, where that is not its brief of today. */
export async function briefsGiven(
  project: Project,
  view: View,
  phase: Phase,
  past: readonly AttemptRecord[],
): Promise<BriefGiven[]> {
  const today = briefDigest(briefOf(view, phase));
  const given: BriefGiven[] = [];
  for (const entry of past) {
    const { attempt, brief: digest, earlier_briefs = [] } = entry;
    given.push(...earlier_briefs.map((text) => ({ attempt, text })));
    if (!digest || digest === today || earlier_briefs.some((text) => briefDigest(text) === digest)) continue;
    given.push({ attempt, digest, text: await committedBrief(project, view, entry) });
  }
  const live = attemptOf(view.state, phase.id);
  const briefs = live?.given?.briefs.filter(({ digest }) => digest !== today) ?? [];
  return [
    ...given,
    ...briefs.map((brief) => ({ attempt: live?.number ?? 0, ...brief, text: brief.text || '(empty)' })),
  ];
}
