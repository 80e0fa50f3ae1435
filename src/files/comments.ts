import { lineEndOf } from './encoding.js';
import { findBlock, parseFrontMatter } from './front-matter-block.js';
import { type Comment, commentsIn } from './yaml/comments.js';
import { applySplices, insertion } from './yaml/splices.js';

/** Everything in the front matter that could be a comment. Telling for sure takes a parse. */
function possibleComments(file: string, text: string): Comment[] {
  const block = findBlock(file, text);
  return block ? commentsIn(text, block, []) : [];
}

function commentsOf(file: string, text: string): Comment[] {
  const { block, root } = parseFrontMatter(file, text);
  return block ? commentsIn(text, block, root ? [root] : []) : [];
}

/** The comments that a side wrote since the ancestor, and that the merged text lacks. */
export function lostComments(file: string, ancestor: string, side: string, merged: string): Comment[] {
  const lostAmong = (find: typeof commentsOf): Comment[] => {
    const known = new Set([...find(file, ancestor), ...find(file, merged)].map(({ text }) => text));
    return find(file, side).filter(({ text }) => !known.has(text));
  };
  return lostAmong(possibleComments).length === 0 ? [] : lostAmong(commentsOf);
}

/** Adds each comment on a line of its own, at the start of the line at its offset. */
export function withComments(text: string, comments: readonly Comment[], indent = 0): string {
  const lineBreak = lineEndOf(text);
  const lines = comments.map((comment) => insertion(comment.offset, ' '.repeat(indent) + comment.text + lineBreak));
  return applySplices(text, lines);
}
