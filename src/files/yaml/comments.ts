import { lineEndOf } from '../encoding.js';
import { lineStart, nextLine } from '../lines.js';
import { nodesIn, type Span, type YamlNode } from './nodes.js';
import { applySplices, insertion, type Splice } from './splices.js';

export type Comment = { offset: number; text: string };

/** The comments in a stretch of YAML. `nodes` are those that lie there, since a `#` inside a scalar is text. */
export function commentsIn(text: string, { start, end }: Span, nodes: readonly YamlNode[]): Comment[] {
  const blanks = nodes
    .flatMap((node) => [...nodesIn(node)])
    .flatMap((node) => {
      if (node.kind !== 'scalar' || node.start < start || node.end > end) return [];
      const from = node.style === 'block' ? Math.min(node.end, nextLine(text, node.start)) : node.start;
      return [{ start: from - start, end: node.end - start, text: 'x'.repeat(node.end - from) }];
    });
  const found = applySplices(text.slice(start, end), blanks).matchAll(/(?<![^\s])#[^\r\n]*/g);
  return [...found].map((match) => ({ offset: start + match.index, text: match[0].trimEnd() }));
}

/** Insertions that put the comments which a splice would take with its `nodes` on lines of their own, just above. */
export function rescueComments(text: string, splice: Splice, nodes: readonly YamlNode[]): Splice[] {
  if (!text.slice(splice.start, splice.end).includes('#')) return [];
  const line = lineStart(text, splice.start);
  const margin = /^ *(?=\S)/m.exec(text.slice(line, splice.end))?.[0] ?? '';
  return commentsIn(text, splice, nodes)
    .filter((comment) => !splice.text.includes(comment.text))
    .map((comment) => insertion(line, margin + comment.text + lineEndOf(text)));
}
