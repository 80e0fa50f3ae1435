import { join } from 'node:path';
import type { Checkout } from '../checkout.js';
import { changesBetween } from '../commits.js';
import { removeFile, resetPaths } from '../staging.js';
import { readStatus, within } from '../status.js';
import { setAside } from '../trash.js';
import { checkoutFailure } from './advance.js';
import { checkoutDebris, leftFilesUnwritten, removeBareFolders, undoHalfCheckout } from './half-checkout.js';
import type { StepKind } from './step.js';

export type Leave = {
  branch: string;
  /** The branch's tip, and the commit that holds it with all uncommitted work. */
  tip: string;
  snapshot: string;
  base: string;
  controls: string[];
  /** Nested repositories, and what only the attempt's own ignore rules hide. */
  leftovers: string[];
  trash: string;
};

/** Whatever stands in the way of the switch is not in the snapshot, so it is kept in the trash. */
async function clearTheWay(root: Checkout, { base, controls, trash }: Leave): Promise<void> {
  const target = (await root.tipOf(base)) ?? base;
  const dirty = new Set((await readStatus(root)).entries.map((entry) => entry.path));
  const isControl = within(controls);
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

/** Returns whether Git wrote every file. */
async function switchToBase(root: Checkout, step: Leave): Promise<boolean> {
  const { branch, tip, snapshot, base, controls } = step;
  if ([tip, snapshot].includes((await root.tipOf(branch)) ?? '')) await root.git(['reset', '-q', snapshot, '--']);
  await resetPaths(root, (await root.tipOf(base)) ?? base, controls);
  const args = ['switch', '-q', '--no-overwrite-ignore', base];
  let result = await root.try(args, { hooks: true });
  if ((await root.branch()) !== base) {
    await clearTheWay(root, step);
    result = await root.try(args, { hooks: true });
    if ((await root.branch()) !== base) throw checkoutFailure(args, result);
  }
  return !leftFilesUnwritten(result);
}

/** Takes the root from a phase's branch back to the base. Unlike `reset --hard`, it spares the control files. */
export const leaveBranch: StepKind<Leave> = {
  async run(root, step) {
    const { branch, snapshot, base, controls, leftovers, trash } = step;
    const whole = (await root.branch()) === branch && (await switchToBase(root, step));
    if (!whole && (await root.branch()) === base) await undoHalfCheckout(root, snapshot, 'HEAD', controls);
    if (leftovers.length === 0) return;
    const untracked = (await readStatus(root)).entries.filter((entry) => entry.unstaged === '?');
    const exposed = new Set(
      untracked.flatMap(({ path }) => path.split('/').map((_, i, parts) => parts.slice(0, i + 1).join('/'))),
    );
    for (const path of leftovers) if (exposed.has(path)) setAside(join(root.top, path), join(trash, path));
  },
};
