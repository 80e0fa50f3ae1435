/** A line of a Markdown file. `text` has no line end; `raw` is as saved. */
export type SavedLine = { raw: string; text: string; number: number; fenced: boolean };

/** A run of empty lines is one item, so that a file of nothing else takes no memory. */
export function splitLines(text: string): SavedLine[] {
  let next = 1;
  return (text.match(/[^\r\n]+(?:\r\n?|\n)?|[\r\n]+/g) ?? []).map((raw) => {
    const line = { raw, text: raw.trimEnd(), number: next, fenced: false };
    next += line.text === '' ? countLineEnds(raw) : 1;
    return line;
  });
}

function countLineEnds(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at++)
    if (text[at] === '\n' || (text[at] === '\r' && text[at + 1] !== '\n')) count++;
  return count;
}

export function joinLines(lines: readonly SavedLine[]): string {
  return lines.map(({ raw }) => raw).join('');
}

/** Fences inside lists and quotes are passed over: all that we look for starts at the margin. */
const FENCE_OPEN = /^ ?(`{3,}(?=[^`]*$)|~{3,})/;
const FENCE_CLOSE = /^ {0,3}(`{3,}|~{3,})$/;

/**
 * Marks the lines of code blocks. A fence that never closes is taken for a slip, so that it cannot swallow the log;
 * the first such fence is returned.
 */
export function markFences(lines: readonly SavedLine[]): string | undefined {
  const unclosed: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const fence = FENCE_OPEN.exec(lines[at]?.text ?? '')?.[1];
    if (fence === undefined || unclosed.some((shorter) => fence.startsWith(shorter))) continue;
    let end = at + 1;
    while (end < lines.length && !FENCE_CLOSE.exec(lines[end]?.text ?? '')?.[1]?.startsWith(fence)) end++;
    if (end === lines.length) {
      unclosed.push(fence);
      continue;
    }
    for (const line of lines.slice(at, end + 1)) line.fenced = true;
    at = end;
  }
  return unclosed[0];
}

/** Marks the lines of comments like code: a record that a reader cannot see is not there. True if one stays open. */
export function markComments(lines: readonly SavedLine[]): boolean {
  let open = false;
  for (const line of lines) {
    open ||= !line.fenced && /^ {0,3}<!--(?!.*-->)/.test(line.text);
    line.fenced ||= open;
    open &&= !line.text.includes('-->');
  }
  return open;
}
