/** Publishes phases' branches for pull requests, opens those on the forge, and follows what becomes of them. */
import { isDeepStrictEqual } from 'node:util';
import { now, type Project } from '../../../core/project.js';
import { shorten } from '../../../core/reply-size.js';
import { phaseFile } from '../../../core/store/local-store.js';
import { withoutAttempt } from '../../../core/store/state.js';
import { transact } from '../../../core/transaction.js';
import type { View } from '../../../core/view.js';
import { recordLines } from '../../../files/audit-log/record-text.js';
import { settleRecord } from '../../../files/audit-log/seal-record.js';
import { digest, shellWord } from '../../../model/names.js';
import { isFinished } from '../../../model/phase.js';
import { AGAIN, advice, calling, Refusal, refusalOf } from '../../../model/refusal.js';
import { isAncestor } from '../../../platform/git/commits.js';
import { maskSecrets, stripEscapes } from '../../../platform/secrets/mask.js';
import type { Claim, ClaimFields, CommittedClaim } from '../../../work/attempt/claims.js';
import {
  answeredIn,
  lastStatusOf,
  pullRequestOf,
  pullRequestStatuses,
  pullRequestSummary,
  type Remark,
  unanswered,
} from '../../../work/attempt/pull-request-feedback.js';
import { sameCode } from '../../../work/attempt/review/gate.js';
import { codeDigest } from '../../../work/checks/clean-checks.js';
import type { LandingCommit, PullRequestToOpen, Waiting } from '../../../work/landing/publish.js';
import { saveWork } from '../../../work/workspace/save-work.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { claimFor, finalRecordOf, hasBranchMoved, pushWithBranch } from '../claims/publish.js';
import type { FailedCheck, Forge, NewPullRequest, PullRequest, ReviewComment } from '../forges/forge.js';
import type { Remote } from '../remote/connection.js';
import { commitRecordFile, resetLocalBase } from './local-commits.js';

export function waitingReply(remote: Remote, { phase, branch, head, changed }: ClaimFields): Waiting {
  const step =
    changed.length > 0 || remote.rules.forge
      ? `Open a pull request into ${remote.base}; once it is merged, the phase is completed, and phaseline sync brings that here.`
      : 'It has no changes, so it needs no pull request: phaseline sync completes the phase.';
  const next = `The verified branch ${branch} is on "${remote.name}". ${step}`;
  return { phase_id: phase, status: 'waiting', branch, commit: head, next };
}

/** Pushes verified work for a pull request, and frees its workspace. Overtaken when the claim or the base has changed. */
export async function publishBranch(remote: Remote, { work, entry }: LandingCommit): Promise<Waiting | 'overtaken'> {
  const { project } = remote;
  const { attempt } = work;
  // Commits of the control files would make this pull request conflict with the next.
  if (await resetLocalBase(remote)) return 'overtaken';
  // The forge decides how the branch is merged.
  const published = settleRecord({ ...entry, saved_ref: undefined });
  // Without changes there is nothing to merge, unless the forge is to open a pull request for the record alone.
  const hasPullRequest = work.files.length > 0 || remote.rules.forge !== undefined;
  const claim = {
    ...(await claimFor(remote, await remote.view(), attempt)),
    stage: 'published',
    head: hasPullRequest ? await commitRecordFile(remote, work, published) : work.commit,
    entry: published,
  } as const;
  const result = await pushWithBranch(remote, claim);
  if (result.outcome !== 'pushed') {
    if (result.outcome === 'raced' && !hasBranchMoved(result)) return 'overtaken';
    const message = `The remote did not take the branch ${claim.branch}: ${result.output}`;
    const hint = advice`If someone else pushed to ${claim.branch} there, merge or rename their branch; then ${AGAIN}.`;
    throw new Refusal(result.outcome === 'raced' ? 'BRANCH_EXISTS' : 'GIT_FAILED', message, hint);
  }
  return transact(project, remote.call, async (tx) => {
    const shelf = await saveWork(tx, attempt, `Uncommitted work of phase ${claim.phase}`);
    if (shelf.snapshot !== claim.head && !(await sameCode(project, shelf.snapshot, claim.head ?? ''))) {
      const hint = advice`${calling('complete_phase')} again to verify and publish those changes too.`;
      throw new Refusal('DIRTY_TREE', 'The workspace changed while its branch was pushed.', hint);
    }
    // No commit point is named: the remote has the work already.
    await workspaceFor(tx.project, attempt).vacate(tx, shelf, [], false);
    tx.state = withoutAttempt(tx.state, claim.phase);
    return waitingReply(remote, remote.claimOn(claim.phase) ?? claim);
  });
}

