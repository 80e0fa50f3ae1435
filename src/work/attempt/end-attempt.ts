// Ends an attempt that will not land: saves its work to a ref, says how to get that back, and clears its workspace.
import { now, type Project } from '../../core/project.js';
import { type Attempt, withoutAttempt } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import type { View } from '../../core/view.js';
import { settleRecord } from '../../files/audit-log/seal-record.js';
import { attemptTrailers, quoteForCommit } from '../../files/audit-log/trailers.js';
import type { Message } from '../../files/commit-message.js';
import { type AttemptRecord, addUsage, latestUsage, type Usage } from '../../model/audit/record.js';
import { gateLoosenings, isLocked, landingRequirements } from '../../model/gates.js';
import { counted, digest, shortList } from '../../model/names.js';
import type { Phase, Status } from '../../model/phase.js';
import { advice, askPersonTo, toolNamed } from '../../model/refusal.js';
import { readCommits } from '../../platform/git/log.js';
import { readStatus } from '../../platform/git/status.js';
import type { Step } from '../../platform/git/steps/run-step.js';
import { freeAttemptRef, noteFinish } from '../ledger/ledger.js';
import { commitWithControlFiles } from '../records/control-commit.js';
import { movingBase } from '../workspace/root.js';
import { saveWork } from '../workspace/save-work.js';
import { workspaceFor } from '../workspace/select.js';
import { type SavedWork, trashOf } from '../workspace/workspace.js';
import { briefDigest, givenNow } from './briefing.js';
import { outOfScope } from './commit/commit-work.js';
import { isGuarded } from './commit/unsafe-files.js';
import { briefOf } from './describe-phase.js';
import { notify } from './notify.js';
import { sameCode } from './review/gate.js';

export type SavedCommit = { commit: string; subject: string; author: string; by_commit_phase: boolean };

/** What left the workspace with an attempt. */
type SavedListing = { commits: SavedCommit[]; files: string[]; get_back?: string };

type Commits = Pick<SavedWork, 'baseTip' | 'tip' | 'head'>;

/** An attempt's own commits, newest first. Merges only bring in what is listed anyway, or what the base has. */
export async function attemptCommits(project: Project, attempt: Attempt, saved: Commits): Promise<SavedCommit[]> {
  const tips = [saved.tip, saved.head].flatMap((tip) => (tip && tip !== saved.baseTip ? tip : []));
  if (tips.length === 0) return [];
  const walk = { revisions: [...tips, `^${saved.baseTip}`], topoOrder: true };
  const commits = await readCommits(project.checkout, walk, 'Phaseline-Work');
  // A stored attempt's commits may lack the trailer. Those that the file guards have seen are ours too.
  const guarded = new Set<string>();
  return commits.flatMap(({ commit, parents, author, subject, trailer }) => {
    const wasGuarded = guarded.has(commit) || isGuarded(project, attempt, commit);
    if (wasGuarded) guarded.add(parents[0] ?? '');
    // A pull request's last commit holds no work, and whoever got it back would mark the phase completed.
    const isRecord = !trailer && subject.toLowerCase().endsWith(`record phase ${attempt.phase.id}`.toLowerCase());
    return parents.length > 1 || isRecord
      ? []
      : { commit, subject, author, by_commit_phase: wasGuarded || Boolean(trailer) };
  });
}

/** Lists what goes to `ref`, and warns of commits that a person may have made in the root, unaware of the phase. */
export async function describeSavedWork(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
  ref: string,
): Promise<SavedListing> {
  const { files } = saved;
  const commits = await attemptCommits(tx.project, attempt, saved);
  const others = commits.filter(({ by_commit_phase }) => !by_commit_phase);
  if (saved.root && others.length > 0) {
    const named = shortList(
      others.map(({ commit, subject, author }) => `${commit.slice(0, 12)} "${subject}" by ${author}`),
    );
    tx.warnings.push(
      advice`Commits that ${toolNamed('commit_phase')} did not make left the root with the phase: ${named}. They are in ${ref}. To get one back, run: git cherry-pick <commit>`,
    );
  }
  const ways = commits.length > 0 ? ['a commit: git cherry-pick <commit>'] : [];
  if (files.length > 0) ways.push(`a file: git restore --source ${ref} -- <file>`);
  return { commits, files, ...(ways.length > 0 && { get_back: `To get back ${ways.join('; ')}` }) };
}

