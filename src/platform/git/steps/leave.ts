import { join } from 'node:path';
import type { z } from 'zod';
import { setAside } from '../../disk/disk.js';
import type { Checkout } from '../checkout.js';
import { changesBetween } from '../commits.js';
import { checkoutDebris, leftFilesUnwritten, removeBareFolders, undoHalfCheckout } from '../half-checkout.js';
import { tryCheckout } from '../hooks.js';
import { removeFile, resetPaths } from '../staging.js';
import { readStatus, underAnyOf } from '../status.js';
import { checkoutFailure } from './advance.js';
import { defineStep } from './step.js';

const leaveFields = (text: z.ZodString) => ({
  branch: text,
  /** The branch's tip, and the commit that holds it with all uncommitted work. */
  tip: text,
  snapshot: text,
  base: text,
  /** Where the root is detached instead, if another checkout has the base. */
  at: text.optional(),
  controls: text.array(),
  /** Nested repositories, and what only the attempt's own ignore rules hide. */
  leftovers: text.array(),
  trash: text,
});

type Leave = z.output<z.ZodObject<ReturnType<typeof leaveFields>>>;

/** Whatever stands in the way of the switch is not in the snapshot, so it is kept in the trash. */
async function clearTheWay(root: Checkout, { controls, trash }: Leave, target: string): Promise<void> {
  const dirty = new Set((await readStatus(root)).entries.map((entry) => entry.path));
  const isControl = underAnyOf(controls);
  const changes = (await changesBetween(root, 'HEAD', target)).filter(({ path }) => !isControl(path));
  const blocked = changes.filter(({ path, kind, submodule }) => !submodule && (dirty.has(path) || kind === 'A'));
  const debris = await checkoutDebris(root, target, blocked);
  for (const path of debris) removeFile(root, path);
  removeBareFolders(root, blocked);
  for (const { path } of blocked) setAside(join(root.top, path), join(trash, path));
  await resetPaths(
    root,
    'HEAD',
    blocked.map((change) => change.path),
  );
}

async function hasArrived(root: Checkout, { base, at }: Leave): Promise<boolean> {
  return (await root.branch()) === base || root.isDetachedAt(at ?? (await root.tipOf(base)));
}

/** Returns whether Git wrote every file. */
async function switchToBase(root: Checkout, step: Leave): Promise<boolean> {
  const { branch, tip, snapshot, base, at, controls } = step;
  if ([tip, snapshot].includes((await root.tipOf(branch)) ?? '')) await root.git(['reset', '-q', snapshot, '--']);
  const isHeld = await root.siblingOn(base);
  const target = (isHeld && at) || ((await root.tipOf(base)) ?? base);
  await resetPaths(root, target, controls);
  // Git would also refuse for a worktree whose folder was deleted by hand.
  const place = isHeld ? ['--detach', target] : ['--ignore-other-worktrees', base];
  const args = ['switch', '-q', '--no-overwrite-ignore', ...place];
  let result = await tryCheckout(root, args);
  if (!(await hasArrived(root, step))) {
    await clearTheWay(root, step, target);
    result = await tryCheckout(root, args);
    if (!(await hasArrived(root, step))) throw checkoutFailure(args, result);
  }
  return !leftFilesUnwritten(result);
}

/** Takes the root from a phase's branch back to the base. Unlike `reset --hard`, it spares the control files. */
export const leaveBranch = defineStep(leaveFields, {
  async run(root, step) {
    const { branch, snapshot, controls, leftovers, trash } = step;
    const whole = (await root.branch()) === branch && (await switchToBase(root, step));
    if (!whole && (await hasArrived(root, step))) await undoHalfCheckout(root, snapshot, 'HEAD', controls);
    if (leftovers.length === 0) return;
    const untracked = (await readStatus(root)).entries.filter((entry) => entry.unstaged === '?');
    const exposed = new Set(
      untracked.flatMap(({ path }) => path.split('/').map((_, i, parts) => parts.slice(0, i + 1).join('/'))),
    );
    for (const path of leftovers) if (exposed.has(path)) setAside(join(root.top, path), join(trash, path));
  },
});
