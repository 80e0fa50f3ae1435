import { commitsMentioning, fileAt } from '../../git/commits.js';
import type { AttemptEntry, AuditRecord } from '../../plan/audit-record.js';
import type { HandEdit } from '../../plan/hand-edits.js';
import { branchOf } from '../../plan/names.js';
import { isSession, type Phase, type Plan } from '../../plan/phase.js';
import { isItem } from '../../plan/readiness.js';
import type { Rules } from '../../plan/rules.js';
import { gitPathOf } from '../project/observe.js';
import type { Project } from '../project/project.js';
import { reachable, type SealingCommit } from './commits.js';

export type AuditFault = {
  kind: 'altered' | 'removed' | 'invented' | 'missing_merge' | 'unreadable';
  phase?: string;
  /** The record's id. */
  id?: string;
  message: string;
};

/** What Git and the control files say. */
export interface Evidence {
  tip: string;
  plan: Plan | undefined;
  rules: Rules;
  records: readonly AuditRecord[];
  /** Newest first. */
  commits: readonly SealingCommit[];
  /** Seen by a read, and not in the log yet. */
  handEdits: readonly HandEdit[];
  /** The commits at which a shallow clone's history is cut, and the ids of the records that they hold. */
  horizon: { commits: readonly string[]; ids: ReadonlySet<string> };
}

const CLOSING = /complet|clos|resolv|import/;
const HAND_COMPLETED = /status \w+ → completed/;

function isLanding({ commit, parents, outcome }: SealingCommit, { horizon }: Evidence): boolean {
  return outcome === 'completed' && (parents.length > 1 || horizon.commits.includes(commit));
}

/** Completed entries whose work is not in the history. Saved refs and failed attempts' commits are never asked for. */
async function entriesWithoutMerge(
  project: Project,
  evidence: Evidence,
  entries: readonly AttemptEntry[],
): Promise<AuditFault[]> {
  const landings = evidence.commits.filter((commit) => isLanding(commit, evidence));
  const landed = new Set(
    landings.flatMap(({ phase, seals }) => seals.filter((seal) => seal.phase === phase).map(({ id }) => id)),
  );
  const open = entries.filter(({ id, merged_as }) => merged_as || !(landed.has(id) || evidence.horizon.ids.has(id)));
  const workOf = ({ merged_as, commit }: AttemptEntry): string => merged_as ?? commit ?? '';
  const present = await reachable(project.checkout, evidence.tip, open.map(workOf));
  // A pull request may have been merged before the cut, and recorded after it.
  const isShallow = evidence.horizon.commits.length > 0;
  return open
    .filter((entry) => !present.has(workOf(entry)) && !(isShallow && entry.merged_as))
    .map(({ id, phase, attempt }) => ({
      kind: 'missing_merge',
      phase,
      id,
      message: `Phase "${phase}": entry ${id} says that attempt ${attempt} landed, but its merge is missing.`,
    }));
}

/** The phases whose every landing was taken off by a rewind, and not put back. */
function undonePhases({ commits }: Evidence, entries: readonly AttemptEntry[]): Set<string> {
  const merges = new Map(entries.map(({ id, merged_as }) => [id, merged_as]));
  const inForce = new Map<string, Set<string>>();
  for (const { commit, phase, outcome, seals, rewound = [] } of commits.toReversed()) {
    const own = seals.findLast((seal) => seal.phase === phase && merges.has(seal.id));
    const landing =
      phase !== undefined && outcome === 'completed'
        ? [{ phase, commit: (own && merges.get(own.id)) ?? commit, undone: false }]
        : [];
    for (const change of [...landing, ...rewound]) {
      const landings = inForce.get(change.phase) ?? new Set();
      inForce.set(change.phase, landings);
      if (change.undone) landings.delete(change.commit);
      else landings.add(change.commit);
    }
  }
  return new Set([...inForce].filter(([, landings]) => landings.size === 0).map(([phase]) => phase));
}

