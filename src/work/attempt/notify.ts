import { setTimeout as sleep } from 'node:timers/promises';
import type { Call } from '../../core/call.js';
import { now, type Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import type { JsonObject } from '../../model/json.js';
import type { Rules } from '../../model/rules.js';
import { runCommand } from '../../platform/process/run-command.js';
import { phaseVariables } from '../workspace/workspace.js';

type NotifyEvent = 'review_wanted' | 'landed' | 'failed' | 'locked' | 'question';

/** Runs the `notify` command. A slow one goes on in the background, and a failing one is only a warning. */
export async function notify(
  project: Project,
  call: Call,
  rules: Rules,
  event: NotifyEvent,
  attempt: Attempt | { phase: { id: string; name?: string } },
  details: JsonObject,
): Promise<void> {
  if (rules.notify.length === 0) return;
  const { phase } = attempt;
  const begun = 'number' in attempt ? attempt : undefined;
  const env = begun ? phaseVariables(project, begun) : { PHASELINE_PHASE: phase.id, PHASELINE_ROOT: project.root };
  const about = { event, phase_id: phase.id, name: phase.name, attempt: begun?.number, executor: begun?.executor };
  const input = `${JSON.stringify({ ...about, root: project.root, date: now(), ...details })}\n`;
  const log = project.phaseFile('logs', phase.id, '.notify.log');
  // The person's own command, in their checkout, may well talk to the forge.
  const site = { cwd: project.root, env, log, seconds: 20, passEnv: 'all', signal: project.stopping.signal } as const;
  const send = async (command: string): Promise<void> => {
    const { ended, how, output } = await runCommand(command, { ...site, input, leaveChildren: true, bounded: true });
    if (ended !== 'passed') call.warn(`The notify command "${command}" failed (${how}). ${output.slice(-300)}`.trim());
  };
  const sending = Promise.all(rules.notify.map(send)).catch((error: unknown) =>
    call.warn(`The notify command could not be run: ${error}`),
  );
  project.track(sending);
  await Promise.race([sending, sleep(1500, undefined, { ref: false })]);
}
