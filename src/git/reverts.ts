import { toTheSecond } from '../plan/time.js';
import type { Checkout } from './checkout.js';

type Commit = { commit: string; author: string; date: string; message: string; isRoot: boolean };

/** A commit that `git revert` made. Behind a revert of a revert, `target` is the first commit and `isUndo` is false. */
export type GitRevert = Commit & { target: Commit; isUndo: boolean };

const MARK = 'This reverts commit ';

async function read(checkout: Checkout, ...selection: string[]): Promise<Commit[]> {
  const options = ['-z', '--no-show-signature', '--encoding=UTF-8', '--format=%H%n%P%n%aN%n%at%n%B'];
  const { stdout } = await checkout.try(['log', ...options, '--ignore-missing', ...selection, '--']);
  return String(stdout)
    .split('\0')
    .filter(Boolean)
    .map((record) => {
      const [commit = '', parents, author = '', time, ...lines] = record.split('\n');
      const date = toTheSecond(Number(time) * 1000);
      return { commit, author, date, message: lines.join('\n'), isRoot: !parents };
    });
}

/** A squash may tell of several. A line that is quoted is someone else's words. */
async function targetsOf(checkout: Checkout, { message }: Commit): Promise<Pick<GitRevert, 'target' | 'isUndo'>[]> {
  const hashes = Array.from(
    message.matchAll(new RegExp(`^\\s*${MARK}([0-9a-f]{7,64})\\b`, 'gm')),
    ([, hash]) => `${hash}`,
  );
  const found = [];
  for (const target of hashes.length > 0 ? await read(checkout, '--no-walk=unsorted', ...hashes) : []) {
    const behind = await targetsOf(checkout, target);
    if (behind.length > 0) found.push(...behind.map((each) => ({ ...each, isUndo: !each.isUndo })));
    else if (!target.isRoot) found.push({ target, isUndo: true });
  }
  return found;
}

/** The reverts up to `tip` and after `seen`, oldest first. */
export async function revertsIn(checkout: Checkout, tip: string, seen: string | undefined): Promise<Commit[]> {
  const range = /^[0-9a-f]{40,64}$/.test(seen ?? '') ? [tip, `^${seen}`] : [tip];
  return read(checkout, '--reverse', '--topo-order', '--no-merges', '--fixed-strings', `--grep=${MARK}`, ...range);
}

export async function undoneBy(checkout: Checkout, revert: Commit): Promise<GitRevert[]> {
  return (await targetsOf(checkout, revert)).map((target) => ({ ...revert, ...target }));
}
