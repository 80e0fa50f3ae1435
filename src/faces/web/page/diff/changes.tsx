import { type ComponentChildren, Fragment, type JSX } from 'preact';
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { ChangedFile, ChangedFileLists as FileLists } from '../../../../features/phases/dashboard-panel.js';
import type { SyntaxToken } from '../colours.js';
import { addressOf, type Live, type Read } from '../state.js';
import { Badge, Button, count, figure, Notice, ProblemNotice, Section } from '../widgets/basics.js';
import { More, Paged } from '../widgets/lists.js';
import {
  type Comments,
  commentOn,
  isSamePlace,
  type LineComment,
  nameOf,
  type PatchLine,
  placeOf,
  readPatch,
} from './patch.js';

type Colours = typeof import('../colours.js');

/** Beyond these, colouring would hold up the page. */
const MOST = { lines: 5000, line: 2000 };

let loading: Promise<Colours> | undefined;

/** The old and the new side of each hunk. */
function sidesOf(lines: readonly PatchLine[]): PatchLine[][] {
  const hunks: PatchLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'note') hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks.flatMap((hunk) => ['added', 'removed'].map((other) => hunk.filter(({ kind }) => kind !== other)));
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
    for (const side of sidesOf(lines)) {
      const texts = side.map(({ text }) => text);
      const rows = colours.colour(path, texts);
      for (const [at, line] of side.entries()) if (rows?.[at]) tokens.set(line, rows[at]);
    }
    return tokens;
  }, [colours, path, lines]);
}

