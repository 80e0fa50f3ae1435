import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../checkout.js';
import { changesBetween } from '../commits.js';
import { resetPaths } from '../staging.js';
import { readStatus, within } from '../status.js';
import { setAside, statOf } from '../trash.js';
import { checkoutFailure } from './advance.js';
import { isCheckoutDebris } from './half-checkout.js';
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
  for (const { path } of blocked) {
    const file = join(root.top, path);
    if (statOf(file) && (await isCheckoutDebris(root, target, path))) rmSync(file);
    else setAside(file, join(trash, path));
  }
  await resetPaths(
    root,
    'HEAD',
    blocked.map((change) => change.path),
  );
}

/** Takes the root from a phase's branch back to the base. Unlike `reset --hard`, it spares the control files. */
export const leaveBranch: StepKind<Leave> = {
  async run(root, step) {
    const { branch, tip, snapshot, base, controls, leftovers, trash } = step;
    if ((await root.branch()) === branch) {
      if ([tip, snapshot].includes((await root.tipOf(branch)) ?? '')) await root.git(['reset', '-q', snapshot, '--']);
      await resetPaths(root, (await root.tipOf(base)) ?? base, controls);
      const args = ['switch', '-q', '--no-overwrite-ignore', base];
      await root.try(args, { hooks: true });
      if ((await root.branch()) !== base) {
        await clearTheWay(root, step);
        const result = await root.try(args, { hooks: true });
        if ((await root.branch()) !== base) throw checkoutFailure(args, result);
      }
    }
    if (leftovers.length === 0) return;
    const untracked = (await readStatus(root)).entries.filter((entry) => entry.unstaged === '?');
    const exposed = new Set(
      untracked.flatMap(({ path }) => path.split('/').map((_, i, parts) => parts.slice(0, i + 1).join('/'))),
    );
    for (const path of leftovers) if (exposed.has(path)) setAside(join(root.top, path), join(trash, path));
  },
};
