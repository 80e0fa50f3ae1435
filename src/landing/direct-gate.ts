import type { Transaction } from '../engine/transaction.js';
import { gatesOf, protectedAmong } from '../plan/gates.js';
import { some } from '../plan/names.js';
import type { Plan } from '../plan/phase.js';
import type { DirectCandidate, MovedPhase } from './direct-change.js';

function moving(phases: readonly MovedPhase[], why: string): string | undefined {
  const [first] = phases;
  if (!first) return undefined;
  const ids = phases.filter(({ undone }) => undone === first.undone).map(({ phase }) => `"${phase}"`);
  return `${first.undone ? 'undoes' : 'brings back'} ${some([...new Set(ids)])}, ${why}`;
}

/**
 * Why only a person may make a direct change, if that is so: what would need a review as a phase's work needs a person
 * here. The plan counts as it was `before` and as `tx` leaves it, so a change cannot take away its own gate.
 */
export async function reasonForPerson(
  tx: Transaction,
  before: Plan,
  { files, phases }: Pick<DirectCandidate, 'tip' | 'tree' | 'files' | 'phases'>,
): Promise<string | undefined> {
  const { rules } = tx;
  const guarded = protectedAmong(rules.protect, files);
  if (guarded.length > 0) return `changes the protected ${some(guarded)}`;
  const needsReview = ({ ids }: MovedPhase): boolean => {
    const versions = [before, tx.plan].flatMap((plan) => ids.flatMap((id) => plan.byId.get(id) ?? []));
    return versions.length > 0 ? versions.some((phase) => gatesOf(rules, phase).review) : gatesOf(rules).review;
  };
  const reviewed = phases.filter(({ wasReviewed }) => wasReviewed);
  return moving(phases.filter(needsReview), 'which needs review') ?? moving(reviewed, 'which a person reviewed');
}
