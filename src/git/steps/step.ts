import type { Checkout } from '../checkout.js';

/** A change to the repository, described by plain data `S` so that it can be recorded and run again. */
export interface StepKind<S> {
  /** Safe to repeat. After the commit point, a step whose ground has shifted does nothing. */
  run(root: Checkout, step: S): Promise<void>;
  /** For a step that can be a commit point: whether it took effect. */
  happened?(root: Checkout, step: S): Promise<boolean>;
  /** Clears away what a commit point that did not take effect left behind. Files older than `since` are not its doing. */
  undo?(root: Checkout, step: S, since: number): Promise<void>;
}
