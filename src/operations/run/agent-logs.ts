import { Call, type Caller } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { readProject } from '../../engine/view.js';
import { isLocked } from '../../plan/gates.js';
import { isFinished } from '../../plan/phase.js';
import { phaseOf } from '../../plan/readiness.js';
import { Refusal } from '../../plan/refusal.js';
import { agentLog, LogLines, loggedAttempts } from '../../runner/log.js';
import { type LogItem, LogItems } from '../../runner/log-items.js';

export type { LogItem };

export interface LogChoice {
  /** Default: the latest, and when following, those after it. */
  attempt?: number;
  raw?: boolean;
  /** Follows the log for as long as this waits and says yes, or until the phase needs no agent any more. */
  pause?(): Promise<boolean>;
}

/** What the agents of `run` printed in a phase. */
export async function* followLogs(
  project: Project,
  caller: Caller,
  id: string,
  choice: LogChoice,
): AsyncGenerator<LogItem> {
  const { raw, pause } = choice;
  const isOver = async (): Promise<boolean> => {
    const { plan, rules } = await readProject(project, new Call('logs', {}, caller));
    const phase = phaseOf(plan, id);
    return !pause || isFinished(phase) || phase.status === 'blocked' || isLocked(phase, rules);
  };
  const logged = loggedAttempts(project, id);
  let attempt = choice.attempt ?? logged.at(-1);
  if ((await isOver()) && !logged.includes(attempt ?? 0)) {
    const hint =
      logged.length > 0
        ? `These attempts have one: ${logged.join(', ')}.`
        : 'Only phaseline run keeps one, in the clone where it ran.';
    throw new Refusal('INVALID_ARGUMENT', `Phase "${id}" has no log${attempt ? ` of attempt ${attempt}` : ''}.`, hint);
  }
  attempt ??= 0;
  let [lines, items] = [new LogLines(agentLog(project, id, attempt)), new LogItems(attempt)];
  for (;;) {
    const ended = await isOver();
    const current: number = attempt;
    const next = loggedAttempts(project, id).find((later) => later > current);
    const isWhole = ended || next !== undefined;
    for (const text of lines.fresh(isWhole)) yield* raw ? [{ is: 'raw', text } as const] : items.of(text);
    if (isWhole) yield* items.flush();
    if (next !== undefined && choice.attempt === undefined) {
      attempt = next;
      [lines, items] = [new LogLines(agentLog(project, id, attempt)), new LogItems(attempt)];
    } else if (isWhole || !(await pause?.())) return;
  }
}