function Code({ text, tokens }: { text: string; tokens?: SyntaxToken[] }): JSX.Element {
  const span = (token: SyntaxToken, at: number) => (
    <span key={at} class={token.kind}>
      {token.text}
    </span>
  );
  return useMemo(() => <code>{tokens?.map(span) ?? text}</code>, [text, tokens]);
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
      <Button onClick={remove}>Remove</Button>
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
function Diff({ path, patch, comments }: { path: string; patch: string; comments?: Comments }): JSX.Element {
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

type Group = keyof FileLists;

const FILES_AT_FIRST = 300;
const LISTED = ['committed', 'controls', 'uncommitted'] as const;
const BADGES: Partial<Record<Group, string>> = { controls: 'lands too', uncommitted: 'not committed' };

function FileLine({ file }: { file: ChangedFile }): JSX.Element {
  return (
    <>
      <span>{nameOf(file)}</span> {file.binary ? <Badge>binary</Badge> : <ins>+{figure(file.added)}</ins>}{' '}
      {!file.binary && <del>−{figure(file.removed)}</del>}{' '}
      {(file.change === 'added' || file.change === 'deleted') && <Badge>{file.change}</Badge>}{' '}
      {file.protected && <Badge tone="bad">protected</Badge>}{' '}
      {file.out_of_scope && <Badge tone="person">out of scope</Badge>}
    </>
  );
}

/** A file's id names its patch, so that is fetched once. */
function usePatch(phase_id: string, { id, patch }: ChangedFile, isWanted: boolean): Live<{ patch: string }> {
  const [fetched, setFetched] = useState<Live<{ patch: string }> & { id?: string }>({});
  useEffect(() => {
    if (!isWanted || patch !== undefined || (fetched.id === id && fetched.data)) return undefined;
    const leaving = new AbortController();
    const problem = { code: 'OFFLINE', message: 'This file could not be read.', hint: 'Open it again.' };
    fetch(addressOf('/api/patch', { phase_id, id }), { signal: leaving.signal })
      .then((response) => response.json())
      .then(
        (body) => setFetched(body.error ? { id, problem: body.error } : { id, data: body }),
        () => leaving.signal.aborted || setFetched({ id, problem }),
      );
    return () => leaving.abort();
  }, [id, isWanted]);
  if (patch !== undefined) return { data: { patch } };
  return fetched.id === id ? fetched : {};
}

type FileProps = { data: Read<'panel'>; group: Group; file: ChangedFile; comments?: Comments };

function FileDiff({ data: { phase, taken_off }, group, file, comments }: FileProps): JSX.Element {
  const [open, setOpen] = useState(!taken_off && file.patch !== undefined);
  const { data, problem } = usePatch(phase.id, file, open);
  const toggle = ({ currentTarget }: Event): void => setOpen((currentTarget as HTMLDetailsElement).open);
  return (
    <details id={anchorOf(group, file)} class="file" open={open} onToggle={toggle}>
      <summary>
        <FileLine file={file} />
      </summary>
      {open && data && <Diff path={file.path} patch={data.patch} comments={comments} />}
      {open && !data && (problem ? <ProblemNotice problem={problem} /> : <p class="quiet">Loading…</p>)}
    </details>
  );
}

const anchorOf = (group: Group, { id }: ChangedFile): string => `${group}-${id}`;
const keyOf = ({ change, path }: ChangedFile): string => `${change} ${path}`;

function goTo(group: Group, file: ChangedFile): void {
  const details = document.getElementById(anchorOf(group, file));
  details?.setAttribute('open', '');
  details?.querySelector('summary')?.focus();
  details?.scrollIntoView();
}

export function Changes({ data, comments }: { data: Read<'panel'>; comments?: Comments }): JSX.Element | null {
  const { commit, changes, reviewed, controls_since_review, taken_off } = data;
  const [shown, setShown] = useState(FILES_AT_FIRST);
  if (!commit) return null;
  const all = LISTED.flatMap((group) => changes[group]);
  const total = (side: 'added' | 'removed'): string => figure(all.reduce((sum, file) => sum + file[side], 0));
  const paged = (group: Group, show: (file: ChangedFile) => JSX.Element): ComponentChildren => {
    const left = changes[group].length - shown;
    const more = left > 0 && <More onClick={() => setShown(shown * 2)}>Show more ({count(left, 'file')} left)</More>;
    return [changes[group].slice(0, shown).map(show), more];
  };
  const files = (group: Group): ComponentChildren =>
    paged(group, (file) => <FileDiff key={keyOf(file)} data={data} group={group} file={file} comments={comments} />);
  const names = (group: Group): ComponentChildren =>
    paged(group, (file) => (
      <Button key={keyOf(file)} onClick={() => goTo(group, file)}>
        <FileLine file={file} /> {BADGES[group] && <Badge tone="person">{BADGES[group]}</Badge>}
      </Button>
    ));
  const totals = <small>{`+${total('added')} −${total('removed')}`}</small>;
  return (
    <>
      {all.length > 1 && (
        <Section label="Files" title={count(new Set(all.map(({ path }) => path)).size, 'file')} note={totals}>
          <div class="file-list">{LISTED.map(names)}</div>
        </Section>
      )}
      {reviewed && (
        <Section title="Since the last review" note={<code>{reviewed.slice(0, 12)}</code>}>
          {changes.since_review.length > 0 ? files('since_review') : <p class="quiet">The phase's code is the same.</p>}
          {controls_since_review.length > 0 && <Notice>Changed since then: {controls_since_review.join(', ')}.</Notice>}
        </Section>
      )}
      {changes.controls.length > 0 && (
        <Section title="Will land too" note={<small>These are committed with the phase.</small>}>
          {files('controls')}
        </Section>
      )}
      <section aria-label="Changes">
        <h3>
          {reviewed ? 'All changes' : 'Changes'} <code>{commit.slice(0, 12)}</code>
          {comments && changes.committed.length > 0 && <small>Click a line's number to comment.</small>}
        </h3>
        {taken_off && <Notice tone="plain">This work was {taken_off}, and is not on the base.</Notice>}
        {changes.committed.length > 0 ? files('committed') : <p class="quiet">Nothing is committed.</p>}
      </section>
      {changes.uncommitted.length > 0 && (
        <Section
          label="Uncommitted changes"
          title="Not committed yet"
          note={<small>A review does not cover these.</small>}
        >
          {files('uncommitted')}
        </Section>
      )}
    </>
  );
}
