import type { Command } from 'commander';
import { LIMITS } from '../../plan/limits.js';
import { STATUSES } from '../../plan/phase.js';
import type { RunningRow } from '../../workflow/describe-phase.js';
import { getProjectState, type PhaseRow, type ProjectState } from '../../workflow/get-project-state.js';
import { type Cell, indent, table } from '../columns.js';
import { advice, runOperation } from '../run-operation.js';
import { colour, oneLine, plain } from '../terminal.js';
import { since } from '../time.js';
import { statusCell } from './statuses.js';

type Flags = { status?: string; limit?: number; all?: boolean; cursor?: string; watch?: boolean };

const BAR = 24;

function heading({ name, base, counts, remote_seen }: ProjectState): string[] {
  const title = `${colour.bold(oneLine(name ?? 'Plan'))} ${colour.dim(`on ${oneLine(base)}`)}`;
  if (counts.total === 0) return [title];
  const done = counts.completed + counts.skipped;
  const filled = Math.floor((BAR * done) / counts.total);
  const bar = colour.green('█'.repeat(filled)) + colour.dim('░'.repeat(BAR - filled));
  const parts = STATUSES.filter((status) => counts[status] > 0).map((status) =>
    statusCell(status).paint(`${counts[status]} ${status.replace('_', ' ')}`),
  );
  if (remote_seen)
    parts.push(colour.dim(`remote seen ${Date.parse(remote_seen) ? `${since(remote_seen)} ago` : remote_seen}`));
  return [`${title}  ${bar} ${done}/${counts.total} done`, parts.join(colour.dim(' · '))];
}

function remark(row: PhaseRow, { available, running }: ProjectState): Cell {
  const say = (text: string, paint: (text: string) => string): Cell => ({ text: oneLine(text), paint });
  if (row.progress) return say(`review session, ${row.progress}`, colour.dim);
  if (row.locked) return say('needs unlocking', colour.red);
  if (row.approval === 'denied') return say('denied', colour.red);
  if (running.some(({ id }) => id === row.id)) return '';
  if (row.waits_for) return say(`waits for ${row.waits_for.join(', ')}`, colour.dim);
  if (row.approval === 'required') return say('needs approval', colour.yellow);
  return available.includes(row.id) ? say(row.parallel ? 'ready, parallel' : 'ready', colour.green) : '';
}

function runningRow({ id, executor, machine, attempt, started_at, last_activity, state }: RunningRow): Cell[] {
  const quiet = Date.now() - Date.parse(last_activity) > 15 * 60_000;
  return [
    { text: oneLine(id), paint: colour.bold },
    oneLine(machine ? `${executor} on ${machine}` : executor),
    { text: `attempt ${attempt}, for ${since(started_at)}`, paint: colour.dim },
    { text: `idle ${since(last_activity)}`, paint: quiet ? colour.yellow : colour.dim },
    { text: state ?? '', paint: state === 'checks failed' ? colour.red : colour.yellow },
  ];
}

/** With `height`, phases that do not fit are left out. */
function render(state: ProjectState, { status }: Flags, height = Number.POSITIVE_INFINITY): string {
  const { phases, running, capsule, next_cursor } = state;
  const foot = [
    running.length > 0 &&
      `${colour.bold('Running')}\n${table(
        running.map((row) => ['', ...runningRow(row)]),
        [1, 2],
      ).join('\n')}`,
    capsule &&
      `${colour.bold('Hand-over note')}\n${indent(plain(capsule.text).trim().split('\n').slice(0, 6).join('\n'))}`,
    `${colour.bold('Next:')} ${oneLine(advice(state.next).replace(/^Run: /, ''))}`,
  ].filter(Boolean);
  const shown = phases.slice(0, Math.max(1, height - foot.join('\n\n').split('\n').length - 6));
  const rows = shown.map((row) => [
    statusCell(row.status, row.locked),
    { text: oneLine(row.id), paint: colour.bold },
    oneLine(row.name),
    remark(row, state),
  ]);
  const lines = table(rows, [2, 3]);
  if (shown.length < phases.length) lines.push(colour.dim('… and more'));
  else if (next_cursor) lines.push(colour.dim(`… and more: add --all, or --cursor ${next_cursor}`));
  if (phases.length === 0 && status) lines.push(`No phase is ${oneLine(status)}.`);
  return [heading(state).join('\n'), lines.join('\n'), ...foot].filter(Boolean).join('\n\n');
}

export async function runStatus(command: Command, flags: Flags): Promise<void> {
  const args = { status: flags.status, cursor: flags.cursor, limit: flags.all ? LIMITS.phases : flags.limit };
  const draw = (state: ProjectState, height?: number): string => render(state, flags, height);
  if (flags.watch) await (await import('../watch.js')).watch(command, getProjectState, args, draw);
  else await runOperation(command, getProjectState, args, draw);
}
