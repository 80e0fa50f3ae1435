import type { z } from 'zod';
import { noticeReverts } from '../attempt/hand-reverts.js';
import type { Call } from '../engine/call.js';
import type { Operation } from '../engine/operation.js';
import type { Project } from '../engine/project.js';
import { type TransactOptions, transact } from '../engine/transact.js';
import type { Transaction } from '../engine/transaction.js';
import { dropDeadCheckout } from '../landing/checks/direct.js';
import type { JsonObject } from '../plan/json.js';
import { lastFetch } from '../store/claims.js';
import { finishWorktreeRemovals } from '../workspace/closing.js';
import { retireUnwantedWorktrees } from '../workspace/idle.js';
import { relinkMovedWorktrees } from '../workspace/moved.js';
import { attachPrunedWorktrees } from '../workspace/pruned.js';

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

/** The `run` of an operation that is one transaction and nothing else. */
export function transacting<Input, Output extends JsonObject>(
  body: (input: Input, tx: Transaction) => Promise<Output>,
  options?: TransactOptions,
): (input: Input, project: Project, call: Call) => Promise<Output> {
  return (input, project, call) => transact(project, call, (tx) => body(input, tx), options);
}