/** A test for "one of phaseline's commits holds the phase unfinished": the latest, or the first that holds it at all. */
function wasOpenTest(project: Project, commits: readonly SealingCommit[]): (id: string) => Promise<boolean> {
  const path = gitPathOf(project, 'plan');
  const plans = new Map<number, Map<string, boolean>>();
  const isOpenAt = async (index: number, id: string): Promise<boolean | undefined> => {
    const commit = commits[index]?.commit;
    if (commit && !plans.has(index)) {
      const plan = project.files.tryParse('plan', await fileAt(project.checkout, commit, path));
      plans.set(index, new Map(plan?.phases.map((phase) => [phase.id, phase.status !== 'completed'])));
    }
    return plans.get(index)?.get(id);
  };
  return async (id) => {
    for (let [newer, older] = [0, commits.length]; newer < older; ) {
      const index = newer === 0 ? 0 : (newer + older) >> 1;
      const isOpen = await isOpenAt(index, id);
      if (isOpen) return true;
      if (isOpen === undefined) older = index;
      else newer = index + 1;
    }
    return false;
  };
}

async function wasMergedByHand(project: Project, { tip, rules }: Evidence, id: string): Promise<boolean> {
  const branch = branchOf(id, rules.branch_prefix);
  const namesIt = (message: string): boolean =>
    message.split(/[\s']/).some((word) => `/${word}`.endsWith(`/${branch}`));
  return (await commitsMentioning(project.checkout, tip, branch)).some(
    ({ parents, message }) => parents.length > 1 && namesIt(message),
  );
}

/** Phases that are marked completed although nothing landed and nobody decided so. */
async function phasesWithoutMerge(
  project: Project,
  evidence: Evidence,
  entries: readonly AttemptEntry[],
): Promise<AuditFault[]> {
  const { plan, records, commits, handEdits } = evidence;
  const undone = undonePhases(evidence, entries);
  const decisions = records.filter((record) => record.type === 'decision');
  const landed = new Set(
    [...entries, ...commits].filter(({ outcome }) => outcome === 'completed').map(({ phase }) => phase),
  );
  const decided = new Set(
    decisions.filter(({ action, via }) => via !== 'hand' && CLOSING.test(action)).map(({ phase }) => phase),
  );
  const seenOpen = new Set([
    ...[...decisions, ...handEdits].filter(({ note = '' }) => HAND_COMPLETED.test(note)).map(({ phase }) => phase),
    ...records.filter(({ type }) => type === 'attempt').map(({ phase }) => phase),
  ]);
  const needsMerge = (phase: Phase): boolean =>
    phase.status === 'completed' && !isSession(phase) && !(plan && isItem(plan, phase)) && !decided.has(phase.id);
  const wasOpen = wasOpenTest(project, commits);
  const faults: AuditFault[] = [];
  for (const { id } of plan?.phases.filter(needsMerge) ?? []) {
    if (!undone.has(id) && (landed.has(id) || !(seenOpen.has(id) || (await wasOpen(id))))) continue;
    if (await wasMergedByHand(project, evidence, id)) continue;
    const why = undone.has(id)
      ? 'a rewind undid its merge'
      : 'its merge is missing, and no entry or decision closed it';
    faults.push({ kind: 'missing_merge', phase: id, message: `Phase "${id}" is marked completed, but ${why}.` });
  }
  return faults;
}

export async function missingMerges(project: Project, evidence: Evidence): Promise<AuditFault[]> {
  const entries = evidence.records
    .filter((record) => record.type === 'attempt')
    .filter(({ outcome }) => outcome === 'completed');
  const distinct = [...new Map(entries.map((entry) => [entry.id, entry])).values()];
  return [
    ...(await entriesWithoutMerge(project, evidence, distinct)),
    ...(await phasesWithoutMerge(project, evidence, distinct)),
  ];
}
