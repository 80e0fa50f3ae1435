import { setTimeout as sleep } from 'node:timers/promises';
import type { JsonObject } from '../../plan/json.js';
import type { Rules } from '../../plan/rules.js';
import type { Attempt } from '../../store/state.js';
import type { Call } from '../call/call.js';
import { now, type Project } from '../project/project.js';
import { runCommand } from './shell.js';
import { variablesOf } from './workspace.js';

export type Event = 'review_wanted' | 'landed' | 'failed' | 'locked';

/** Runs the `notify` command. A slow one goes on in the background, and a failing one is only a warning. */
export async function notify(
  project: Project,
  call: Call,
  rules: Rules,
  event: Event,
  attempt: Attempt,
  details: JsonObject,
): Promise<void> {
  if (rules.notify.length === 0) return;
  const { phase, number, executor } = attempt;
  const about = {
    event,
    phase_id: phase.id,
    name: phase.name,
    attempt: number,
    executor,
    root: project.root,
    date: now(),
  };
  const input = `${JSON.stringify({ ...about, ...details })}\n`;
  const log = project.phaseFile('logs', phase.id, '.notify.log');
  const sending = Promise.all(
    rules.notify.map(async (command) => {
      const options = {
        cwd: project.root,
        env: variablesOf(project, attempt),
        log,
        seconds: 20,
        input,
        leaveChildren: true,
      };
      const result = await runCommand(command, { ...options, signal: project.stopping.signal });
      if (result.ended !== 'passed')
        call.warn(`The notify command "${command}" failed (${result.how}). ${result.output.slice(-300)}`.trim());
    }),
  ).catch((error: unknown) => call.warn(`The notify command could not be run: ${error}`));
  project.track(sending);
  await Promise.race([sending, sleep(1500, undefined, { ref: false })]);
}
