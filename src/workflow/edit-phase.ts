import { Refusal } from '../plan/refusal.js';
import { paths } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { describePhase } from './describe-phase.js';
import { transact } from './project/transact.js';
import { updatePhase } from './update-phase.js';

/** `update_phase` as the command line has it, where a person may also change a phase's checks. */
export const editPhase = defineOperation({
  ...updatePhase,
  input: updatePhase.input.extend({ verify: paths.optional() }),
  whole: undefined,
  async run({ verify, ...rest }, project, call) {
    const { phase_id, reason } = rest;
    if (verify && !call.isPerson) {
      const message = `Only a person may change verify. This shell is an agent's: ${call.caller.name}.`;
      throw new Refusal('INVALID_ARGUMENT', message, 'Leave it out, and tell the person what should change.');
    }
    if (!verify) return updatePhase.run(rest, project, call);
    // The other fields go first: they can be refused, and then nothing has changed.
    if (Object.keys(rest).some((key) => key !== 'phase_id' && key !== 'reason'))
      await updatePhase.run(rest, project, call);
    return transact(project, call, async (tx) => {
      const before = tx.phase(phase_id);
      const phase = tx.set(phase_id, { verify: verify.length > 0 ? verify : null });
      const [from, to] = [before, phase].map((each) => each.verify.join(', ') || 'none');
      const note = `verify ${from} → ${to}${reason ? `: ${reason}` : ''}`;
      if (from !== to) tx.decide({ action: 'checks changed', phase: phase_id, note });
      return describePhase(project, tx, phase);
    });
  },
});
