import type { Call } from '../engine/call.js';
import type { Project } from '../engine/project.js';
import { loadLocked } from '../engine/view.js';
import { refusalOf } from '../plan/refusal.js';
import { isAlive, processName } from '../system/process-name.js';

/**
 * Does a run's work with the run noted in the local state. An agent then counts as at work between two phases too, so
 * that an old PLAN.md which is saved just then reopens nothing.
 */
export async function whileRunning<T>(project: Project, call: Call, work: () => Promise<T>): Promise<T> {
  const self = processName();
  const note = (change: (runs: string[]) => string[]): Promise<void> =>
    project.exclusively(call, async () => {
      // What was typed until now is judged by who was at work until now.
      await refusalOf(loadLocked(project));
      const state = project.state.read();
      const runs = change((state.runs ?? []).filter((name) => isAlive(name) !== false));
      project.state.write({ ...state, runs: runs.length > 0 ? runs : undefined });
    });
  await note((runs) => [...runs, self]);
  try {
    return await work();
  } finally {
    await note((runs) => runs.filter((_, at) => at !== runs.indexOf(self)));
  }
}
