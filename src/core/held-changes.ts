/** Decides which loosenings of SPEC.md and PLAN.md wait for a person. `inForce` gives the files that count meanwhile. */
import { foldPlan } from '../files/record-files/fold.js';
import { isSameOwner } from '../model/audit/lineage.js';
import type { LogLine } from '../model/audit/record.js';
import {
  afterCommits,
  describeHeld,
  type HeldChange,
  isRemoval,
  isSameChange,
  isSameKey,
  isTypedIn,
  isUntouched,
  planLoosenings,
  type RulesAndPlan,
  ruleLoosenings,
} from '../model/held-changes.js';
import { CHANGED, type HandEdit, removalNote } from '../model/loosening.js';
import { shortList } from '../model/names.js';
import type { PlanEdit } from '../model/phase.js';
import { ACCEPT_HINT } from '../model/readiness.js';
import { Refusal } from '../model/refusal.js';
import { DEFAULT_RULES } from '../model/rules.js';
import { fileAt } from '../platform/git/commits.js';
import { isAlive } from '../platform/live-processes.js';
import { gitPathOf, type Project, type ProjectOnDisk } from './project.js';
import { recordFilesAt } from './record-files.js';
import { ownedRecords } from './store/archives.js';
import { type ControlKind, type Documents, isValid } from './store/control-files.js';
import { frontOf, inForce, rulesInForce } from './store/files-in-force.js';
import {
  attemptInRoot,
  attemptOf,
  type HeldOnBranch,
  heldOn,
  type LocalState,
  lastComparison,
  runningAttempts,
  type Withdrawn,
  withHeld,
  withList,
} from './store/state.js';

type ChangeTest = (change: HeldChange) => boolean;

const WAITS = '; this waits for a person';
export const ACCEPTED = 'loosening approved';

export function isAgentAtWork(state: LocalState): boolean {
  return runningAttempts(state).length > 0 || state.just_ended === true || (state.runs ?? []).some(isAlive);
}

/** The commit whose files a person has accepted: the base's tip. A phase's own branch does not count. */
async function acceptedCommit({ checkout }: Project, { state, key }: ProjectOnDisk): Promise<string | undefined> {
  return (await checkout.tipOf(runningAttempts(state)[0]?.base ?? key)) ?? checkout.resolve('HEAD');
}

/** Whether what is held must be worked out again, although the files are as they were. */
export async function isHeldInDoubt(project: Project, snapshot: ProjectOnDisk): Promise<boolean> {
  const held = heldOn(snapshot.state, snapshot.key);
  if (snapshot.state.just_ended) return true;
  return held ? held.at !== (await acceptedCommit(project, snapshot)) : heldInLog(snapshot).length > 0;
}

const termsOf = ({ spec, plan }: Documents): RulesAndPlan => ({ rules: spec?.rules ?? DEFAULT_RULES, plan });

/** A commit's version of a file, if it has a valid one. */
export async function committedDocument<K extends ControlKind>(project: Project, commit: string, kind: K) {
  const document = project.files.tryParse(kind, await fileAt(project.checkout, commit, gitPathOf(project, kind)));
  return document && isValid(document) ? document : undefined;
}

async function documentsAt(project: Project, commit: string): Promise<Documents> {
  const [spec, plan, merged] = await Promise.all([
    committedDocument(project, commit, 'spec'),
    committedDocument(project, commit, 'plan'),
    recordFilesAt(project, commit),
  ]);
  return { spec, plan: plan && foldPlan(plan, merged).plan };
}

/** Drops or updates the held changes whose keys the commits from `from` to `to` have set. */
export async function followCommits(
  project: Project,
  held: HeldOnBranch,
  from: string,
  to: string,
): Promise<HeldOnBranch> {
  if (from === to) return held;
  const [old, now] = await Promise.all([documentsAt(project, from), documentsAt(project, to)]);
  const front = now.spec && frontOf(now.spec) !== frontOf(old.spec) ? frontOf(now.spec) : held.front;
  return { ...held, front, changes: afterCommits(held.changes, termsOf(old), termsOf(now)) };
}

/** The files as they are now, and the changes that wait already. */
type Typed = { project: Project; state: LocalState; now: Documents; waiting: readonly HeldChange[] };

/** The loosenings since `before`, of which `keep` picks those that count. */
function loosenings({ project, state, now, waiting }: Typed, before: Documents, keep: ChangeTest): HeldChange[] {
  const ofRules = now.spec ? ruleLoosenings(termsOf(before).rules, now.spec.rules).filter(keep) : [];
  if (!before.plan || !now.plan) return ofRules;
  const hasLanded = (id: string): boolean => {
    for (const { record, owner } of ownedRecords(project.layout, before))
      if (record.type === 'attempt' && isSameOwner(owner, { id })) return record.outcome === 'completed';
    return false;
  };
  const isHeld = (phase: string | undefined, key: string) => waiting.some((each) => isSameKey(each, { phase, key }));
  const rules = rulesInForce(termsOf(now).rules, ofRules);
  const ofPlan = planLoosenings({ before: before.plan, now: now.plan, rules, hasLanded, isHeld }, state.removed);
  // `corrections` already undoes these, since a phase with a branch has its status from the local state.
  const isCorrected = (change: HeldChange): boolean => {
    const stage = attemptOf(state, change.phase ?? '')?.stage;
    if (stage === 'running') return isRemoval(change) || change.key === 'status';
    return stage === 'parked' && change.typed.status === 'completed';
  };
  return [...ofRules, ...ofPlan.filter((change) => !isCorrected(change) && keep(change))];
}

