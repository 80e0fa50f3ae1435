// One file's diff, with syntax colours and line comments.

import { Fragment, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { colour, SyntaxToken } from '../colours.js';
import { addressOf } from '../state/api.js';
import { Paged } from '../widgets/basics.js';
import {
  type Comments,
  commentOn,
  isSamePlace,
  type LineComment,
  type PatchLine,
  placeOf,
  readPatch,
} from './patch.js';

type Colours = { colour: typeof colour };

/** Beyond these, colouring would hold up the page. */
const MOST = { lines: 5000, line: 2000 };

let loading: Promise<Colours> | undefined;

function hunksOf(lines: readonly PatchLine[]): PatchLine[][] {
  const hunks: PatchLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'note') hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks;
}

/** The tokens of a file's lines, once they are known. Each side of a hunk is read as one text. */
function useColours(path: string, lines: readonly PatchLine[]): ReadonlyMap<PatchLine, SyntaxToken[]> {
  const [colours, setColours] = useState<Colours>();
  useEffect(() => {
    loading ??= import(addressOf('/colours.js'));
    // The diff reads well enough without them.
    loading.then(setColours, () => {});
  }, []);
  return useMemo(() => {
    const tokens = new Map<PatchLine, SyntaxToken[]>();
    if (!colours || lines.length > MOST.lines || lines.some(({ text }) => text.length > MOST.line)) return tokens;
    const sides = hunksOf(lines).flatMap((hunk) =>
      ['added', 'removed'].map((other) => hunk.filter(({ kind }) => kind !== other)),
    );
    for (const side of sides) {
      const texts = side.map(({ text }) => text);
      const rows = colours.colour(path, texts);
      for (const [at, line] of side.entries()) if (rows?.[at]) tokens.set(line, rows[at]);
    }
    return tokens;
  }, [colours, path, lines]);
}

function Code({ text, tokens }: { text: string; tokens?: SyntaxToken[] }): JSX.Element {
  return useMemo(
    () => (
      <code>
        {tokens?.map((token, at) => (
          <span key={at} class={token.kind}>
            {token.text}
          </span>
        )) ?? text}
      </code>
    ),
    [text, tokens],
  );
}

function CommentBox({ comment, comments, isNew }: { comment: LineComment; comments: Comments; isNew: boolean }) {
  const field = useRef<HTMLTextAreaElement>(null);
  // A plain effect waits for the next frame, and the first letters typed would be lost.
  useLayoutEffect(() => (isNew ? field.current?.focus() : undefined), [isNew]);
  const others = comments.all.filter((other) => other !== comment);
  const toLine = (): void =>
    field.current?.parentElement?.previousElementSibling?.querySelector<HTMLElement>('button')?.focus();
  const remove = (): void => {
    toLine();
    comments.set(others);
  };
  return (
    <div class="comment">
      <textarea
        ref={field}
        rows={2}
        aria-label={`Comment on ${placeOf(comment)}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={({ currentTarget }) => comments.set([...others, { ...comment, text: currentTarget.value }])}
        onKeyDown={(event) => {
          if (event.key !== 'Escape') return;
          event.stopPropagation();
          (comment.text ? toLine : remove)();
        }}
      />
      <button type="button" onClick={remove}>
        Remove
      </button>
    </div>
  );
}

/** A file is one stop for Tab, and the arrow keys go through its lines. */
function stepThroughLines(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  const button = event.currentTarget as HTMLElement;
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = [...(button.closest('.file')?.querySelectorAll<HTMLElement>('button.number') ?? [])];
  buttons[buttons.indexOf(button) + step]?.focus();
  event.preventDefault();
  event.stopPropagation();
}

/** One file's patch. With `comments`, a line's number opens a comment on it. */
export function Diff({ path, patch, comments }: { path: string; patch: string; comments?: Comments }): JSX.Element {
  const lines = useMemo(() => readPatch(patch)[0]?.lines ?? [], [patch]);
  const colours = useColours(path, lines);
  const [chosen, choose] = useState<PatchLine>();
  const first = lines.find(({ kind }) => kind === 'added' || kind === 'removed');
  return (
    <Paged items={lines} step={300}>
      {(line, index) => {
        const place = comments && line.kind !== 'note' ? commentOn(path, line) : undefined;
        const comment = place && comments?.all.find((other) => isSamePlace(other, place));
        return (
          <Fragment key={index}>
            <div class={`line ${line.kind}`}>
              {place && comments ? (
                <button
                  type="button"
                  class="number"
                  data-number={line.number}
                  aria-label={`Comment on ${placeOf(place)}`}
                  title="Comment on this line"
                  tabIndex={line === first ? 0 : -1}
                  onKeyDown={stepThroughLines}
                  onClick={({ currentTarget }) => {
                    choose(line);
                    if (comment) currentTarget.parentElement?.nextElementSibling?.querySelector('textarea')?.focus();
                    else comments.set([...comments.all, place]);
                  }}
                />
              ) : (
                <span class="number" data-number={line.number} />
              )}
              <Code text={line.text} tokens={colours.get(line)} />
            </div>
            {comment && comments && <CommentBox comment={comment} comments={comments} isNew={line === chosen} />}
          </Fragment>
        );
      }}
    </Paged>
  );
}
