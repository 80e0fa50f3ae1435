import { movingBase, noteDetaching } from '../engine/base-elsewhere.js';
import { transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import type { View } from '../engine/view.js';
import { scheduleClosing } from '../workspace/closing.js';
import { availableNow, describeLanding, keepCommits, type Landed, noteLanding, type Waiting } from './completion.js';
import { buildLandings } from './merge-commit.js';
import type { Landing } from './stage.js';
import type { Batch } from './verdict.js';

export type EndTurn = () => Promise<void>;

/** Where verified work goes. */
export interface Publisher {
  /** Whether it can land several phases at once. */
  takesBatches: boolean;
  /** The reply for a phase that has been published, and has yet to reach the base. */
  waiting?(view: View, id: string): Waiting | undefined | Promise<Waiting | undefined>;
  /** Refuses a base on which nothing could be published. It is asked before that base is merged into the work. */
  requireUsableBase?(): Promise<void>;
  /** Waits until no other clone is checking work for the base. Undefined once `keepWaiting` says no. */
  takeTurn?(keepWaiting: (holder: string) => boolean): Promise<EndTurn | undefined>;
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
  for (const { work, entry, commit: own } of landings) {
    const { attempt, commit: tip, files, submodules } = work;
    tx.follow(...keepCommits(entry.saved_ref, tip));
    if (attempt.worktree) scheduleClosing(tx, { attempt, saved: tip, drop_tip: tip, keep_modules: submodules });
    noteLanding(tx, attempt, own, files.length);
  }
  const { attempt, baseTip, commit: verified, files } = first.work;
  const { base, branch } = attempt;
  if (attempt.worktree) tx.commitAt({ do: 'advance', branch: base, from: baseTip, to: commit, controls });
  else {
    tx.commitAt(await movingBase(tx.project, { base, from: baseTip, to: commit, reason: `land ${branch}` }));
    await noteDetaching(tx, base, commit);
    tx.follow(
      { do: 'pointHead', branch, tip: verified, base, at: commit },
      { do: 'syncIndex', branch: base, paths: controls, at: commit },
      { do: 'deleteBranch', branch, tip: verified },
    );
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
