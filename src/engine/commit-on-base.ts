import type { Message } from '../files/commit-message.js';
import type { StatusEntry } from '../git/status.js';
import { commitWithControlFiles } from './control-commit.js';
import type { Transaction } from './transaction.js';

/** Commits `tree` with the control files on top of the base, on which the root is. Moving the base is the commit point. */
export async function commitOnBase(
  tx: Transaction,
  change: { base: string; tip: string; tree: string; status: readonly StatusEntry[]; message: Message },
): Promise<string> {
  const { base, tip, tree, status, message } = change;
  const { commit, controls } = await commitWithControlFiles(tx, { code: tree, parents: [tip], status, message });
  tx.commitAt({ do: 'advance', branch: base, from: tip, to: commit, controls });
  tx.historyEntry = { ...tx.historyEntry, base: commit };
  return commit;
}
