// A whole history session as `history info` and `history export` give it.

import type { HandoverNote, HistoryEntry } from '../../core/history/entry.js';
import { type HistoryTree, lineTo } from '../../core/history/tree.js';
import { quotedBlock, span } from '../../files/audit-log/quoting.js';
import { addTo } from '../../model/collections.js';
import { isJsonObject, type Json, type JsonObject } from '../../model/json.js';

/** Other tools give a total, or input and output apart. */
function countOf(tokens: Json | undefined): number {
  if (typeof tokens === 'number') return tokens;
  if (!isJsonObject(tokens)) return 0;
  const counts = Object.entries(tokens).filter((entry): entry is [string, number] => typeof entry[1] === 'number');
  return counts.find(([key]) => /^total/i.test(key))?.[1] ?? counts.reduce((sum, [, count]) => sum + count, 0);
}

export function historyInfo(tree: HistoryTree) {
  const { session, created, head, entries, carried, statuses } = tree;
  const capsulesOf = (some: readonly HistoryEntry[]): HandoverNote[] => [
    ...carried,
    ...some.flatMap(({ capsules }) => capsules),
  ];
  const capsules = capsulesOf(entries);
  const latest = capsulesOf(lineTo(tree, head ?? '')).findLast(({ phase }) => phase === undefined);
  const latestOfPhase = new Map(capsules.map((capsule) => [capsule.phase, capsule]));
  const isActive = (each: HandoverNote) => each === (each.phase === undefined ? latest : latestOfPhase.get(each.phase));
  const parents = new Set(entries.map(({ parent }) => parent));
  return {
    session,
    created,
    head: head ?? null,
    turns: entries.length,
    /** How many ends the tree has. */
    branches: entries.filter(({ id }) => !parents.has(id)).length,
    checkpoints: entries.flatMap(({ checkpoints }) => checkpoints),
    refusals: statuses.filter(({ status }) => status === 'refused').length,
    model: tree.model ?? null,
    /** The sum of the counts that entries gave. */
    tokens: entries.reduce((sum, { tokens }) => sum + countOf(tokens), 0),
    /** `active` marks those that come back: the latest of the current line, and each phase's latest. */
    capsules: capsules.map((capsule) => ({ ...capsule, active: isActive(capsule) })),
  };
}

export function historyAsJson({ session, created, model, head, entries, statuses, carried }: HistoryTree): JsonObject {
  return {
    session,
    created,
    model: model ?? null,
    head: head ?? null,
    turns: entries.map((entry) => ({ ...entry, parent: entry.parent ?? null })),
    statuses: statuses.map(({ seen: _headHint, ...status }) => status),
    carried,
  };
}

function field(label: string, value: Json | undefined): string[] {
  if (value === undefined || value === null || value === '') return [];
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.includes('\n') ? [`- ${label}:`, ...quotedBlock(text)] : [`- ${label}: ${span(text)}`];
}

function capsuleLines({ phase, text }: HandoverNote): string[] {
  return field(phase === undefined ? 'Capsule' : `Capsule for ${span(phase)}`, text);
}

function entryLines(entry: HistoryEntry, place: string): string[] {
  return [
    '',
    `## ${span(entry.id)} ${span(entry.label)}${place}`,
    '',
    ...field('Time', entry.timestamp),
    ...field('Parent', entry.parent),
    ...field('Tool', entry.tool),
    ...field('Arguments', entry.args),
    ...field('Result', entry.result),
    ...field('Landed as', entry.landed?.commit),
    ...field('Rewound from', entry.abandoned),
    ...entry.checkpoints.flatMap((label) => field('Checkpoint', label)),
    ...field('Model', entry.model),
    ...field('Tokens', entry.tokens),
    ...entry.decisions.flatMap((decision) => field('Decision', decision)),
    ...entry.capsules.flatMap(capsuleLines),
  ];
}

/** Every entry in the order written. All text is quoted, since the file may be anyone's. */
export function historyAsMarkdown(tree: HistoryTree): string {
  const { session, created, model, turns, tokens, refusals } = historyInfo(tree);
  const current = new Set(lineTo(tree, tree.head ?? ''));
  const placeOf = (entry: HistoryEntry): string =>
    entry.id === tree.head ? ' (head)' : current.has(entry) ? '' : ' (abandoned)';
  const lines = [
    `# History ${span(session)}`,
    '',
    ...field('Created', created),
    ...field('Model', model),
    `- Turns: ${turns}`,
    `- Refused calls: ${refusals}`,
    ...field('Tokens', tokens || undefined),
    ...tree.carried.flatMap(capsuleLines),
    ...tree.entries.flatMap((entry) => entryLines(entry, placeOf(entry))),
  ];
  return `${lines.join('\n')}\n`;
}

/** An entry's row: the lines to draw before it, and whether it is on the way to the head. */
type TreeRow = { entry: HistoryEntry; lines: string; current: boolean };

/** Deeper branches are not indented further, so that no file can make the drawing quadratic. */
const WIDEST = 60;

/** Lays the tree out from the top. A line of entries keeps its column; at a fork, the way to the head goes straight on. */
export function layOutTree(tree: HistoryTree): TreeRow[] {
  const current = new Set(lineTo(tree, tree.head ?? ''));
  const children = new Map<string | undefined, HistoryEntry[]>();
  for (const entry of tree.entries) addTo(children, entry.parent, entry);
  const waiting: { entry: HistoryEntry; lines: string; below: string }[] = [];
  const branchOut = (parent: string | undefined, column: string): void => {
    const entries = children.get(parent) ?? [];
    const straight = entries.find((entry) => current.has(entry)) ?? entries.at(-1);
    if (straight) waiting.push({ entry: straight, lines: column, below: column });
    const below = column.length < WIDEST ? `${column}│ ` : column;
    for (const entry of entries.toReversed())
      if (entry !== straight) waiting.push({ entry, lines: `${column}├─`, below });
  };
  const rows: TreeRow[] = [];
  branchOut(undefined, '');
  for (let next = waiting.pop(); next; next = waiting.pop()) {
    rows.push({ entry: next.entry, lines: next.lines, current: current.has(next.entry) });
    branchOut(next.entry.id, next.below);
  }
  return rows;
}