export type Failed = Partial<SavedListing> & {
  phase_id: string;
  /** `failed`, unless another clone had taken the phase over. */
  status: Status;
  attempts: number;
  locked: boolean;
  saved_ref: string;
  next: string;
  already?: true;
  trash?: string;
};

export function nextAfterFailure({ call, rules }: Transaction, phase: Phase): string {
  if (isLocked(phase, rules)) return call.word(advice`The phase is locked. ${askPersonTo('unlock', phase.id)}`);
  const left = rules.max_attempts - phase.attempts;
  return call.word(
    advice`${toolNamed('start_phase')} retries it, with this error at hand (${counted(left, 'attempt')} left).`,
  );
}

/** Whether the attempt's last checks failed on the base too, and the base's code is still that. */
export async function isBaseToBlame(project: Project, { check, base }: Attempt): Promise<boolean> {
  const [judged, tip] = [check?.failure?.base, await project.checkout.tipOf(base)];
  return judged?.fails === true && tip !== undefined && sameCode(project, judged.commit, tip).catch(() => false);
}

/** Saves a running attempt to a ref, clears its workspace, and commits the failure to the base. */
export async function failAttempt(tx: Transaction, running: Attempt, error: string, usage?: Usage): Promise<Failed> {
  const { project } = tx;
  const { id } = running.phase;
  const { number, ref: saved_ref } = await freeAttemptRef(project, tx, id, running.number);
  const attempt = { ...running, number };
  const saved = await saveWork(tx, attempt, `Uncommitted work of phase ${id}, attempt ${attempt.number}`);
  const { baseTip, snapshot, files } = saved;

  const before = tx.phase(id);
  const weakened = gateLoosenings(attempt.gates, landingRequirements(tx.rules, before)).length > 0;
  tx.state = withoutAttempt(tx.state, id);
  if (weakened) tx.state = { ...tx.state, owed: [...tx.state.owed, { phase: id, gates: attempt.gates }] };
  const isExcused = await isBaseToBlame(project, attempt);
  if (isExcused) tx.warn('The base fails its checks too, so no attempt was spent.');
  const phase = tx.setStatus(before, 'failed', isExcused ? {} : { attempts: before.attempts + 1 });
  const outside = outOfScope(phase, tx.rules, files);
  const entry = auditRecordFor(tx, phase, attempt, {
    outcome: 'failed',
    error,
    problems: attempt.reported?.problems,
    usage: latestUsage(attempt.reported?.usage, usage),
    commit: snapshot,
    files,
    saved_ref,
    trash: saved.root?.nested.length ? trashOf(attempt) : undefined,
    marks: isExcused ? ['the base fails its checks too, so no attempt was spent'] : undefined,
    out_of_scope: outside.length > 0 ? outside : undefined,
  });
  tx.record([entry]);

  const status = saved.root?.status ?? (await readStatus(project.checkout)).entries;
  const record = { code: baseTip, parents: [baseTip], status, message: recordMessage(entry) } as const;
  const { commit, controls } = await commitWithControlFiles(tx, record);
  const reason = `fail ${attempt.branch}`;
  const move = await movingBase(project, { base: attempt.base, from: baseTip, to: commit, reason });
  const saving = { ref: saved_ref, to: snapshot };
  // Twice, because Git can die between two refs, and the work must be saved before anything is removed.
  tx.commitAt(move.do === 'setRefs' ? { ...move, updates: [...move.updates, saving] } : move);
  tx.follow({ do: 'setRefs', updates: [saving], reason: 'save' });
  await workspaceFor(tx.project, attempt).vacate(tx, { ...saved, baseTip: commit }, controls, false);
  tx.historyEntry = { base: commit };

  const locked = isLocked(phase, tx.rules);
  const next = nextAfterFailure(tx, phase);
  const listing = await describeSavedWork(tx, attempt, saved, saved_ref);
  const { attempts } = phase;
  const reply = { phase_id: id, status: 'failed', attempts, locked, saved_ref, ...listing, next } as const;
  noteFinish(tx, id, { attempt: attempt.number, reply, error: digest(error) });
  tx.afterwards.push(async () => {
    const details = { error: settleRecord(entry).error, saved_ref, attempts };
    await notify(project, tx.call, tx.rules, 'failed', attempt, details);
    if (locked) await notify(project, tx.call, tx.rules, 'locked', attempt, details);
  });
  return reply;
}

