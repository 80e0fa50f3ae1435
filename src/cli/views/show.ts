import type { Command } from 'commander';
import { isJsonObject, type Json, type JsonObject } from '../../plan/json.js';
import type { Reply } from '../../workflow/call/operation.js';
import type { RunningRow } from '../../workflow/describe-phase.js';
import { getPhase } from '../../workflow/get-phase.js';
import { indent, table } from '../columns.js';
import { advice, runOperation } from '../run-operation.js';
import { colour, oneLine, plain } from '../terminal.js';
import { since } from '../time.js';
import { painted, statusCell } from './statuses.js';

/** Shown elsewhere on the page, or of no use to a reader. */
const NOT_FIELDS = new Set(
  'id phase_id name status locked description brief running previous_attempts changed_files last_check cannot_start approved_for'.split(
    ' ',
  ),
);

function valueText(value: Json | undefined): string {
  if (Array.isArray(value)) return value.map(valueText).join(', ');
  if (!isJsonObject(value)) return oneLine(value ?? '');
  const given = Object.entries(value).filter(([, inner]) => inner !== undefined);
  return given.map(([key, inner]) => `${oneLine(key)} ${valueText(inner)}`).join(', ');
}

/** A phase's fields, without those that are at their defaults. */
export function fieldLines(phase: JsonObject): string[] {
  const rows = Object.entries(phase)
    .filter(([key, value]) => !NOT_FIELDS.has(key) && value && valueText(value) !== '' && value !== 'unreviewed')
    .map(([key, value]) => [{ text: oneLine(key), paint: colour.dim }, valueText(value)]);
  return table(rows);
}

export function section(title: string, body: string | undefined): string {
  return body?.trim() ? `${colour.bold(title)}\n${indent(body.trimEnd())}` : '';
}

export function attemptLines(attempts: readonly JsonObject[]): string {
  const describe = ({ attempt, outcome, date, executor, error, summary, saved_ref }: JsonObject): string => {
    const how = (outcome === 'failed' ? colour.red : colour.green)(oneLine(outcome));
    const words = [error ?? summary, saved_ref && `Its work is in ${saved_ref}`].filter(Boolean).join('\n');
    return `#${oneLine(attempt)} ${how} ${colour.dim(oneLine(`${date}, ${executor}`))}\n${indent(plain(words))}`;
  };
  return attempts.map(describe).join('\n');
}

function runningLines({ executor, attempt, branch, workspace, last_activity, state }: RunningRow): string {
  const who = `${executor}, attempt ${attempt}, idle ${since(last_activity)}${state ? `, ${state}` : ''}`;
  return [who, `on ${branch}${workspace ? ` in ${workspace}` : ''}`].map(oneLine).join('\n');
}

function render(phase: Reply<typeof getPhase>): string {
  const { id, name, status, locked, running, cannot_start } = phase;
  const title = `${colour.bold(oneLine(id))}  ${oneLine(name)}  ${painted(statusCell(status, locked))}`;
  return [
    `${title}\n${indent(fieldLines(phase).join('\n'))}`,
    section('Brief', plain(phase.brief)),
    section(running?.state === 'parked' ? 'Parked' : 'Running', running && runningLines(running)),
    section('Changed files', phase.changed_files.map(oneLine).join('\n')),
    section('Last check', plain(phase.last_check ?? '')),
    section('Attempts', attemptLines(phase.previous_attempts)),
    section(
      'Cannot start',
      cannot_start && `${advice(String(cannot_start.message))}\n${advice(String(cannot_start.hint))}`,
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

export async function runShow(command: Command, phase_id: string): Promise<void> {
  await runOperation(command, getPhase, { phase_id }, render);
}
