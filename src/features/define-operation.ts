import type { z } from 'zod';
import type { Call } from '../core/call.js';
import type { Operation } from '../core/operation.js';
import type { Project } from '../core/project.js';
import type { Transaction } from '../core/transaction.js';
import { type TransactOptions, transact } from '../core/transaction.js';
import type { JsonObject } from '../model/json.js';
import { lastFetch } from '../work/attempt/claims.js';
import { dropDeadCheckout } from '../work/landing/direct/land.js';
import { noticeReverts } from '../work/ledger/reverts.js';
import { retireUnwantedWorktrees } from '../work/workspace/worktrees/pool.js';
import { finishWorktreeRemovals } from '../work/workspace/worktrees/removal.js';
import { attachPrunedWorktrees, relinkMovedWorktrees } from '../work/workspace/worktrees/repair.js';

const CLAIMS_LOST = "phaseline sync fetches other clones' claims again.";

/** Notices reverts, and removes the checkouts that are done with. Gives what a reply says of those. */
async function tidy(project: Project, call: Call): Promise<JsonObject> {
  await noticeReverts(project, call);
  await dropDeadCheckout(project, call);
  await retireUnwantedWorktrees(project, call);
  return finishWorktreeRemovals(project, call);
}

/** Adds to an operation the housekeeping that every call does. */
export function defineOperation<Input extends z.ZodObject, Output extends JsonObject>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return {
    ...operation,
    async before(project, call) {
      await project.setAsideIfDamaged(call, lastFetch(project), CLAIMS_LOST);
      await relinkMovedWorktrees(project, call);
      await attachPrunedWorktrees(project, call);
      await tidy(project, call);
    },
    after: tidy,
  };
}

/** An operation that only reads, and whose reply is never cut. */
export const defineQuery: typeof defineOperation = (operation) =>
  defineOperation({ ...operation, readOnly: true, whole: () => true });

/** The `run` of an operation that is one transaction and nothing else. */
export function transacting<Input, Output extends JsonObject>(
  body: (input: Input, tx: Transaction) => Promise<Output>,
  options?: TransactOptions,
): (input: Input, project: Project, call: Call) => Promise<Output> {
  return (input, project, call) => transact(project, call, (tx) => body(input, tx), options);
}
