import { editPlan, type PlanDocument } from '../../files/plan-file.js';
import { Lock } from '../../store/lock.js';
import type { RunningRow } from '../describe-phase.js';
import type { Project } from '../project/project.js';
import type { View } from '../project/view.js';
import { claimsElsewhere, type KnownClaim, readSeen } from './claim.js';
import { Remote } from './remote.js';

export function describeClaim({
  phase,
  executor,
  machine,
  attempt,
  branch,
  started_at,
  active_at,
  file_scope,
  stage,
}: KnownClaim): RunningRow {
  const state = stage === 'published' ? 'awaiting pull request' : undefined;
  return {
    id: phase,
    phase_id: phase,
    executor,
    machine,
    attempt,
    branch,
    started_at,
    last_activity: active_at,
    file_scope,
    state,
  };
}

const shown = new WeakMap<PlanDocument, { ids: string; plan: PlanDocument }>();

/** The view in which phases that run on other clones are in progress. PLAN.md itself is not changed. */
export function withOtherClones<V extends View>(project: Project, view: V): V {
  const ids = claimsElsewhere(project, view).map(({ phase }) => phase);
  if (ids.length === 0) return view;
  let known = shown.get(view.plan);
  if (known?.ids !== ids.join('\0')) {
    known = {
      ids: ids.join('\0'),
      plan: editPlan(
        view.plan,
        ids.map((id) => ({ op: 'set', id, fields: { status: 'in_progress' } })),
      ),
    };
    shown.set(view.plan, known);
  }
  return { ...view, plan: known.plan };
}

const GLANCE_EVERY = 3000;
const lastGlance = new WeakMap<Project, number>();

/** Looks at the remote in the background, so that the next read knows more. For processes that stay. */
export function glanceAtRemote(project: Project, view: View): void {
  if (!view.rules.remote || Date.now() - (lastGlance.get(project) ?? 0) < GLANCE_EVERY) return;
  lastGlance.set(project, Date.now());
  const glance = async (): Promise<void> => {
    const remote = await Remote.of(project, view);
    const release = new Lock(project.phaseFile('locks', 'remote', '.glance')).tryAcquire();
    if (!remote || !release) return release?.();
    const before = JSON.stringify(readSeen(project));
    const seen = await remote.read('glance').finally(release);
    // What a conversation of ours learned meanwhile is newer.
    const leave = remote.lock.tryAcquire();
    try {
      if (leave && JSON.stringify(readSeen(project)) === before) remote.note(seen);
    } finally {
      leave?.();
    }
  };
  project.track(glance());
}
