import { z } from 'zod';
import type { JsonObject } from '../plan/json.js';
import type { Phase } from '../plan/phase.js';
import { obstacleOf, phaseOf } from '../plan/readiness.js';
import { Refusal } from '../plan/refusal.js';
import { attemptOf } from '../store/state.js';
import { Neighbours } from './attempt/neighbours.js';
import { describeAttempt, pastAttempts } from './attempt/past.js';
import { changedFiles } from './attempt/workspace.js';
import { phaseId } from './call/arguments.js';
import { defineOperation } from './call/operation.js';
import { briefOf, describePhase } from './describe-phase.js';
import type { Project } from './project/project.js';
import type { View } from './project/view.js';
import { readWithOtherClones } from './team/elsewhere.js';

async function whyNotStart(project: Project, view: View, phase: Phase): Promise<JsonObject | undefined> {
  if (attemptOf(view.state, phase.id)?.stage === 'running' || phase.status === 'completed') return undefined;
  try {
    const obstacle = obstacleOf(view.plan, view.rules, phase);
    if (obstacle) throw obstacle();
    await new Neighbours(project, view).requireRoomFor(phase);
    return undefined;
  } catch (error) {
    if (error instanceof Refusal) return error.toJSON().error;
    throw error;
  }
}

export const getPhase = defineOperation({
  name: 'get_phase',
  description: 'One phase in full: its fields, brief, attempts, changed files, and why it cannot start.',
  readOnly: true,
  input: z.strictObject({ phase_id: phaseId }),
  rest: 'The resource phaseline://phase/<id>, or phaseline show <id>, has all of it.',
  async run({ phase_id }, project, call) {
    const view = await readWithOtherClones(project, call);
    for (const warning of view.warnings) call.warn(warning);
    const phase = phaseOf(view.plan, phase_id);
    const attempt = attemptOf(view.state, phase_id);
    const past = pastAttempts(project, view, phase, phase.status === 'completed');
    const landed = phase.status === 'completed' ? past.at(-1)?.files : undefined;
    return {
      ...describePhase(project, view, phase),
      brief: briefOf(view, phase),
      previous_attempts: past.map(describeAttempt),
      changed_files: attempt ? await changedFiles(project, attempt) : (landed ?? []),
      last_check: attempt?.check?.failure?.message,
      cannot_start: await whyNotStart(project, view, phase),
    };
  },
});
