import { isDeepStrictEqual } from 'node:util';
import { answeredIn, heardOf, unanswered } from '../attempt/feedback.js';
import { now } from '../engine/project.js';
import type { View } from '../engine/view.js';
import { isAncestor } from '../git/commits.js';
import { codeOf } from '../landing/checks/memory.js';
import { digest } from '../plan/names.js';
import { isFinished } from '../plan/phase.js';
import { type Refusal, refusalOf } from '../plan/refusal.js';
import type { Claim, KnownClaim } from '../store/claims.js';
import { type Heard, heardIn, type Remark } from '../store/pull-requests.js';
import type { Forge } from './forge/forge.js';
import type { Pull } from './forge/replies.js';
import { proposalFor } from './proposal.js';
import type { Remote } from './remote.js';
import { endingOf } from './settle.js';

type Noted = Claim['pull_request'];

const closingOf = ({ number }: Pull): Remark => ({ id: `closed ${number}`, kind: 'closed', text: '' });
const bodyDigest = (body?: string | null): string => digest((body ?? '').replaceAll('\r', '').trim());

function stateOf({ state, merged_at }: Pull): Heard['state'] {
  if (merged_at) return 'merged';
  return state === 'open' ? 'open' : 'closed';
}

/** Whether the claim's work came too late for the pull request, or was handed in again by someone who knew it closed. */
async function isOutlived({ project, fetched: { tip } }: Remote, pull: Pull, claim: Claim): Promise<boolean> {
  if (stateOf(pull) === 'closed') return answeredIn(claim).includes(closingOf(pull).id);
  const { merge_commit_sha: merge } = pull;
  // Until the merge has been fetched, it may yet turn out to hold the work.
  return claim.pull_request?.head !== claim.head && !!tip && !!merge && isAncestor(project.checkout, merge, tip);
}

/** The forge is always asked before one is opened, so that a call that died after opening it does no harm. */
async function pullFor(remote: Remote, forge: Forge, claim: Claim, opening: boolean): Promise<Pull | undefined> {
  const proposal = proposalFor(remote, claim);
  const known = claim.pull_request && (await forge.get(claim.pull_request.number));
  if (known && stateOf(known) === 'open') return known;
  const open = await forge.findOpen(proposal);
  if (open) return open;
  if (known && !(opening && (await isOutlived(remote, known, claim)))) return known;
  const closed = claim.pull_request ? undefined : await forge.findClosed(proposal, claim.head);
  return closed ?? (opening ? forge.open(proposal) : undefined);
}

/** Brings the report in the body up to date unless someone has edited it, and notes the pull request in the claim. */
async function adopt(remote: Remote, forge: Forge, claim: KnownClaim, pull: Pull): Promise<void> {
  const { number, html_url: url } = pull;
  const before = claim.pull_request;
  const isKnown = before?.number === number;
  if (isKnown && stateOf(pull) !== 'open') return;
  const { body } = proposalFor(remote, claim);
  if (isKnown && before.body === bodyDigest(pull.body) && before.body !== bodyDigest(body))
    await forge.describe(number, body);
  // One that was reopened may be closed again, which is then news.
  const standing = (ids: readonly string[] = []): string[] => ids.filter((id) => id !== closingOf(pull).id);
  const noted = {
    number,
    url,
    head: claim.head,
    body: bodyDigest(body),
    answered: standing(before?.answered),
    in_hand: standing(before?.in_hand),
    repairs: isKnown ? before.repairs : 0,
  };
  if (!isDeepStrictEqual(noted, before)) await remote.amend(claim, { pull_request: noted });
}

function keep({ project, fetched }: Remote, heard: Heard): void {
  const file = heardIn(project.layout.stateDir);
  const isLive = ({ phase }: Heard): boolean =>
    phase !== heard.phase && fetched.claims.some((claim) => claim.phase === phase);
  file.write({ pull_requests: [...(file.read()?.pull_requests.filter(isLive) ?? []), heard] });
}

/** A forge takes a moment to notice a push, and the checks of the commit before it are no news. */
async function withLatestHead({ project }: Remote, pull: Pull, { pushed }: Claim): Promise<Pull> {
  const { sha } = pull.head;
  const lags = pushed && (await isAncestor(project.checkout, sha, pushed));
  return lags ? { ...pull, head: { ...pull.head, sha: pushed } } : pull;
}

/** Each completion makes a new commit, if only for its record. A check that fails on the same code is the same feedback. */
async function remarksOn(remote: Remote, forge: Forge, claim: Claim, found: Pull): Promise<Remark[]> {
  const pull = await withLatestHead(remote, found, claim);
  const { sha } = pull.head;
  const remarks = await forge.remarksOn(pull, heardOf(remote.project, claim)?.remarks ?? []);
  const isCheck = ({ kind }: Remark): boolean => kind === 'failed check';
  const code = sha === claim.head && remarks.some(isCheck) ? await codeOf(remote.project, sha) : sha;
  return remarks.map((remark) => (isCheck(remark) ? { ...remark, id: digest([code, remark.id]) } : remark));
}

async function follow(remote: Remote, forge: Forge, claim: KnownClaim, opening: boolean): Promise<void> {
  const pull = await pullFor(remote, forge, claim, opening);
  if (!pull) return;
  if (claim.stage === 'published') await adopt(remote, forge, claim, pull);
  const state = stateOf(pull);
  const said = state === 'merged' ? [] : await remarksOn(remote, forge, claim, pull);
  const remarks = state === 'closed' ? [closingOf(pull), ...said] : said;
  keep(remote, { phase: claim.phase, number: pull.number, state, seen: now(), remarks });
}

/**
 * Hears what has become of the claims' pull requests, and with `opening` opens those that are missing. The work is safe
 * on the remote whatever the forge says, so a failure is a warning, and is returned. The caller holds the remote's lock.
 */
export async function followPullRequests(
  remote: Remote,
  claims: readonly KnownClaim[],
  opening = true,
): Promise<Refusal | undefined> {
  const { project, call, name, forge: kind } = remote;
  if (!kind) return undefined;
  let forge: Forge | undefined;
  const followOne = async (claim: KnownClaim): Promise<void> => {
    forge ??= await (await import('./forge/connect.js')).connect(project, name, kind);
    await follow(remote, forge, claim, opening);
  };
  let failure: Refusal | undefined;
  for (const claim of claims) {
    const refusal = await refusalOf(followOne(claim));
    if (!refusal) continue;
    failure = refusal;
    const { message, hint } = refusal.worded(call.caller.wording);
    call.warn(`${message} The work of "${claim.phase}" is safe on "${name}", and phaseline sync asks again. ${hint}`);
    // Anything else would meet the other pull requests too.
    if (![404, 409, 422].includes(Number(refusal.details.status))) break;
  }
  return failure;
}

/** The claims that wait for a pull request. A phase that was merged during its repair is finished, and waits all the same. */
export function waitingClaims(remote: Remote, view: View): KnownClaim[] {
  return remote.fetched.claims.filter((claim) => {
    const phase = view.plan.byId.get(claim.phase);
    if (claim.stage !== 'published' || !phase || endingOf(remote, view, claim)) return false;
    return !isFinished(phase) || (phase.status === 'completed' && claim.pull_request !== undefined);
  });
}

/** What a claim that takes up the work of `before` says of its pull request. Noting it there makes the feedback ours alone. */
export function takenUp({ project, call }: Remote, before: Claim): Noted {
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
