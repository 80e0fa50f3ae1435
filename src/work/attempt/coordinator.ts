import type { Attempt } from '../../core/store/state.js';
import type { View } from '../../core/view.js';

export type StartRequest = { phase_id?: string; executor: string; resume: boolean };

/** Given with a claim: earlier work to go on from, and whose it was. */
export type TakenOverWork = { head?: string; from?: string };

/** How one call keeps in step with the other clones that work the plan. */
export interface Coordinator {
  /** Fetches and merges what they have landed and claimed. */
  refresh(): Promise<void>;
  /** Makes a phase this clone's, then has `open` start it. If that is refused, the phase is given back. */
  claim<T>(request: StartRequest, open: (id?: string, handover?: TakenOverWork) => Promise<T>): Promise<T>;
  /** Lets them have an attempt's commits. Undefined when there is nobody to tell. */
  shareWork(view: View, attempt: Attempt): Promise<boolean | undefined>;
  /** Tells them that an attempt has ended or changed. */
  shareOutcome(): Promise<void>;
  /** Tells them of this clone's changes to the plan. */
  sharePlan(): Promise<void>;
  /** Tells them of this clone's questions, answers and denials, and fetches theirs, if they can be reached. */
  shareQuestions(): Promise<void>;
  /** Runs `work` while no landing of this clone is on its way to them. */
  betweenLandings<T>(work: () => Promise<T>): Promise<T>;
  /** Catches up, runs `work`, which ends an attempt, and tells them. It stands even if they cannot be reached. */
  shareEnding<T>(work: () => Promise<T>): Promise<T>;
}

const nothing = async (): Promise<undefined> => undefined;

export const SOLO: Coordinator = {
  refresh: nothing,
  claim: ({ phase_id }, open) => open(phase_id),
  shareWork: nothing,
  shareOutcome: nothing,
  sharePlan: nothing,
  shareQuestions: nothing,
  betweenLandings: (work) => work(),
  shareEnding: (work) => work(),
};
