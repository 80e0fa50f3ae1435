import { attemptOf } from '../../core/store/state.js';
import type { Transaction } from '../../core/transaction.js';
import { settleRecord } from '../../files/audit-log/seal-record.js';
import { advice, toolNamed, type Words } from '../../model/advice.js';
import { renameIn, renameLine } from '../../model/audit/lineage.js';
import { carryApprovals } from '../../model/dependencies.js';
import { branchOf, clashes } from '../../model/names.js';
import type { Phase } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { faultOfId, quoted } from '../../model/wording.js';
import { branchRef } from '../../platform/git/checkout.js';
import { listBranches } from '../../platform/git/refs.js';
import { lastFinish, noteFinish } from '../ledger/past-attempts.js';
import { claimsElsewhere, fetchedClaims, holderOf } from './claims-elsewhere.js';
import { unmergedBranch } from './status-change.js';

/** The ids under which the team's remote holds work, this clone's too. */
export function claimedIds({ project, rules }: Transaction): Set<string> {
  return new Set(fetchedClaims(project, rules).map(({ phase }) => phase));
}

/** Refuses while the phase is running or claimed, since its agent and its claim know it by its id. */
export function requireNotRunning(tx: Transaction, { id }: Phase, verb: string): void {
  const refusal = (why: string, hint: Words): Refusal =>
    new Refusal('ALREADY_RUNNING', `Phase "${id}" cannot be ${verb}: ${why}.`, hint, { phase_id: id });
  const claim = claimsElsewhere(tx.project, tx).find(({ phase }) => phase === id);
  if (claim) throw refusal(`${holderOf(claim)} has it`, 'Wait until it has landed or failed.');
  const ending = advice`End it with ${toolNamed('complete_phase')} or ${toolNamed('fail_phase')}`;
  if (claimedIds(tx).has(id)) throw refusal('it is claimed on the remote', advice`${ending}, or run: phaseline sync`);
  if (attemptOf(tx.state, id)?.stage === 'running')
    throw refusal('it is running', advice`${ending}, or park it with ${toolNamed('update_phase')} (status: pending).`);
}

function requireFreeId(tx: Transaction, from: string, to: string): void {
  const fault = tx.plan.byId.has(to) ? `There is a phase ${quoted(to)} already.` : faultOfId(to);
  if (fault) throw new Refusal('INVALID_ARGUMENT', fault, 'Choose another id.');
  if (attemptOf(tx.state, to) || claimedIds(tx).has(to)) {
    const message = `A phase ${quoted(to)} that has left the plan still has work on a branch.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Choose another id.');
  }
  const line = settleRecord({ type: 'decision', id: '', date: '2000-01-01', via: 'hand', ...renameLine(from, to) });
  if (renameIn(line)?.from === from) return;
  const message = `The log would mask ${quoted(from)} as a secret, so its records could not follow.`;
  throw new Refusal('INVALID_ARGUMENT', message, 'Keep the id, and change the name.');
}

/** A parked phase's branch takes the new name, by which it is found should the local state be lost. */
async function renameBranch(tx: Transaction, phase: Phase, to: string): Promise<string | undefined> {
  const { checkout } = tx.project;
  const old = await unmergedBranch(tx.project, tx, phase);
  const tip = old && (await checkout.tipOf(old));
  if (!old || !tip) return old;
  const branch = branchOf(to, tx.rules.branch_prefix);
  const inTheWay = (await listBranches(checkout)).find((other) => clashes(other, branch));
  if (inTheWay) {
    const message = `The work on ${old} cannot move to ${branch}: the branch ${inTheWay} is in the way.`;
    throw new Refusal('BRANCH_EXISTS', message, 'Choose another id.');
  }
  tx.follow(
    { do: 'setRefs', updates: [{ ref: branchRef(branch), to: tip }], reason: `rename ${old}` },
    { do: 'deleteBranch', branch: old, tip },
  );
  return branch;
}

/** Gives a phase another id. Its links, heading, approval, parked work and records follow. */
export async function renamePhase(tx: Transaction, phase: Phase, to: string, reason?: string): Promise<void> {
  const { id: from } = phase;
  requireNotRunning(tx, phase, 'renamed');
  requireFreeId(tx, from, to);
  const branch = await renameBranch(tx, phase, to);
  const before = tx.plan;
  tx.edit([{ op: 'rename', id: from, to }]);
  const affected = before.phases.find(({ id }) => {
    const brief = before.brief(id);
    return brief !== undefined && brief !== tx.plan.brief(id === from ? to : id);
  });
  if (affected) {
    const message = `With the id ${quoted(to)}, the headings of PLAN.md would give "${affected.id}" another brief.`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Choose another id, or change the headings first.');
  }
  tx.edit(carryApprovals(before, tx.plan));
  const parked = attemptOf(tx.state, from);
  const moved = parked && { ...parked, phase: { ...parked.phase, id: to }, branch: branch ?? parked.branch };
  const attempts = tx.state.attempts.map((each) => (moved && each === parked ? moved : each));
  const owed = tx.state.owed.map((each) => (each.phase === from ? { ...each, phase: to } : each));
  tx.state = { ...tx.state, attempts, owed };
  const finish = lastFinish(tx.project, from);
  if (finish) noteFinish(tx, to, { ...finish, reply: { ...finish.reply, phase_id: to } });
  tx.decide(renameLine(from, to, reason));
}
