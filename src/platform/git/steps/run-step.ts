import { isJsonObject } from '../../../model/json.js';
import type { Checkout } from '../checkout.js';
import { advance, reattach } from './advance.js';
import { addWorktree, enterBranch, uncommit } from './enter.js';
import { leaveBranch } from './leave.js';
import { deleteBranch, detachAt, pointHead, setRefs, syncIndex } from './refs.js';
import type { StepKind } from './step.js';

const KINDS = {
  setRefs,
  pointHead,
  detachAt,
  syncIndex,
  deleteBranch,
  advance,
  reattach,
  enterBranch,
  addWorktree,
  uncommit,
  leaveBranch,
};

type Kinds = typeof KINDS;

export type Step = { [K in keyof Kinds]: { do: K } & (Kinds[K] extends StepKind<infer S> ? S : never) }[keyof Kinds];

function kindOf(step: Step): StepKind<Step> {
  return KINDS[step.do] as StepKind<Step>;
}

export function isStep(step: unknown): step is Step {
  return (
    isJsonObject(step) && Object.hasOwn(KINDS, String(step.do)) && kindOf(step as Step).fields.safeParse(step).success
  );
}

export function runStep(root: Checkout, step: Step): Promise<void> {
  return kindOf(step).run(root, step);
}

/** Whether a commit point took effect. If it did not, what it left behind is cleared away. */
export async function settleCommitPoint(root: Checkout, step: Step, since = 0): Promise<boolean> {
  const kind = kindOf(step);
  if ((await kind.happened?.(root, step)) ?? true) return true;
  await kind.undo?.(root, step, since);
  return false;
}
