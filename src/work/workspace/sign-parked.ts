import type { Checkout } from '../../platform/git/checkout.js';
import { commitTree } from '../../platform/git/commit-tree.js';
import { rawCommit } from '../../platform/git/commits.js';
import { readConfig } from '../../platform/git/config.js';

const PARKING = /^(?:\S+: )?park phase /i;

async function signed(checkout: Checkout, commit: string): Promise<string> {
  const { headers, message } = await rawCommit(checkout, commit);
  if (/^gpgsig/m.test(headers) || !PARKING.test(message)) return commit;
  const parents: string[] = [];
  for (const [, parent = ''] of headers.matchAll(/^parent (\w+)$/gm)) parents.push(await signed(checkout, parent));
  return commitTree(checkout, `${commit}^{tree}`, parents, message);
}

/** `tip` with the commits that parking put on top of it signed, if the user signs. It refuses while the key is locked. */
export async function signParked(checkout: Checkout, tip: string): Promise<string> {
  return (await readConfig(checkout)).isOn('commit.gpgsign') ? signed(checkout, tip) : tip;
}
