import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenTurn } from '../../../core/store/attempt-fields.js';
import type { Attempt } from '../../../core/store/state.js';
import type { Usage } from '../../../model/audit/record.js';
import { addUsage, mergeFigures } from '../../../model/audit/usage.js';
import { awakeSince, awakeTime } from '../../../platform/awake-clock.js';
import { statOf } from '../../../platform/disk/paths.js';
import { GENTLE_SECONDS } from '../../../platform/process/run-command.js';
import { workspaceFor } from '../../../work/workspace/select.js';
import { Transcript } from '../agents/transcript.js';
import { agentLog, LogLines, readerNamed } from '../logs/log-file.js';
import type { Run } from '../run.js';

/** A turn is booked at least this often: an agent that makes no calls of its own would look abandoned to everyone else. */
export const BOOKING_INTERVAL = 30_000;

/** Reads a turn's output, and books what it used to the attempt and to the run. Booking again changes nothing. */
export class UsageMeter {
  readonly transcript: Transcript;
  private readonly lines: LogLines;
  private booked: Usage;

  constructor(
    private readonly run: Run,
    private readonly attempt: Attempt,
    private readonly turn: OpenTurn,
  ) {
    this.transcript = new Transcript(readerNamed(turn.agent), turn.resumed?.reported);
    this.lines = new LogLines(agentLog(run.project, attempt.phase.id, attempt.number), turn.from);
    this.booked = attempt.usage ?? {};
  }

  /** Whether there was new output. */
  read(toEnd = false): boolean {
    const { offset } = this.lines;
    for (const line of this.lines.fresh(toEnd)) this.transcript.add(line);
    return this.lines.offset > offset;
  }

  /** Books the turn so far, and leaves it open. */
  book(): Promise<void> {
    return this.record(awakeSince(this.turn.began), this.turn);
  }

  /** Books the whole turn, which took that long while the machine was awake. */
  close(milliseconds = awakeSince(this.turn.began)): Promise<void> {
    return this.record(milliseconds, undefined);
  }

  private async record(milliseconds: number, open: OpenTurn | undefined): Promise<void> {
    const { run, attempt, turn, transcript } = this;
    const isWork = turn.role === 'work';
    const seconds = Math.max(0, Math.round(milliseconds / 100) / 10);
    const model = isWork && transcript.hasBegun ? (transcript.model ?? turn.model) : undefined;
    const usage = addUsage(turn.before, { ...transcript.usage, seconds, model });
    const id = transcript.hasBegun ? transcript.session : turn.resumed?.id;
    const cwd = workspaceFor(run.project, attempt).folder;
    const session = id ? { agent: turn.agent, id, cwd, reported: transcript.reported } : undefined;
    const fields = { usage, turn: open, ...(isWork && session && { session }) };
    await run.project.updateAttempt(run.call(), attempt, fields);
    run.budget.add(
      attempt.phase.id,
      mergeFigures(usage, this.booked, (now, before) => now - before),
    );
    this.booked = usage;
  }
}

/** Books the turn that a killed run left open. Its agent has had a few seconds to tell what it used. */
export async function bookKilledTurn(run: Run, attempt: Attempt): Promise<void> {
  const { turn, phase, number } = attempt;
  if (!turn) return;
  const meter = new UsageMeter(run, attempt, turn);
  const gone = awakeTime() + (readerNamed(turn.agent).isPlain ? 0 : GENTLE_SECONDS * 1000);
  for (meter.read(); !meter.transcript.end && awakeTime() < gone; meter.read()) await sleep(100);
  meter.read(true);
  const booked = ((attempt.usage?.seconds ?? 0) - (turn.before.seconds ?? 0)) * 1000;
  const untilLastOutput = (statOf(agentLog(run.project, phase.id, number))?.mtimeMs ?? 0) - turn.began;
  // It cannot have worked for longer after the last booking, so any more is a sleep that only the dead run knew of.
  const most = booked + BOOKING_INTERVAL + GENTLE_SECONDS * 1000;
  await meter.close(Math.max(booked, Math.min(untilLastOutput, most)));
}