const isAmong = (changes: readonly HeldChange[]) => (change: HeldChange) =>
  changes.some((other) => isSameKey(other, change));

function linesOf({ phase, notes }: HeldChange): HandEdit[] {
  return notes.map((note) => ({ phase, action: CHANGED, note: `${phase ? '' : 'SPEC.md: '}${note}${WAITS}` }));
}

/** What the log says was held since a person last approved. It stands in where the state knows nothing of the branch. */
function heldInLog({ key, reading, state }: ProjectOnDisk): LogLine[] {
  const records = lastComparison(state, key).head ? [] : (reading.documents.log?.records ?? []);
  const lines = records.filter((record) => record.type === 'decision');
  const since = lines.findLastIndex(({ action }) => action === ACCEPTED);
  return lines.slice(since + 1).filter(({ note }) => note?.endsWith(WAITS));
}

/** What was in force at the last comparison. On a branch that is new to us, that of the attempts' base, or else the commit. */
async function lastInForce(project: Project, { key, reading: { good }, state }: ProjectOnDisk, commit?: string) {
  if (lastComparison(state, key).head) return inForce(good, heldOn(state, key));
  // A crash can leave the root on the branch of the attempt that just ended. The newest copies are its base's.
  const base = runningAttempts(state)[0]?.base ?? (state.just_ended ? state.copies.at(-1)?.key : undefined);
  if (base !== undefined && base !== key) return inForce(project.files.read(base).good, heldOn(state, base));
  return commit ? documentsAt(project, commit) : good;
}

/** Those of a branch's changes whose key no commit has set, from their last comparison up to the commit `at`. */
async function uncommitted(project: Project, list: Withdrawn | undefined, at?: string): Promise<readonly HeldChange[]> {
  if (!list?.at || !at || list.at === at || list.changes.length === 0) return list?.changes ?? [];
  const [from, to] = await Promise.all([documentsAt(project, list.at), documentsAt(project, at)]);
  return list.changes.filter((change) => isUntouched(change, termsOf(from), termsOf(to)));
}

/** The lists without the changes that `isOver` picks. A list that is left empty goes too. */
function withoutChanges<List extends Withdrawn>(lists: readonly List[] = [], isOver: ChangeTest): List[] | undefined {
  const left = lists
    .map((list) => ({ ...list, changes: list.changes.filter((change) => !isOver(change)) }))
    .filter(({ changes }) => changes.length > 0);
  return left.length > 0 ? left : undefined;
}

/** The state once a person has decided on what a branch holds. An approval counts wherever the same change is held. */
export function afterDecision(state: LocalState, { key, changes }: HeldOnBranch, approved: boolean): LocalState {
  const { held } = withHeld(state, key, undefined);
  return {
    ...state,
    held: withoutChanges(held, (change) => approved && changes.some((other) => isSameChange(other, change))),
    withdrawn: withoutChanges(state.withdrawn, isAmong(changes)),
  };
}

/** The new state, and the lines for the log. */
type Holding = { state: LocalState; lines: HandEdit[] };

/**
 * Takes in the files as they are now. While an agent is at work, each loosening is held; one that is held already stays
 * so until it is taken back or committed. Git carries a working file to another branch and through a stash, so one that
 * is held elsewhere, or was withdrawn, is held too.
 */