/** Under the forges' limits of 255 and 65,536 characters. */
const LONGEST_TITLE = 200;
const LONGEST_BODY = 60_000;

const bodyDigest = (body: string): string => digest(body.replaceAll('\r', '').trim());

/** The body is the audit record, whose code spans keep an agent's words from mentioning people or closing issues. */
function requestFor({ base }: Remote, { phase, branch, entry }: Claim): NewPullRequest {
  const title = stripEscapes(entry?.name ?? '')
    .replace(/\s+/g, ' ')
    .trim();
  const lines = entry ? recordLines(entry).slice(0, -2) : [];
  let room = LONGEST_BODY;
  const fitting = lines.filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  return { branch, base, title: shorten(title || phase, LONGEST_TITLE), body: fitting.join('\n') };
}

/** For a project without `forge`. The body goes by file, so that the command stays whole when a reply is cut to size. */
function commandToOpen(remote: Remote, claim: Claim): PullRequestToOpen {
  const { branch, base, title, body } = requestFor(remote, claim);
  const file = remote.project.store.text(phaseFile('pull-requests', claim.phase, '.md'));
  file.write(`${body}\n`);
  const flags = Object.entries({ base, head: branch, title, 'body-file': file.path });
  const command = `gh pr create ${flags.map(([flag, value]) => `--${flag} ${shellWord(value)}`).join(' ')}`;
  return { title, body, command };
}

/** Whether the claim's work came after the pull request was merged, or was handed in again by someone who saw it closed. */
async function needsNewOne({ project, fetched: { tip } }: Remote, pull: PullRequest, claim: Claim): Promise<boolean> {
  if (pull.state === 'closed') return answeredIn(claim).includes(closedRemark(pull).id);
  const { mergeCommit: merge } = pull;
  // Until the merge has been fetched, it may yet turn out to hold the work.
  return claim.pull_request?.head !== claim.head && !!tip && !!merge && isAncestor(project.checkout, merge, tip);
}

type Inquiry = { remote: Remote; forge: Forge; mayOpen: boolean };

/** The forge is always asked before one is opened, so that a call that died after opening it does no harm. */
async function findOrOpen({ remote, forge, mayOpen }: Inquiry, claim: Claim): Promise<PullRequest | undefined> {
  const ofBranch = async (state: 'open' | 'closed'): Promise<PullRequest[]> =>
    (await forge.list(claim.branch, state)).filter(
      ({ isFromFork, branch, base }) => !isFromFork && branch === claim.branch && base === remote.base,
    );
  const known = claim.pull_request && (await forge.read(claim.pull_request.number));
  if (known?.state === 'open') return known;
  const [open] = await ofBranch('open');
  if (open) return open;
  if (known && !(mayOpen && (await needsNewOne(remote, known, claim)))) return known;
  // A branch's name may have served earlier attempts, so only a pull request of this very commit counts.
  const closed = claim.pull_request ? undefined : (await ofBranch('closed')).find(({ head }) => head === claim.head);
  if (closed || !mayOpen) return closed;
  return forge.open(requestFor(remote, claim)).catch(async (error: unknown) => {
    // A forge refuses a second open pull request for a branch, which settles a race between two clones.
    const [rival] = hasStatus(error, 409, 422) ? await ofBranch('open') : [];
    if (!rival) throw error;
    return rival;
  });
}

