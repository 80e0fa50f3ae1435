import { changesToChecks, reviewableAmong } from '../attempt/check-changes.js';
import type { Transaction } from '../engine/transaction.js';
import { changesBetween } from '../git/commits.js';
import { gatesOf, protectedAmong } from '../plan/gates.js';
import { some } from '../plan/names.js';
import type { Plan } from '../plan/phase.js';
import type { DirectCandidate, MovedPhase } from './direct-change.js';

function describeMoved(phases: readonly MovedPhase[], why: string): string | undefined {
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
  { tip, tree, files, phases }: Pick<DirectCandidate, 'tip' | 'tree' | 'files' | 'phases'>,
): Promise<string | undefined> {
  const { project, rules } = tx;
  const guarded = protectedAmong(rules.protect, files);
  if (guarded.length > 0) return `changes the protected ${some(guarded)}`;
  const needsReview = ({ ids }: MovedPhase): boolean => {
    const versions = [before, tx.plan].flatMap((plan) => ids.flatMap((id) => plan.byId.get(id) ?? []));
    return versions.length > 0 ? versions.some((phase) => gatesOf(rules, phase).review) : gatesOf(rules).review;
  };
  const reviewed = phases.filter(({ wasReviewed }) => wasReviewed);
  const why =
    describeMoved(phases.filter(needsReview), 'which needs review') ??
    describeMoved(reviewed, 'which a person reviewed');
  if (why || !gatesOf(rules).protects_checks) return why;
  const changes = await changesBetween(project.checkout, tip, tree);
  const work = {
    from: async () => tip,
    to: tree,
    changes,
    verify: rules.verify,
    prove: rules.prove,
    movesPhases: true,
  };
  const ofChecks = reviewableAmong(await changesToChecks(project, work));
  return ofChecks.length > 0 ? `changes the checks (it would have ${some(ofChecks, 4, '; ')})` : undefined;
}
