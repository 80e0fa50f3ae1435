import { z } from 'zod';
import { ACCEPTED, afterDecision } from '../../engine/held.js';
import type { Transaction } from '../../engine/transaction.js';
import { describeHeld, digestOfHeld } from '../../plan/held.js';
import { ACCEPT_HINT } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { mergeOf } from '../../store/changes.js';
import { FILE_NAMES } from '../../store/control-files.js';
import { keepBackup } from '../../store/patch-files.js';
import { heldOn } from '../../store/state.js';
import { defineOperation, transacting } from '../define.js';

export type RulesDecided = { approved: boolean; changes: string[]; kept: string[] };

/** Writes the values in force back to the working files. Gives where their text from before is kept. */
function putBack(tx: Transaction): string[] {
  const [typed, wanted] = [tx.draft.documents, tx.documents];
  return (['spec', 'plan'] as const).flatMap((kind) => {
    const [from, to] = [typed[kind]?.bytes, wanted[kind]?.bytes];
    if (!from || !to || from.equals(to)) return [];
    tx.apply(mergeOf(kind, from, to, 'the rules in force'));
    return keepBackup(tx.project.layout, FILE_NAMES[kind], from);
  });
}

export const decideRules = defineOperation({
  name: 'decide_rules',
  description:
    "Accept the loosenings that were made while an agent was at work, or take them out of the files. It is a person's to run, so it is not an MCP tool.",
  input: z.strictObject({ approved: z.boolean(), note: z.string().optional(), seen: z.string().optional() }),
  run: transacting(async ({ approved, note, seen }, tx): Promise<RulesDecided> => {
    const { key } = tx.loaded;
    const held = heldOn(tx.state, key);
    if (!held) return { approved, changes: [], kept: [] };
    if (!tx.call.isPerson) {
      const message = `Only a person decides on loosened rules. This shell is an agent's: ${tx.call.caller.name}.`;
      throw new Refusal('APPROVAL_REQUIRED', message, ACCEPT_HINT);
    }
    if (seen !== undefined && seen !== digestOfHeld(held.changes)) {
      const message = 'What waits has changed since it was shown, so the decision was not recorded.';
      throw new Refusal('INVALID_TRANSITION', message, 'Look again (phaseline status), then decide.');
    }
    const kept = approved ? [] : putBack(tx);
    tx.state = afterDecision(tx.state, held, approved);
    for (const { phase, notes } of held.changes) {
      const what = `${phase === undefined ? 'SPEC.md: ' : ''}${notes.join('; ')}`;
      tx.decide({ action: approved ? ACCEPTED : 'loosening denied', phase, note: note ? `${what}: ${note}` : what });
      tx.followSession(tx.plan.byId.get(phase ?? '')?.parent);
    }
    return { approved, changes: describeHeld(held.changes), kept };
  }),
});
