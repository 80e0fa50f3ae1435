import type { AttemptEntry } from '../../plan/audit-record.js';
import { messageFor } from '../attempt/entry.js';
import type { Call } from '../call/call.js';
import { commitWithControlFiles } from '../project/control-commit.js';
import { transact } from '../project/transact.js';
import { setStatus } from '../status-change.js';
import { openBase } from './move-base.js';
import type { Remote } from './remote.js';

/** Commits to the local base the end of an attempt that only a claim has told of so far. */
export async function recordEnding(remote: Remote, call: Call, entry: AttemptEntry, failures = 0): Promise<void> {
  const { phase: id, outcome, merged_as } = entry;
  await transact(remote.project, call, async (tx) => {
    const local = await openBase(tx, remote.base);
    const phase = tx.phase(id);
    if (outcome === 'completed') setStatus(tx, phase, 'completed');
    else if (phase.status === 'pending' || phase.status === 'in_progress') setStatus(tx, phase, 'failed');
    if (failures > phase.attempts) tx.set(id, { attempts: failures });
    tx.record([entry]);
    const { commit } = await commitWithControlFiles(tx, {
      code: local.tip,
      parents: [local.tip],
      status: local.status,
      ...messageFor(entry),
      ...(merged_as && { subject: `Record the merge of phase ${id}` }),
    });
    await local.moveTo(commit);
    tx.turn = { base: commit, landed: merged_as ? { phase: id, commit: merged_as } : undefined };
    return { phase_id: id, status: outcome, merge_commit: merged_as };
  });
}
