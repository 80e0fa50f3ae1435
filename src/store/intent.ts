import { join } from 'node:path';
import { z } from 'zod';
import { isStep, type Step } from '../git/steps/steps.js';
import type { PendingTurn } from '../history/turn.js';
import { isJsonObject } from '../plan/json.js';
import type { Change } from './changes.js';
import { stateSchema } from './state.js';
import { StoredFile } from './stored-file.js';

const CHANGE_KEYS = ['edits', 'records', 'incoming', 'create'];

const intentSchema = z.lazy(() =>
  z.object({
    format: z.literal(1),
    label: z.string(),
    /** The branch whose good copies apply. */
    key: z.string(),
    /** The first step is the commit point: before it the operation is undone, after it finished. */
    steps: z.array(z.custom<Step>(isStep)).readonly(),
    changes: z
      .array(z.custom<Change>((change) => isJsonObject(change) && CHANGE_KEYS.some((key) => change[key])))
      .readonly(),
    state: stateSchema,
    /** Small files for the state folder; null removes one. */
    notes: z.record(z.string(), z.string().nullable()),
    turn: z
      .object({
        dir: z.string(),
        pending: z.custom<PendingTurn>(isJsonObject),
        later: z.array(z.custom<PendingTurn>(isJsonObject)).optional(),
      })
      .optional(),
  }),
);

/** Everything that an operation is about to do. Each part is safe to repeat. */
export type Intent = z.output<typeof intentSchema>;

export function intentIn(folder: string): StoredFile<Intent> {
  const loss = 'The operation that it recorded may be half done. Check with: phaseline doctor';
  return new StoredFile(join(folder, 'intent.json'), intentSchema, loss);
}
