import { transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import type { View } from '../engine/view.js';
import { workspaceFor } from '../workspace/select.js';
import { availableNow, describeLanding, keepCommits, type Landed, noteLanding, type Waiting } from './completion.js';
import type { Batch, Landing } from './landing.js';
import { buildLandings } from './merge-commit.js';

export type ReleaseLease = () => Promise<void>;

/** Waits until no other clone is checking work for the base. Undefined once `keepWaiting` says no. */
export type TakeLease = (keepWaiting: (holder: string) => boolean) => Promise<ReleaseLease | undefined>;

/** Where verified work goes. */
export interface Publisher {
  /** Whether it can land several phases at once. */
  takesBatches: boolean;
  /** The reply for a phase that has been published, and has yet to reach the base. */
  waiting?(view: View, id: string): Waiting | undefined | Promise<Waiting | undefined>;
  /** Refuses a base on which nothing could be published. It is asked before that base is merged into the work. */
  requireUsableBase?(): Promise<void>;
  takeLease?: TakeLease;
  /**
   * Gives the reply for the batch's first phase. Otherwise nothing was changed: `overtaken`, since something has moved
   * after the checks, or `one by one`, since the phases cannot go together.
   */
  publish(landing: Landing, batch: Batch): Promise<Landed | Waiting | 'overtaken' | 'one by one'>;
}

async function moveLocalBase(tx: Transaction, batch: Batch): Promise<Landed | undefined> {
  const landings = await buildLandings(tx, batch);
  if (!landings) return undefined;
  const [first] = landings;
  const { commit, controls } = landings.at(-1) ?? first;
  const { attempt, baseTip, commit: verified, files } = first.work;
  await workspaceFor(tx.project, attempt).land(tx, { baseTip, verified, commit, controls });
  for (const { work, entry, commit: own } of landings) {
    const { commit: tip, submodules } = work;
    tx.follow(...keepCommits(entry.saved_ref, tip));
    workspaceFor(tx.project, work.attempt).release(tx, { saved: tip, drop_tip: tip, keep_modules: submodules });
    noteLanding(tx, work.attempt, own, work.files.length);
  }
  return {
    ...describeLanding(attempt.phase.id, first.commit, files.length),
    available: await availableNow(tx.project, tx),
  };
}

/** Lands on this clone's own base. */
export const LOCAL_PUBLISHER: Publisher = {
  takesBatches: true,
  publish: async ({ project, call }, batch) =>
    (await transact(project, call, (tx) => moveLocalBase(tx, batch))) ?? 'overtaken',
};
