// A phase's changed files, each of which opens to its diff.

import type { ComponentChildren, JSX } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { ChangedFile, ChangedFileLists as FileLists } from '../../../../features/phases/dashboard-panel.js';
import { addressOf, type Live, type Read } from '../state/api.js';
import { Badge, count, figure, More, Notice, ProblemNotice } from '../widgets/basics.js';
import { Diff } from './file-diff.js';
import { type Comments, nameOf } from './patch.js';

type Group = keyof FileLists;

const FILES_AT_FIRST = 300;
const LISTED = ['committed', 'controls', 'uncommitted'] as const;
const BADGES: Partial<Record<Group, string>> = { controls: 'lands too', uncommitted: 'not committed' };

function FileLine({ file }: { file: ChangedFile }): JSX.Element {
  return (
    <>
      <span>{nameOf(file)}</span>{' '}
      {file.binary ? (
        <Badge>binary</Badge>
      ) : (
        <>
          <ins>+{figure(file.added)}</ins> <del>−{figure(file.removed)}</del>
        </>
      )}{' '}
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

interface FileProps {
  phase: string;
  group: Group;
  file: ChangedFile;
  openAtFirst: boolean;
  comments?: Comments;
}

function FileDiff({ phase, group, file, openAtFirst, comments }: FileProps): JSX.Element {
  const [open, setOpen] = useState(openAtFirst && file.patch !== undefined);
  const { data, problem } = usePatch(phase, file, open);
  return (
    <details
      id={`${group}-${file.id}`}
      class="file"
      open={open}
      onToggle={(event) => setOpen(event.currentTarget.open)}
    >
      <summary>
        <FileLine file={file} />
      </summary>
      {open && data && <Diff path={file.path} patch={data.patch} comments={comments} />}
      {open && !data && (problem ? <ProblemNotice problem={problem} /> : <p class="quiet">Loading…</p>)}
    </details>
  );
}

function goTo(group: Group, { id }: ChangedFile): void {
  const details = document.getElementById(`${group}-${id}`);
  details?.setAttribute('open', '');
  details?.querySelector('summary')?.focus();
  details?.scrollIntoView();
}

/** All that a phase changes: a list of the files, then each with its diff. */
export function Changes({ data, comments }: { data: Read<'panel'>; comments?: Comments }): JSX.Element | null {
  const { phase, commit, changes, reviewed, controls_since_review, taken_off } = data;
  const [shown, setShown] = useState(FILES_AT_FIRST);
  if (!commit) return null;
  const all = LISTED.flatMap((group) => changes[group]);
  const total = (side: 'added' | 'removed'): string =>
    all.reduce((sum, file) => sum + file[side], 0).toLocaleString('en');
  const more = (group: Group): ComponentChildren =>
    changes[group].length > shown && (
      <More onClick={() => setShown(shown * 2)}>Show more ({count(changes[group].length - shown, 'file')} left)</More>
    );
  const files = (group: Group): ComponentChildren => [
    changes[group]
      .slice(0, shown)
      .map((file) => (
        <FileDiff
          key={`${file.change} ${file.path}`}
          phase={phase.id}
          group={group}
          file={file}
          openAtFirst={!taken_off}
          comments={comments}
        />
      )),
    more(group),
  ];
  return (
    <>
      {all.length > 1 && (
        <section aria-label="Files">
          <h3>
            {count(new Set(all.map(({ path }) => path)).size, 'file')}{' '}
            <small>
              +{total('added')} −{total('removed')}
            </small>
          </h3>
          <div class="file-list">
            {LISTED.map((group) => [
              changes[group].slice(0, shown).map((file) => (
                <button key={`${file.change} ${file.path}`} type="button" onClick={() => goTo(group, file)}>
                  <FileLine file={file} /> {BADGES[group] && <Badge tone="person">{BADGES[group]}</Badge>}
                </button>
              )),
              more(group),
            ])}
          </div>
        </section>
      )}
      {reviewed && (
        <section aria-label="Since the last review">
          <h3>
            Since the last review <code>{reviewed.slice(0, 12)}</code>
          </h3>
          {changes.since_review.length > 0 ? files('since_review') : <p class="quiet">The phase's code is the same.</p>}
          {controls_since_review.length > 0 && <Notice>Changed since then: {controls_since_review.join(', ')}.</Notice>}
        </section>
      )}
      {changes.controls.length > 0 && (
        <section aria-label="Will land too">
          <h3>
            Will land too <small>These are committed with the phase.</small>
          </h3>
          {files('controls')}
        </section>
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
        <section aria-label="Uncommitted changes">
          <h3>
            Not committed yet <small>A review does not cover these.</small>
          </h3>
          {files('uncommitted')}
        </section>
      )}
    </>
  );
}