export async function refForSavedWork(
  tx: Transaction,
  attempt: Attempt,
  saved: SavedWork,
): Promise<{ ref: string; step: Step }> {
  const { ref } = await freeAttemptRef(tx.project, tx, attempt.phase.id, attempt.number);
  return { ref, step: { do: 'setRefs', updates: [{ ref, to: saved.snapshot }], reason: `abandon ${attempt.branch}` } };
}

/** Clears away an attempt that another clone took over. Its work is saved; the phase and its count are not ours. */
export async function abandon(tx: Transaction, attempt: Attempt): Promise<Failed> {
  const { id, status, attempts } = tx.phase(attempt.phase.id);
  const saved = await saveWork(tx, attempt, `Uncommitted work of phase ${id}`);
  const { ref, step } = await refForSavedWork(tx, attempt, saved);
  tx.commitAt(step);
  await workspaceFor(tx.project, attempt).vacate(tx, saved, [], false);
  tx.state = withoutAttempt(tx.state, id);
  const next = `${attempt.team?.lost} has the phase now, so this does not count as a failure. Take another phase.`;
  const listing = await describeSavedWork(tx, attempt, saved, ref);
  return { phase_id: id, status, attempts, locked: false, saved_ref: ref, ...listing, next };
}

function approvalsOf(phase: Phase, { review, agent_review }: Attempt, last?: string): AttemptRecord['approvals'] {
  const { approval_status, approved_via: via = 'hand', approval_note: note } = phase;
  const by = phase.approved_by ?? (via === 'agent' ? 'an agent' : 'a person');
  const reviews = [
    ...(agent_review ? [{ ...agent_review, via: 'agent' } as const] : []),
    ...(review?.status === 'approved' ? [review] : []),
  ].map(({ by, via, commit, note }) => {
    // A review must not seem to cover commits that came after it.
    const limited = `covers commit ${commit.slice(0, 12)} only${note ? `: ${note}` : ''}`;
    return { kind: 'review', by, via, note: commit === last ? note : limited } as const;
  });
  return approval_status === 'approved' ? [{ kind: 'approval', by, via, note }, ...reviews] : reviews;
}

/** The ending's `usage` is added to what `run` has counted. */
export function auditRecordFor(
  view: View,
  phase: Phase,
  attempt: Attempt,
  ending: Pick<AttemptRecord, 'outcome' | 'files'> & Partial<AttemptRecord>,
): AttemptRecord {
  const { briefs, covers } = attempt.given ?? givenNow(view, phase, []);
  // The brief that the plan has is committed with the record, so only other texts are kept.
  const current = briefDigest(briefOf(view, phase));
  const earlier = briefs.filter(({ digest }) => digest !== current).map(({ text }) => text || '(empty)');
  return {
    type: 'attempt',
    id: attempt.id,
    date: now(),
    phase: phase.id,
    name: phase.name,
    attempt: attempt.number,
    executor: attempt.executor,
    sandbox: attempt.sandbox,
    checks: attempt.check?.results ?? [],
    approvals: approvalsOf(phase, attempt, ending.commit),
    brief: briefs.some(({ text }) => text) ? briefs.at(-1)?.digest : undefined,
    earlier_briefs: earlier.length > 0 ? earlier : undefined,
    covers: ending.outcome === 'completed' && covers.length > 0 ? covers : undefined,
    ...ending,
    usage: ending.usage ? addUsage(attempt.usage, ending.usage) : attempt.usage,
  };
}

/** The message of the commit that puts an audit record on the base, and no code. */
export function recordMessage(entry: AttemptRecord): Message {
  const { phase, attempt, outcome, summary, saved_ref, merged_as } = entry;
  const isFailed = outcome === 'failed';
  const what = isFailed ? `failed attempt ${attempt} of ` : merged_as && 'the merge of ';
  const body = isFailed ? `Its work is saved in ${saved_ref}.` : quoteForCommit(summary ?? '');
  return { subject: `Record ${what ?? ''}phase ${phase}`, body, trailers: attemptTrailers(entry) };
}
