// The history as lines and as a tree, a comparison of two entries, and a session in brief.

import type { SessionSummary } from '../../../core/history/sessions.js';
import type { HistoryTree, PhaseDifference } from '../../../core/history/tree.js';
import type { Comparison } from '../../../features/history/get-history.js';
import { type EntryRow, entryRow } from '../../../features/history/get-history.js';
import type { historyInfo } from '../../../features/history/render.js';
import { layOutTree } from '../../../features/history/render.js';
import type { Json } from '../../../model/json.js';
import { counted, some } from '../../../model/names.js';
import { bold, colour, oneLine, plain } from '../terminal/output.js';

const NO_TURNS = 'No turns yet. Every change that phaseline makes adds one.';

function minuteOf(timestamp: string): string {
  const zoned = /^\d{4}-\d\d-\d\d[T ].*(Z|[+-]\d\d:?\d\d)$/.test(timestamp);
  const time = (zoned && new Date(timestamp).toJSON()) || timestamp;
  return oneLine(time).replace(/^(\d{4}-\d\d-\d\d)T(\d\d:\d\d).*Z$/, '$1 $2Z');
}

function turnLine({ id, label, timestamp, checkpoint, capsule, landed, abandoned }: EntryRow): string {
  const notes = [
    checkpoint && 'checkpoint',
    capsule && 'capsule',
    landed && `landed ${landed.slice(0, 12)}`,
    abandoned && `left ${abandoned}`,
  ].filter(Boolean);
  const name = checkpoint ? bold(label) : oneLine(label);
  const note = notes.length > 0 ? colour.cyan(`(${oneLine(notes.join(', '))})`) : '';
  return [colour.yellow(oneLine(id)), colour.dim(minuteOf(timestamp)), name, note].filter(Boolean).join('  ');
}

export function renderTurns({ head, total, turns }: { head: string | null; total: number; turns: EntryRow[] }): string {
  const earlier = total - turns.length;
  const lines = turns.map((row) => `${row.id === head ? '*' : ' '} ${turnLine(row)}`);
  if (earlier > 0) lines.unshift(colour.dim(`  ${counted(earlier, 'earlier turn')}; phaseline history tree shows all`));
  return lines.join('\n') || NO_TURNS;
}

export function renderTree(tree: HistoryTree): string {
  const rows = layOutTree(tree).map(({ entry: turn, lines, current }) => {
    const mark = turn.id === tree.head ? colour.green(colour.bold('*')) : current ? '●' : '○';
    return `${lines}${mark} ${turnLine(entryRow(turn))}`;
  });
  return rows.join('\n') || NO_TURNS;
}

export function renderInfo(info: ReturnType<typeof historyInfo>): string {
  const facts = {
    Session: info.session,
    Created: info.created ? minuteOf(info.created) : 'unknown',
    Turns: info.branches > 1 ? `${info.turns}, on ${info.branches} branches` : info.turns,
    Head: info.head ?? 'none',
    Refusals: info.refusals,
    Model: info.model ?? 'not given',
    Tokens: info.tokens || 'not given',
    Checkpoints: some(info.checkpoints, 20) || 'none',
    Capsules: info.capsules.length,
  };
  const capsules = info.capsules.map(({ label, phase, turn, text, active }) => {
    const about = [`turn ${turn}`, phase !== undefined && `phase ${phase}`, active && 'active'].filter(Boolean);
    return `\n${colour.bold(oneLine(label) || 'Capsule')} (${oneLine(about.join(', '))})\n${plain(text).trimEnd().replace(/^/gm, '  ')}`;
  });
  const lines = Object.entries(facts).map(([name, value]) => `${name.padEnd(13)}${oneLine(value)}`);
  return [...lines, ...capsules].join('\n');
}

function differenceOf({ id, a, b }: PhaseDifference): string {
  if (!a || !b) return `${id}: only in ${a ? 'A' : 'B'}`;
  const shown = (key: string, value: Json | undefined = null): string => {
    if (value === null) return 'none';
    return typeof value === 'string' ? value.slice(0, key === 'landed' ? 12 : 80) : JSON.stringify(value);
  };
  const changes = Object.keys({ ...a, ...b }).map((key) => `${key} ${shown(key, a[key])} → ${shown(key, b[key])}`);
  return `${id}: ${changes.join(', ')}`;
}

export function renderComparison({ a, b, ancestor, only_a, only_b, phases, files }: Comparison): string {
  const section = (name: string, items: readonly string[]): string[] =>
    items.length === 0 ? [`${name}: the same`] : [`${name}:`, ...items.map((item) => `  ${oneLine(item)}`)];
  return [
    oneLine(`A: ${a.id} ${a.label} (${counted(only_a, 'turn')} of its own)`),
    oneLine(`B: ${b.id} ${b.label} (${counted(only_b, 'turn')} of its own)`),
    ancestor ? oneLine(`They part at ${ancestor.id} ${ancestor.label}`) : 'They have no turn in common.',
    ...section('Phases', phases.map(differenceOf)),
    ...(files ? section('Files', files) : ['Files: not known without the commits of both turns']),
  ].join('\n');
}

export function sessionLine(session: SessionSummary & { current: boolean }): string {
  const { id, updated, turns, label = '', current } = session;
  const cells = [colour.yellow(id), colour.dim(minuteOf(updated)), counted(turns, 'turn').padStart(10), oneLine(label)];
  return `${current ? '*' : ' '} ${cells.join('  ')}`.trimEnd();
}
