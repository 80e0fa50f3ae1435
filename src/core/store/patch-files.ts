import { closeSync, existsSync, fstatSync, openSync, readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AUDIT_DIR } from '../../files/audit-log/log-file.js';
import { digest } from '../../model/names.js';
import { AGAIN, advice, Refusal, type Words } from '../../model/refusal.js';
import { unicodeText } from '../../model/text/encoding.js';
import { followLinks, letGo, readIfThere, readWhole, sameBytes, writeAtomically } from '../../platform/disk/disk.js';
import { applyChanges, type ControlDraft, type DraftChange, mergeOf, sparingHandEdits } from './changes.js';
import { CONTROL_KINDS, type ControlFiles, type ControlKind, FILE_NAMES, type FilesOnDisk } from './control-files.js';
import type { Layout } from './layout.js';

/** A file that we replaced: the bytes that it had, and a descriptor that is still open on those. */
type Replaced = { kind: ControlKind; found: Buffer | undefined; old: number | undefined };

/** What an editor saved to a file that we had just replaced, once it has finished. */
async function lateSaveIn({ old, found }: Replaced): Promise<Buffer | undefined> {
  if (old === undefined) return undefined;
  try {
    let late = readWhole(old, [found]);
    if (sameBytes(late, found)) return undefined;
    for (const wait of [5, 20, 60, 200]) {
      await sleep(wait);
      const before = late;
      late = readWhole(old);
      if (late.length > 0 && late.equals(before)) break;
    }
    return late;
  } finally {
    letGo(old);
  }
}

/** Whether the path still holds `found`. Its identity is checked last, which is the quickest look before a rename. */
function stillHolds(path: string, found: Buffer | undefined, old: number | undefined): boolean {
  if (!sameBytes(readIfThere(path, [found]), found)) return false;
  if (old === undefined) return true;
  const { ino } = fstatSync(old);
  // Listing the folder waits for an editor's rename that is under way, which a look at the file alone would miss.
  readdirSync(dirname(path));
  return statSync(path, { throwIfNoEntry: false })?.ino === ino;
}

/**
 * Replaces one file if it still holds `found`. An editor that opened it before our rename may still write to the old
 * file, so that stays open, to be looked at again.
 */
function replaceFile(path: string, found: Buffer | undefined, bytes: Buffer, scratch: string) {
  // Windows cannot replace an open file, which also rules a late save out there.
  const old = found && process.platform !== 'win32' && existsSync(path) ? openSync(path, 'r') : undefined;
  let replaced = false;
  try {
    const unchanged = (): boolean => stillHolds(path, found, old);
    replaced = writeAtomically(path, bytes, { scratch, durable: true, unchanged });
  } finally {
    if (!replaced && old !== undefined) closeSync(old);
  }
  return replaced && { found, old };
}

/** The files to patch, and the branch whose good copies apply. */
export type PatchTarget = { layout: Layout; files: ControlFiles; key: string; warn(message: Words): void };

type DraftChanges = readonly DraftChange[];

/** A result that was worked out already, and the files that it was worked out from. */
export type Prepared = { reading: FilesOnDisk; draft: ControlDraft };

/** Keeps text that is about to be replaced, and returns where, relative to the root. */
export function keepBackup(layout: Layout, name: string, bytes: Buffer): string {
  const day = new Date().toISOString().slice(0, 10);
  const path = `.phaseline/broken/${day}-${digest(bytes.toString('latin1'), 8)}-${name}`;
  writeAtomically(layout.local(path), bytes, { scratch: layout.store.dir, durable: true });
  return path;
}

/** Reads the files, giving an editor that has truncated one a moment to finish writing it. */
export async function readSettled(files: ControlFiles, key: string): Promise<FilesOnDisk> {
  let reading = files.read(key);
  for (const wait of [5, 20, 60]) {
    if (!CONTROL_KINDS.some((kind) => reading.broken[kind])) break;
    await sleep(wait);
    reading = files.read(key);
  }
  return reading;
}

/** Applies changes to the files as they are on disk now, without losing what an editor saves meanwhile. */
export async function patchFiles(target: PatchTarget, changes: DraftChanges, prepared?: Prepared): Promise<void> {
  const { layout, files, key, warn } = target;
  const replaced: Replaced[] = [];
  try {
    for (let round = 0; round < 200; round++) {
      const reading = round === 0 && prepared ? prepared.reading : await readSettled(files, key);
      const draft = round === 0 && prepared ? prepared.draft : applyChanges(files, reading.documents, changes);
      for (const [name, bytes] of draft.archives) {
        const path = layout.local(AUDIT_DIR, name);
        if (!sameBytes(readIfThere(path), bytes))
          writeAtomically(path, bytes, { scratch: layout.store.dir, durable: true });
      }
      const written = CONTROL_KINDS.every((kind) => {
        const [found, bytes, why] = [reading.found[kind], draft.documents[kind]?.bytes, reading.broken[kind]];
        if (!bytes || sameBytes(bytes, found)) return true;
        const kept = why && found?.length ? keepBackup(layout, FILE_NAMES[kind], found) : undefined;
        const done = replaceFile(followLinks(files.pathOf(kind)), found, bytes, layout.store.dir);
        if (!done) return false;
        replaced.push({ kind, ...done });
        const where = kept ? `, and the broken text is kept in ${kept}` : '';
        if (why) warn(`${why} Its last good copy was restored${where}.`);
        return true;
      });
      if (!written) continue;
      for (const clash of draft.clashes) warn(clash);
      return;
    }
    throw new Refusal('REPO_BUSY', 'Something keeps rewriting the control files.', advice`Stop it, then ${AGAIN}.`);
  } finally {
    const saves = await Promise.all(replaced.map(async (file) => ({ ...file, late: await lateSaveIn(file) })));
    for (const { kind, found, late } of saves) {
      if (!late?.length) continue;
      const source = keepBackup(layout, FILE_NAMES[kind], late);
      if (unicodeText(late) !== undefined) await patchFiles(target, [mergeOf(kind, found, late, source)]);
      else warn(`A save of ${FILE_NAMES[kind]} crossed ours and is not Unicode. It is kept in ${source}.`);
    }
  }
}

/**
 * An editor may have read the plan before our write and saved it after. While our call is still under way, that cannot
 * be an answer to it, so our changes are made again on top of theirs.
 */
export async function reapplyAfterStaleSave(target: PatchTarget, changes: DraftChanges, made: Prepared): Promise<void> {
  const edits = changes.filter((change) => 'edits' in change);
  const onDisk = (): Buffer | undefined => readIfThere(target.files.pathOf('plan'), [made.draft.documents.plan?.bytes]);
  let known = made.draft.documents.plan?.bytes;
  for (let round = 0; round < 10 && edits.length > 0 && !sameBytes(onDisk(), known); round++) {
    const now = await readSettled(target.files, target.key);
    known = now.found.plan;
    await patchFiles(target, sparingHandEdits({ ...now, good: made.reading.documents }, edits));
  }
}
