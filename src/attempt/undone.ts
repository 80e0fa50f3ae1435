import type { Project } from '../engine/project.js';
import type { View } from '../engine/view.js';
import type { AttemptEntry } from '../plan/audit-record.js';
import { type Owner, ownerKey } from '../plan/lineage.js';
import { decisionTag, searchLog } from '../store/log-search.js';
import { ownedRecords } from '../store/phase-records.js';
import { landingInForce } from './handover.js';
import { landingOf } from './past.js';
import { revertedInArchives } from './reverts.js';

export type Undoing = 'reverted' | 'rewound';

async function isOnBase(project: Project, view: View, { phase }: AttemptEntry): Promise<boolean> {
  return (await landingOf(project, view, phase)) !== undefined;
}

/** By the id of their entry, the landings whose work a revert or a rewind has taken off the base. */
export async function undoneLandings(project: Project, view: View): Promise<Map<string, Undoing>> {
  const undone = new Map<string, Undoing>();
  const lines = searchLog(project.layout, view, [decisionTag('reverted'), decisionTag('rewound')]);
  if (!lines.some(({ record }) => record.type === 'decision' && /^re(?:verted|wound)$/.test(record.action)))
    return undone;
  // First every landing that something came after which could have undone it.
  const landings = new Map<string, { owner: Owner; entries: AttemptEntry[] }>();
  const reverted = new Set<string>();
  let isRewound = false;
  for (const { record, owner } of ownedRecords(project.layout, view)) {
    if (record.type === 'decision') {
      isRewound ||= record.action === 'rewound';
      if (record.action === 'reverted' && owner) reverted.add(ownerKey(owner));
    } else if (record.outcome === 'completed' && owner) {
      const key = ownerKey(owner);
      landings.set(key, { owner, entries: [record, ...(landings.get(key)?.entries ?? [])] });
      if (reverted.delete(key)) undone.set(record.id, 'reverted');
      else if (isRewound && !undone.has(record.id)) undone.set(record.id, 'rewound');
    }
  }
  const archived = revertedInArchives(project, view);
  for (const { owner, entries } of landings.values()) {
    const phase = owner.archive ? undefined : view.plan.byId.get(owner.id);
    const last = entries.at(-1) as AttemptEntry;
    // A phase may have left the plan with its work or without it, which only the base can tell.
    const isInForce = phase
      ? phase.status === 'completed'
      : undone.get(last.id) === 'rewound' && (owner.archive || (await isOnBase(project, view, last)));
    const entry = isInForce ? await landingInForce(project, view, entries) : undefined;
    if (entry) undone.delete(entry.id);
    if (archived.has(ownerKey(owner))) undone.set(last.id, 'reverted');
  }
  return undone;
}
