import { Fragment, type JSX } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Token } from './colours.js';
import { type Comments, commentOn, isSamePlace, type LineComment, placeOf } from './comments.js';
import { Paged } from './parts.js';
import { type PatchLine, readPatch } from './patch.js';
import { useColours } from './use-colours.js';

function Code({ text, tokens }: { text: string; tokens?: Token[] }): JSX.Element {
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
