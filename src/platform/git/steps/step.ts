import { z } from 'zod';
import type { Checkout } from '../checkout.js';

/** A change to the repository, described by plain data `S` so that it can be recorded and run again. */
export interface StepKind<S> {
  fields: z.ZodType<S>;
  /** Safe to repeat. After the commit point, a step whose ground has shifted does nothing. */
  run(root: Checkout, step: S): Promise<void>;
  /** For a step that can be a commit point: whether it took effect. */
  happened?(root: Checkout, step: S): Promise<boolean>;
  /** Clears away what a commit point that did not take effect left behind. Files older than `since` are not its doing. */
  undo?(root: Checkout, step: S, since: number): Promise<void>;
}

/** The fields are checked only after a crash, so their schema is not built before one. */
export function defineStep<Shape extends z.ZodRawShape>(
  shape: (text: z.ZodString) => Shape,
  kind: Omit<StepKind<z.output<z.ZodObject<Shape>>>, 'fields'>,
): StepKind<z.output<z.ZodObject<Shape>>> {
  return { ...kind, fields: z.lazy(() => z.object(shape(z.string()))) };
}