function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof Refusal && statuses.includes(Number(error.details.status));
}

/** Brings the body up to date unless someone has edited it, and notes the pull request in the claim. */
async function linkToClaim({ remote, forge }: Inquiry, claim: CommittedClaim, pull: PullRequest): Promise<void> {
  const { number, url } = pull;
  const before = claim.pull_request;
  const isKnown = before?.number === number;
  if (isKnown && pull.state !== 'open') return;
  const { body } = requestFor(remote, claim);
  if (isKnown && before.body === bodyDigest(pull.body) && before.body !== bodyDigest(body))
    await forge.updateBody(number, body);
  // One that was reopened may be closed again, which is then new feedback.
  const withoutClosing = (ids: readonly string[] = []): string[] => ids.filter((id) => id !== closedRemark(pull).id);
  const linked = {
    number,
    url,
    head: claim.head,
    body: bodyDigest(body),
    answered: withoutClosing(before?.answered),
    in_hand: withoutClosing(before?.in_hand),
    repairs: isKnown ? before.repairs : 0,
  };
  if (!isDeepStrictEqual(linked, before))
    await remote.swapClaim(claim.phase, await remote.commitFor({ ...claim, pull_request: linked }));
}

async function follow(inquiry: Inquiry, claim: CommittedClaim): Promise<void> {
  const { remote } = inquiry;
  const pull = await findOrOpen(inquiry, claim);
  if (!pull) return;
  if (claim.stage === 'published') await linkToClaim(inquiry, claim, pull);
  const remarks = await readFeedback(remote.project, inquiry.forge, claim, pull);
  const file = pullRequestStatuses(remote.project);
  const others = file.read()?.pull_requests.filter(({ phase }) => phase !== claim.phase && remote.claimOn(phase)) ?? [];
  const status = { phase: claim.phase, number: pull.number, state: pull.state, seen: now(), remarks };
  file.write({ pull_requests: [...others, status] });
}

/**
 * Asks the forge about the claims' pull requests, and with `mayOpen` opens those that are missing. The work is safe
 * on the remote whatever the forge says, so a failure is a warning, and is returned. The caller holds the remote's lock.
 */
export async function followPullRequests(
  remote: Remote,
  claims: readonly CommittedClaim[],
  mayOpen = true,
): Promise<Refusal | undefined> {
  const { project, call, name } = remote;
  const kind = remote.rules.forge;
  if (!kind) return undefined;
  let connected: Promise<Forge> | undefined;
  let failure: Refusal | undefined;
  for (const claim of claims) {
    connected ??= import('../forges/connect.js').then(({ connect }) => connect(project, name, kind));
    const refusal = await refusalOf(connected.then((forge) => follow({ remote, forge, mayOpen }, claim)));
    if (!refusal) continue;
    failure = refusal;
    const { message, hint } = refusal.worded(call.caller.wording);
    call.warn(`${message} The work of "${claim.phase}" is safe on "${name}", and phaseline sync asks again. ${hint}`);
    // Any other failure would repeat itself for the other pull requests.
    if (!hasStatus(refusal, 404, 409, 422)) break;
  }
  return failure;
}

/** The same for all phases that wait for a pull request. One that was merged during its repair is finished, and waits too. */
export function followAllPullRequests(remote: Remote, view: View): Promise<Refusal | undefined> {
  const isWaiting = (claim: CommittedClaim): boolean => {
    const phase = view.plan.byId.get(claim.phase);
    if (claim.stage !== 'published' || !phase || finalRecordOf(remote, view, claim)) return false;
    return !isFinished(phase) || (phase.status === 'completed' && claim.pull_request !== undefined);
  };
  return remote.withLock(() => followPullRequests(remote, remote.fetched.claims.filter(isWaiting)));
}

