/** Edits the top-level keys of front matter in place. */
import { isDeepStrictEqual } from 'node:util';
import { entriesOf, type Json, type JsonObject } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { Refusal, unlessUnreadable } from '../../model/refusal.js';
import { ruleKey } from '../../model/spellings.js';
import { lineEndOf } from '../../model/text/encoding.js';
import { asWritten, type KeyChanges, YamlEditor } from '../yaml/editor.js';
import { toJson } from '../yaml/nodes.js';
import { renderPair } from '../yaml/render.js';
import { applySplices, type Comment, commentsIn, insertion } from '../yaml/splices.js';
import { type FrontMatter, findBlock, parseBlock, parseFrontMatter, readFrontMatter } from './read.js';

/** Sets keys at the top level of the front matter, which is created if need be. */
export function setTopKeys(
  editor: YamlEditor,
  changes: KeyChanges,
  { block, root }: FrontMatter,
  asRules = false,
): void {
  if (root) {
    editor.setKeys(root, changes, asRules ? identifyRule : undefined);
    return;
  }
  const { lineBreak } = editor.style;
  const added = entriesOf(Object.fromEntries(changes));
  const yaml = added.map(([key, value]) => renderPair(key, value, editor.style, 0) + lineBreak).join('');
  const top = Number(editor.text.startsWith('\ufeff'));
  if (block) editor.splice(block.end, block.end, yaml);
  else if (yaml !== '') editor.splice(top, top, `---${lineBreak}${yaml}---${lineBreak}`);
}

export const identifyRule = (key: string): string => ruleKey(key) ?? key;

/** Sets top-level keys under whatever spelling the file has for SPEC.md's. The caller must check the result. */
export function setRules(file: string, text: string, changes: KeyChanges): string {
  const [editor, frontMatter] = [new YamlEditor(text, true), parseFrontMatter(file, text)];
  setTopKeys(editor, changes, frontMatter, true);
  return editor.finish(frontMatter.root);
}

function isTooDeep(value: unknown, depth = 1): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth > LIMITS.yamlDepth || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** Refuses, before anything recurses into them, values that could not be read back. */
export function checkDepth(file: string, values: unknown): void {
  if (!isTooDeep(values)) return;
  const message = `A value for ${file} is nested more than ${LIMITS.yamlDepth} levels deep.`;
  throw new Refusal('LIMIT_EXCEEDED', message, 'Give a flatter value.');
}

/**
 * Tries an edit with block scalars for long texts, then with every text on one line. `attempt` reads its result again, and gives
 * nothing if that is not what was intended.
 */
export function checkedEdit<T>(file: string, wanted: () => string, attempt: (oneLine: boolean) => T | undefined): T {
  for (const oneLine of [false, true]) {
    const result = unlessUnreadable(() => attempt(oneLine));
    if (result !== undefined) return result;
  }
  const message = `${file} is written in a way that cannot be edited without changing other values.`;
  throw new Refusal('PLAN_INVALID', message, `Edit ${file} by hand: ${wanted()}.`);
}

export function withoutNulls(data: JsonObject): Record<string, Json> {
  return Object.fromEntries(entriesOf(data).filter(([, value]) => value !== null));
}

/** Changes only the bytes of the top-level values that differ; `null` removes a key. */
export function setFrontMatterValues(file: string, text: string, values: Record<string, Json>): string {
  checkDepth(file, values);
  const { block, root } = parseFrontMatter(file, text);
  const before = root ? (toJson(root) as JsonObject) : {};
  const intended = withoutNulls({ ...before, ...(asWritten(values) as JsonObject) });
  const changes = new Map(entriesOf(values).map(([key, value]) => [key, value ?? undefined]));
  const wanted = (): string => `set ${[...changes.keys()].join(', ')} in its front matter`;
  return checkedEdit(file, wanted, (oneLine) => {
    const editor = new YamlEditor(text, oneLine);
    setTopKeys(editor, changes, { block, root });
    const edited = editor.finish(root);
    return isDeepStrictEqual(withoutNulls(readFrontMatter(file, edited).data), intended) ? edited : undefined;
  });
}

/** Without a parse, this is everything that could be a comment. */
function commentsOf(file: string, text: string, parses: boolean): Comment[] {
  const block = findBlock(file, text);
  const root = parses ? parseBlock(file, text, block) : undefined;
  return block ? commentsIn(text, block, root ? [root] : []) : [];
}

/** The comments that a side wrote since the ancestor, and that the merged text lacks. */
export function lostComments(file: string, ancestor: string, side: string, merged: string): Comment[] {
  const lost = (parses: boolean): Comment[] => {
    const known = new Set([ancestor, merged].flatMap((text) => commentsOf(file, text, parses)).map(({ text }) => text));
    return commentsOf(file, side, parses).filter(({ text }) => !known.has(text));
  };
  return lost(false).length === 0 ? [] : lost(true);
}

/** Adds each comment on a line of its own, at the start of the line at its offset. */
export function withComments(text: string, comments: readonly Comment[], indent = 0): string {
  const lineBreak = lineEndOf(text);
  const lines = comments.map((comment) => insertion(comment.offset, ' '.repeat(indent) + comment.text + lineBreak));
  return applySplices(text, lines);
}
