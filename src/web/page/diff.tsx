import type { JSX } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Paged } from './parts.js';
import { type FilePatch, readPatch } from './patch.js';

const FILES_OPEN_AT_FIRST = 8;

function FileDiff({ file, openAtFirst }: { file: FilePatch; openAtFirst: boolean }): JSX.Element {
  const [open, setOpen] = useState(openAtFirst);
  return (
    <details class="file" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span>{file.path}</span> <ins>+{file.added}</ins> <del>−{file.removed}</del>
      </summary>
      {open && (
        <Paged items={file.lines} step={300}>
          {({ kind, number, text }, index) => (
            <div key={index} class={`line ${kind}`} data-number={number}>
              <code>{text}</code>
            </div>
          )}
        </Paged>
      )}
    </details>
  );
}

export function Diff({ patch }: { patch: string }): JSX.Element {
  const files = useMemo(() => readPatch(patch), [patch]);
  return (
    <Paged items={files} step={100}>
      {(file, index) => <FileDiff key={file.path} file={file} openAtFirst={index < FILES_OPEN_AT_FIRST} />}
    </Paged>
  );
}
