import { relative } from 'node:path';
import { z } from 'zod';
import { recordsNewestFirst } from '../store/archives.js';
import { FILE_NAMES, KINDS } from '../store/control-files.js';
import { readIfThere } from '../store/disk.js';
import { defineOperation } from './call/operation.js';
import { lostPath } from './project/observe.js';
import { transact } from './project/transact.js';
import { requirePlan } from './project/view.js';

export const restore = defineOperation({
  name: 'restore',
  description:
    'Bring back the last good copy of a broken control file, or the state that git checkout, stash or reset took away.',
  idempotent: true,
  input: z.strictObject({}),
  run: (_input, project, call) =>
    transact(
      project,
      call,
      async (tx) => {
        const { key, reading } = tx.sighting;
        const restored = new Set<string>(KINDS.filter((kind) => reading.broken[kind]).map((kind) => FILE_NAMES[kind]));
        const [plan, ancestor, log] = (['plan', 'plan-after', 'log'] as const).map((name) => {
          const path = lostPath(project, key, name);
          const bytes = readIfThere(path);
          if (bytes) tx.notes[relative(project.layout.stateDir, path)] = null;
          return bytes;
        });
        if (plan && ancestor) {
          const sides = { ancestor: { plan: ancestor.toString('base64') }, theirs: { plan: plan.toString('base64') } };
          tx.apply({ incoming: { ...sides, archives: {}, archived: [], source: 'the copy from before' } });
          requirePlan(project, tx.draft.documents);
          restored.add(FILE_NAMES.plan);
        }
        const present = new Set(
          log ? Array.from(recordsNewestFirst(project.layout, tx.log?.records ?? []), ({ id }) => id) : [],
        );
        const records = project.files.tryParse('log', log)?.records.filter(({ id }) => !present.has(id)) ?? [];
        tx.record(records);
        if (records.length > 0) restored.add(FILE_NAMES.log);
        if (restored.size > 0) tx.turn = {};
        return { restored: [...restored] };
      },
      { restoring: true },
    ),
});