export async function holdLoosenings(project: Project, snapshot: ProjectOnDisk): Promise<Holding> {
  const { key } = snapshot;
  const { good, documents } = snapshot.reading;
  const isAtWork = isAgentAtWork(snapshot.state);
  const state = { ...snapshot.state, just_ended: undefined };
  const [known, logged] = [heldOn(state, key), heldInLog(snapshot)];
  if (!state.held && !state.withdrawn && !isAtWork && logged.length === 0)
    return { state: { ...state, removed: undefined }, lines: [] };
  const at = await acceptedCommit(project, snapshot);
  const before = { ...(await lastInForce(project, snapshot, at)), log: documents.log };
  const now = {
    spec: documents.spec && !isValid(documents.spec) ? good.spec : documents.spec,
    plan: documents.plan && !isValid(documents.plan) ? good.plan : documents.plan,
  };
  const earlier = known?.changes ?? [];
  const isLogged: ChangeTest = (change) =>
    linesOf(change).some(({ phase, note }) => logged.some((line) => line.phase === phase && line.note === note));

  // Which loosenings wait: all while an agent is at work, and otherwise those that nobody has decided on.
  const lastWithdrawn = state.withdrawn?.find((list) => list.key === key);
  const withdrawn = await uncommitted(project, lastWithdrawn, at);
  const elsewhere = [...(state.held ?? []), ...(state.withdrawn ?? [])].filter((list) => list.key !== key);
  const undecided = [...withdrawn, ...elsewhere.flatMap(({ changes }) => changes)];
  const carried = undecided.filter((change) => isTypedIn(termsOf(now), change));
  const isWaiting = (change: HeldChange): boolean =>
    isAtWork || isAmong(earlier)(change) || isLogged(change) || undecided.some((other) => isSameChange(other, change));
  const typed = { project, state, now, waiting: [...earlier, ...carried] };
  const changes = loosenings(typed, before, isWaiting);
  // A phase that no commit has comes along with its change, and there is no earlier version here to compare it with.
  for (const change of carried)
    if (change.phase !== undefined && !before.plan?.byId.has(change.phase) && !isAmong(changes)(change))
      changes.push(change);

  // A commit on the base that sets the same key accepts the change.
  let held: HeldOnBranch = { key, at, front: frontOf(before.spec), changes };
  const since = (known?.at ?? attemptInRoot(state)?.controls_from) || lastComparison(state, key).head;
  if (changes.length > 0 && at && since && at !== since) {
    held = await followCommits(project, held, since, at);
    const accepted = { ...inForce(now, held), log: documents.log };
    held = { ...held, changes: loosenings(typed, accepted, isAmong(held.changes)) };
  }

  // Phases with gates of their own that are removed while an agent is at work may come back without them.
  const plan = isAtWork ? inForce(now, held).plan : undefined;
  const gone = (before.plan?.phases ?? []).filter(
    (phase) => plan && !plan.byId.has(phase.id) && removalNote(termsOf(before).rules, phase),
  );
  const removed = isAtWork ? [...(state.removed ?? []).filter(({ id }) => !plan?.byId.has(id)), ...gone] : [];

  // What has left the files without a decision is remembered, in case it comes back.
  const isGone = (change: HeldChange): boolean => !held.changes.some((other) => isSameChange(other, change));
  const justGone = await uncommitted(project, { key, at: known?.at, changes: earlier.filter(isGone) }, at);
  const left = withList(state.withdrawn, key, { key, at, changes: [...withdrawn.filter(isGone), ...justGone] });
  const told = new Set(earlier.flatMap(linesOf).map((line) => JSON.stringify(line)));
  const lines = held.changes.filter((change) => !isLogged(change)).flatMap(linesOf);
  return {
    state: { ...withHeld({ ...state, withdrawn: left }, key, held), removed: removed.length > 0 ? removed : undefined },
    lines: lines.filter((line) => !told.has(JSON.stringify(line))),
  };
}

/** What every reply says while something is held. */
export function heldWarning(held: HeldOnBranch | undefined): string[] {
  if (!held) return [];
  const what = shortList(describeHeld(held.changes), 5, '; ');
  return [`Loosened while an agent was at work, and so without effect: ${what}. ${ACCEPT_HINT}`];
}

/** A call works from the values in force, so what it writes to a held key settles that key. */
export function settleByEdits(state: LocalState, key: string, edits: readonly PlanEdit[]): [LocalState, PlanEdit[]] {
  const held = heldOn(state, key);
  if (!held) return [state, [...edits]];
  let { changes } = held;
  const whole = edits.map((edit): PlanEdit => {
    const id = edit.op === 'add' ? edit.phase.id : edit.id;
    const isNamed = ({ phase, kept }: HeldChange): boolean =>
      phase === id || (Array.isArray(kept.depends_on) && kept.depends_on.includes(id));
    const isLeaving = edit.op === 'remove' || edit.op === 'rename' || (edit.op === 'set' && 'id' in edit.fields);
    const inTheWay = changes.filter(isLeaving ? isNamed : (change) => isRemoval(change) && change.phase === id);
    if (inTheWay.length > 0) {
      const message = `A change that concerns phase "${id}" waits for a person: ${shortList(describeHeld(inTheWay), 3, '; ')}.`;
      throw new Refusal('APPROVAL_REQUIRED', message, ACCEPT_HINT, { phase_id: id });
    }
    if (edit.op !== 'set') return edit;
    const isSet: ChangeTest = ({ phase, kept }) => phase === id && Object.keys(kept).some((key) => key in edit.fields);
    const settled = changes.filter(isSet);
    changes = changes.filter((change) => !isSet(change));
    return { ...edit, fields: Object.assign({}, ...settled.map(({ kept }) => kept), edit.fields) };
  });
  return [changes.length === held.changes.length ? state : withHeld(state, key, { ...held, changes }), whole];
}
