import { editPlan, type PlanDocument } from '../../files/plan-file.js';
import { folderOf, refsUnder } from '../../git/remote.js';
import { Refusal } from '../../plan/refusal.js';
import { Lock } from '../../store/lock.js';
import type { Call } from '../call/call.js';
import type { RunningRow } from '../describe-phase.js';
import { now, type Project } from '../project/project.js';
import { readProject, type View } from '../project/view.js';
import { CLAIMS, claimsElsewhere, type KnownClaim, readClaims, readSeen, type Seen } from './claim.js';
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

/** Keeps what `look` finds, unless a conversation of ours has learned something newer meanwhile. */
async function noteUnlessOvertaken(remote: Remote, look: () => Promise<Seen>): Promise<void> {
  const before = JSON.stringify(readSeen(remote.project));
  const seen = await look();
  const leave = remote.lock.tryAcquire();
  try {
    if (leave && JSON.stringify(readSeen(remote.project)) === before) remote.note(seen);
  } finally {
    leave?.();
  }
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
    await noteUnlessOvertaken(remote, () => remote.read('glance')).finally(release);
  };
  project.track(glance());
}

/** Reads the claims of a remote that is a folder on this machine, which takes no network. False for any other. */
async function readInPlace(remote: Remote): Promise<boolean> {
  const { project, name } = remote;
  const folder = await folderOf(project.checkout, name);
  if (!folder) return false;
  const look = async (): Promise<Seen> => ({
    at: now(),
    claims: readClaims(project, remote, await refsUnder(folder, CLAIMS, 1000)),
  });
  return noteUnlessOvertaken(remote, look).then(
    () => true,
    () => false,
  );
}

/** The project with other clones' phases, as fresh as they can be had without waiting for the network. */
export async function readWithOtherClones(project: Project, call: Call): ReturnType<typeof readProject> {
  const view = await readProject(project, call);
  const remote = await Remote.of(project, view);
  if (!remote) return view;
  if (!(await readInPlace(remote)) && call.caller.patience !== undefined) glanceAtRemote(project, view);
  return withOtherClones(project, view);
}

/** Before a decision that another clone's claim would forbid: fetches the claims, if the remote answers. */
export async function fetchClaims(project: Project, call: Call): Promise<void> {
  const remote = await Remote.of(project, await readProject(project, call));
  await remote
    ?.talk(() => remote.fetch())
    .catch((error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      call.warn(`Other clones' claims are as last seen. ${error.message}`);
    });
}
