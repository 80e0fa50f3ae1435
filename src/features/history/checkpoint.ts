import { z } from 'zod';
import { parseIfJson, phaseId, text } from '../../core/arguments.js';
import { transact } from '../../core/transact.js';
import { isJsonObject } from '../../model/json.js';
import { newId } from '../../model/names.js';
import { Refusal } from '../../model/refusal.js';
import { showingNews } from '../../work/attempt/briefing.js';
import { defineOperation } from '../define-operation.js';
import { requireHistory } from './sessions.js';

const LONGEST_LABEL = 200;

/** A total, or the counts as a model's API reports them: `{"input": 900, "output": 300}`. */
function totalOf(given: unknown): unknown {
  const counts = parseIfJson(given);
  if (!isJsonObject(counts)) return given;
  const parts = Object.values(counts);
  if (!parts.every((part) => typeof part === 'number')) return given;
  return counts.total ?? counts.total_tokens ?? counts.totalTokens ?? parts.reduce((sum, part) => sum + part, 0);
}

export const checkpoint = defineOperation({
  name: 'checkpoint',
  description: 'Name this point so that rewind can return to it, and leave a hand-over note.',
  input: z.strictObject({
    label: text,
    capsule: z.string().optional().describe('Note for the next agent'),
    phase_id: phaseId.optional().describe('Keep the note with this phase'),
    model: z.string().optional(),
    tokens: z.preprocess(totalOf, z.int().min(0)).optional(),
  }),
  run: showingNews(({ label: typed, capsule, phase_id, model, tokens }, project, call) =>
    transact(project, call, async (tx) => {
      const label = typed.trim();
      if (label.length > LONGEST_LABEL) {
        const message = `The label is longer than ${LONGEST_LABEL} characters.`;
        throw new Refusal('INVALID_ARGUMENT', message, 'Give a short label, and put the rest in capsule.');
      }
      const history = requireHistory(project, tx.rules);
      const phase = phase_id && tx.phase(phase_id).id;
      const id = newId();
      tx.historyEntry = {
        id,
        label,
        checkpoint: { label, capsule: capsule?.trim() ? capsule : undefined, phase, model, tokens },
      };
      return { turn: id, label, session: history.session(), phase_id: phase };
    }),
  ),
});
