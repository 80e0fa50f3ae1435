import { Refusal } from '../plan/refusal.js';
import type { Checkout } from './checkout.js';

/** `git gc --prune=now` deletes the objects that a call has just made, and that no ref points at yet. */

const MOST_TRIES = 3;

export async function hasCommit(checkout: Checkout, commit: string): Promise<boolean> {
  return (await checkout.try(['cat-file', '-e', `${commit}^{commit}`])).code === 0;
}

/** Does `work` again when Git misses an object. It must make its objects anew, and be safe to repeat. */
export async function despitePruning<T>(work: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof Refusal && error.details.missing_object) || tries === MOST_TRIES) throw error;
    }
  }
}
