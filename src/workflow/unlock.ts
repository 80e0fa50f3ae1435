import { z } from 'zod';
import { isLocked } from '../plan/gates.js';
import { lockedRefusal } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { phaseId } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { describePhase } from './describe-phase.js';
import { transact } from './project/transact.js';
import { setStatus } from './status-change.js';

export const unlock = defineOperation({
  name: 'unlock',
  description: "Give a locked phase a new set of attempts. It is a person's to run, so it is not an MCP tool.",
  input: z.strictObject({ phase_id: phaseId, note: z.string().optional() }),
  run: ({ phase_id, note }, project, call) =>
    transact(project, call, async (tx) => {
      const phase = tx.phase(phase_id);
      if (!isLocked(phase, tx.rules)) {
        const message = `Phase "${phase_id}" is not locked: it is ${phase.status}, with ${phase.attempts} of ${tx.rules.max_attempts} attempts failed.`;
        throw new Refusal('INVALID_TRANSITION', message, 'Nothing needs unlocking.');
      }
      if (!call.isPerson) {
        const { code, message, hint } = lockedRefusal(phase);
        throw new Refusal(code, `${message} This shell is an agent's: ${call.caller.name}.`, hint);
      }
      const unlocked = setStatus(tx, phase, phase.status === 'failed' ? 'pending' : phase.status, { attempts: null });
      tx.decide({ action: 'unlocked', phase: phase_id, note });
      return describePhase(project, tx, unlocked);
    }),
});
