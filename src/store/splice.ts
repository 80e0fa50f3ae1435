/** The bytes of `before` from `start` to `end` became `text`. */
type Stretch = { start: number; end: number; text: string };

function stretchChanged(before: string, after: string): Stretch {
  const shorter = Math.min(before.length, after.length);
  let [start, kept] = [0, 0];
  while (start < shorter && before[start] === after[start]) start++;
  while (kept < shorter - start && before[before.length - 1 - kept] === after[after.length - 1 - kept]) kept++;
  return { start, end: before.length - kept, text: after.slice(start, after.length - kept) };
}

/**
 * Two changes to a plan put together without parsing it, which is quick enough to get in between the saves of a busy
 * editor. Undefined unless a line that starts a phase or ends the front matter lies between them.
 */
export function spliceApart(ancestor: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  const before = ancestor.toString('latin1');
  const [a, b] = [stretchChanged(before, ours.toString('latin1')), stretchChanged(before, theirs.toString('latin1'))];
  const [first, second] = a.start <= b.start ? [a, b] : [b, a];
  const between = before.slice(first.end, second.start);
  if (!/(- id:.*|\n---)\r?\n/.test(between)) return undefined;
  const text = before.slice(0, first.start) + first.text + between + second.text + before.slice(second.end);
  return Buffer.from(text, 'latin1');
}
