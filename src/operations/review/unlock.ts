import { z } from 'zod';
import { describePhase } from '../../attempt/describe-phase.js';
import { phaseId } from '../../engine/arguments.js';
import { isLocked } from '../../plan/gates.js';
import { lockedRefusal } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { defineOperation, transacting } from '../define.js';

export const unlock = defineOperation({
  name: 'unlock',
  description: "Give a locked phase a new set of attempts. It is a person's to run, so it is not an MCP tool.",
  input: z.strictObject({ phase_id: phaseId, note: z.string().optional() }),
  run: transacting(async ({ phase_id, note }, tx) => {
    const phase = tx.phase(phase_id);
    if (!isLocked(phase, tx.rules)) {
      const message = `Phase "${phase_id}" is not locked: it is ${phase.status}, with ${phase.attempts} of ${tx.rules.max_attempts} attempts failed.`;
      throw new Refusal('INVALID_TRANSITION', message, 'Nothing needs unlocking.');
    }
    if (!tx.call.isPerson) {
      const { code, message, words } = lockedRefusal(phase);
      throw new Refusal(code, `${message} This shell is an agent's: ${tx.call.caller.name}.`, words.hint);
    }
    const unlocked = tx.setStatus(phase, phase.status === 'failed' ? 'pending' : phase.status, { attempts: null });
    tx.decide({ action: 'unlocked', phase: phase_id, note });
    return describePhase(tx.project, tx, unlocked);
  }),
});