/** The `pull_request` of a claim that resumes the work of `before`. It takes the open feedback, so no other clone repairs it. */
export function withFeedbackInHand({ project, call }: Remote, before: Claim): Claim['pull_request'] {
  const { pull_request, stage } = before;
  const { isRun = false } = call.caller;
  return (
    pull_request && {
      ...pull_request,
      answered: answeredIn(before),
      in_hand: unanswered(project, before).map(({ id }) => id),
      repairs: pull_request.repairs + Number(isRun && stage === 'published'),
    }
  );
}

/** Opens the pull request of a branch that has been pushed, or says how to. Adds that to the reply. */
export function openPullRequest(remote: Remote, waiting: Waiting): Promise<Waiting> {
  return remote.withLock(async () => {
    const claim = remote.claimOn(waiting.phase_id);
    if (claim?.stage !== 'published') return waiting;
    if (!remote.rules.forge)
      return claim.changed.length > 0 ? { ...waiting, pull_request: commandToOpen(remote, claim) } : waiting;
    remote.call.progress('Asking the forge');
    const failure = await followPullRequests(remote, [claim]);
    const pull = pullRequestOf(remote.project, claim.phase);
    const where = pull
      ? `The phase is completed once its pull request is merged: ${pullRequestSummary(pull)}`
      : 'Its pull request is not open yet; phaseline sync opens it.';
    return {
      ...waiting,
      pull_request: pull && { number: pull.number, url: pull.url },
      forge_error: failure?.worded(remote.call.caller.wording),
      next: `The verified branch ${claim.branch} is on "${remote.name}". ${where}`,
    };
  });
}

const LONGEST_TEXT = 8000;

function cleaned(text: string | null | undefined, length: number): string {
  const lines = stripEscapes(text ?? '').replace(/[\u2028\u2029]/g, '\n');
  return shorten(maskSecrets(lines).trim(), length);
}

function checkRemark({ name, text, url }: FailedCheck, code: string): Remark {
  return {
    id: digest([code, digest(name)]),
    kind: 'failed check',
    from: cleaned(name, 200),
    url: url && url.length < 400 && /^https?:\/\/[!-~]+$/.test(url) ? maskSecrets(url) : undefined,
    text: cleaned(text, LONGEST_TEXT),
  };
}

function commentRemark({ id, text, author, requestsChanges, path, line, isOutsider }: ReviewComment): Remark {
  return {
    id: digest([id, text]),
    kind: requestsChanges ? 'changes requested' : 'comment',
    from: cleaned(author, 100) || undefined,
    at: path ? cleaned(line ? `${path}:${line}` : path, 400) : undefined,
    text: cleaned(text, LONGEST_TEXT),
    outsider: isOutsider || undefined,
  };
}

const closedRemark = ({ number }: PullRequest): Remark => ({ id: `closed ${number}`, kind: 'closed', text: '' });

/** A pull request's failed checks and comments, in a form that is safe to store and to show. */
async function readFeedback(project: Project, forge: Forge, claim: Claim, pull: PullRequest): Promise<Remark[]> {
  if (pull.state === 'merged') return [];
  // A forge takes a moment to notice a push, and the checks of the commit before it are out of date.
  const head = claim.pushed && (await isAncestor(project.checkout, pull.head, claim.pushed)) ? claim.pushed : pull.head;
  const checks = await forge.failedChecks({ ...pull, head }, lastStatusOf(project, claim)?.remarks ?? []);
  const comments = await forge.comments(pull);
  // Each completion makes a new commit, if only for its record. A check that fails on the same code is the same feedback.
  const code = head === claim.head && checks.length > 0 ? await codeDigest(project, head) : head;
  return [
    ...(pull.state === 'closed' ? [closedRemark(pull)] : []),
    ...checks.map((check) => checkRemark(check, code)),
    ...comments.map(commentRemark),
  ];
}
