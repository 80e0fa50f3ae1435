/** A three-way merge by line that never writes conflict markers. */
import { diffIndices } from 'node-diff3';
import { lineEndOf } from '../../model/text/encoding.js';
import { withLineEnds } from '../../model/text/lines.js';

export type Sides<T> = { ancestor: T | undefined; ours: T; theirs: T };

export function eachSide<T extends object, U>({ ancestor, ours, theirs }: Sides<T>, map: (side: T) => U): Sides<U> {
  return { ancestor: ancestor && map(ancestor), ours: map(ours), theirs: map(theirs) };
}

/** Lines `start` to `end` of the ancestor became `lines`, which begin at line `at` of their side. */
type Hunk = { start: number; end: number; at: number; lines: readonly string[] };

/** Lines that both sides changed differently. */
type LineClash = { ours: string; theirs: string };

const LINE = /[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g;
const splitLines = (text: string): string[] => text.match(LINE) ?? [];
const bare = (line: string): string => line.replace(/\r?\n$|\r$/, '');
const isBlank = (line: string): boolean => line.trim() === '';
const endsLine = (text: string): boolean => text.endsWith('\n') || text.endsWith('\r');
const covers = (hunks: readonly Hunk[], line: number) => hunks.some(({ start, end }) => start <= line && line < end);
const removesText = ({ start, end }: Hunk, ancestor: readonly string[]) => !ancestor.slice(start, end).every(isBlank);

/** Blank lines are left out of the comparison: they match anywhere, and would cut one change into misplaced pieces. */
function hunksOf(ancestor: readonly string[], side: readonly string[]): Hunk[] {
  const filled = (lines: readonly string[]): number[] => lines.flatMap((line, index) => (isBlank(line) ? [] : [index]));
  const [left, right] = [filled(ancestor), filled(side)];
  const textOf = (lines: readonly string[]): string[] => lines.filter((line) => !isBlank(line));
  const changes = diffIndices(textOf(ancestor), textOf(side));
  const hunks: Hunk[] = [];
  let [start, at] = [0, 0];
  const upTo = (matched: number, sideMatched: number): void => {
    let [end, sideEnd] = [matched, sideMatched];
    while (start < end && at < sideEnd && ancestor[start] === side[at]) [start, at] = [start + 1, at + 1];
    while (start < end && at < sideEnd && ancestor[end - 1] === side[sideEnd - 1])
      [end, sideEnd] = [end - 1, sideEnd - 1];
    if (start < end || at < sideEnd) hunks.push({ start, end, at, lines: side.slice(at, sideEnd) });
    [start, at] = [matched + 1, sideMatched + 1];
  };
  let [a, b] = [0, 0];
  for (const { buffer1, buffer2 } of [...changes, { buffer1: [left.length, 0], buffer2: [right.length, 0] } as const]) {
    while (a < buffer1[0]) upTo(left[a++] as number, right[b++] as number);
    [a, b] = [a + buffer1[1], b + buffer2[1]];
  }
  upTo(ancestor.length, side.length);
  return hunks;
}

/** Whether our hunks around theirs already make their change, as they do when a merge is repeated. */
function isAlreadyMade(theirs: Hunk, nearby: readonly Hunk[], ancestor: readonly string[]): boolean {
  for (let line = theirs.start; line < theirs.end; line++) {
    if (!isBlank(ancestor[line] as string) && !covers(nearby, line)) return false;
  }
  const added = theirs.lines.filter((line) => !isBlank(line));
  const ourLines = nearby.flatMap(({ lines }) => lines);
  if (added.length === 0 && removesText(theirs, ancestor)) return ourLines.every(isBlank);
  let found = 0;
  for (const line of ourLines) if (line === added[found]) found++;
  return nearby.length > 0 && found === added.length;
}

/** Their hunk without the blank lines at its edges that ours also changed, which are no reason for a clash. */
function trimmed(theirs: Hunk, nearby: readonly Hunk[], ancestor: readonly string[]): Hunk {
  const isShared = (line: number): boolean => isBlank(ancestor[line] as string) && covers(nearby, line);
  let { start, end } = theirs;
  while (start < end && isShared(end - 1)) end--;
  while (start < end && isShared(start)) start++;
  return { ...theirs, start, end };
}

/** Which of their hunks go into our text, and at which of our lines. */
function placeHunks(ancestor: readonly string[], ours: readonly Hunk[], theirs: readonly Hunk[]) {
  const placed: Hunk[] = [];
  const lost: LineClash[] = [];
  const shiftAfter = (hunk?: Hunk): number => (hunk ? hunk.at + hunk.lines.length - hunk.end : 0);
  let first = 0;
  for (const whole of theirs) {
    // A hunk reaches over the blank lines around it.
    let { start: from, end: to } = whole;
    while (from > 0 && isBlank(ancestor[from - 1] as string)) from--;
    while (to < ancestor.length && isBlank(ancestor[to] as string)) to++;
    while ((ours[first]?.end ?? from) < from) first++;
    let last = first;
    while ((ours[last]?.start ?? to + 1) <= to) last++;
    const nearby = ours.slice(first, last);
    const hunk = trimmed(whole, nearby, ancestor);
    if (isAlreadyMade(hunk, nearby, ancestor)) continue;
    const overlapping = nearby.filter(({ start, end }) => start < hunk.end && hunk.start < end);
    if (overlapping.length > 0 && removesText(hunk, ancestor)) {
      lost.push({ ours: overlapping.flatMap(({ lines }) => lines).join('\n'), theirs: hunk.lines.join('\n') });
      continue;
    }
    const before = overlapping.at(-1) ?? nearby.findLast(({ end }) => end <= hunk.start) ?? ours[first - 1];
    const start = Math.max(hunk.start, before?.end ?? 0) + shiftAfter(before);
    placed.push({ ...hunk, start, end: overlapping.length > 0 ? start : start + hunk.end - hunk.start });
  }
  return { placed, lost };
}

/** Merges by line and never writes markers. Insertions at one place are both kept, ours first; a clash keeps ours. */
export function mergeText(ancestor: string, ours: string, theirs: string): { text: string; lost: LineClash[] } {
  if (ours === ancestor) return { text: theirs, lost: [] };
  if (theirs === ancestor || theirs === ours) return { text: ours, lost: [] };
  const lineBreak = lineEndOf(/[\r\n]/.test(ours) ? ours : theirs);
  const ourLines = splitLines(ours);
  const base = splitLines(ancestor).map(bare);
  const theirHunks = hunksOf(base, splitLines(theirs).map(bare));
  const { placed, lost } = placeHunks(base, hunksOf(base, ourLines.map(bare)), theirHunks);
  const parts: (readonly string[])[] = [];
  let cursor = 0;
  for (const { start, end, lines } of placed) {
    parts.push(ourLines.slice(cursor, start), lines);
    cursor = Math.max(cursor, end);
  }
  parts.push(ourLines.slice(cursor));
  const text = parts.flatMap((lines) => lines.map((line) => (endsLine(line) ? line : line + lineBreak))).join('');
  const isOpenEnded = ours === '' ? !endsLine(theirs) : !endsLine(ours);
  return { text: isOpenEnded ? text.replace(/(?<=[^\r\n])(?:\r\n|\r|\n)$/, '') : text, lost };
}

/** Stands in for a missing ancestor: the lines that both texts begin and end with. */
export function sharedEnds(ours: string, theirs: string): string {
  const [a = [], b = []] = [ours, theirs].map((text) => splitLines(withLineEnds(text, '\n')));
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return a.slice(0, head).join('') + a.slice(a.length - tail).join('');
}
