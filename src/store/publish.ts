import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { AUDIT_DIR } from '../files/audit/log-file.js';
import { digest } from '../plan/names.js';
import { Refusal } from '../plan/refusal.js';
import { applyChanges, type Change, type Draft } from './changes.js';
import { type ControlFiles, FILE_NAMES, KINDS, type Kind, type Reading } from './control-files.js';
import { followLinks, readIfThere, sameBytes, writeAtomically } from './disk.js';
import type { Layout } from './layout.js';

export interface Site {
  layout: Layout;
  files: ControlFiles;
  warn(message: string): void;
}

/** A result that was worked out already, and the files that it was worked out from. */
export type Prepared = { reading: Reading; draft: Draft };

/** Keeps text that is about to be replaced, and returns where, relative to the root. */
export function keepText(layout: Layout, name: string, bytes: Buffer): string {
  const day = new Date().toISOString().slice(0, 10);
  const path = `.phaseline/broken/${day}-${digest(bytes.toString('latin1'), 8)}-${name}`;
  writeAtomically(layout.local(path), bytes, { scratch: layout.stateDir, durable: true });
  return path;
}

/** Reads the files, giving an editor that has truncated one a moment to finish writing it. */
export async function readSettled(files: ControlFiles, key: string): Promise<Reading> {
  let reading = files.read(key);
  for (const wait of [5, 20, 60]) {
    if (!KINDS.some((kind) => reading.broken[kind])) break;
    await sleep(wait);
    reading = files.read(key);
  }
  return reading;
}

/**
 * Replaces one file if it still holds `found`. An editor that opened it before our rename may still write to the old
 * file, so that stays open, and the function returned gives what was saved there late.
 */
function replace(site: Site, kind: Kind, found: Buffer | undefined, bytes: Buffer): (() => Buffer | undefined) | false {
  const path = followLinks(site.files.pathOf(kind));
  // Windows cannot replace an open file, which also rules a late save out there.
  const old = found && process.platform !== 'win32' && existsSync(path) ? openSync(path, 'r') : undefined;
  let replaced = false;
  try {
    const unchanged = (): boolean => sameBytes(readIfThere(path), found);
    replaced = writeAtomically(path, bytes, { scratch: site.layout.stateDir, durable: true, unchanged });
  } finally {
    if (!replaced && old !== undefined) closeSync(old);
  }
  if (!replaced) return false;
  return () => {
    if (old === undefined) return undefined;
    const late = readFileSync(old);
    closeSync(old);
    return sameBytes(late, found) ? undefined : late;
  };
}

async function takeLateSave(
  site: Site,
  key: string,
  kind: Kind,
  found: Buffer | undefined,
  late: Buffer,
): Promise<void> {
  if (late.length === 0) return;
  const source = keepText(site.layout, FILE_NAMES[kind], late);
  const [ancestor, theirs] = [{ [kind]: found?.toString('base64') }, { [kind]: late.toString('base64') }];
  await patchFiles(site, key, [{ incoming: { ancestor, theirs, archives: {}, archived: [], source } }]);
}

/** Applies changes to the files as they are on disk now, again if an editor saves meanwhile. */
export async function patchFiles(
  site: Site,
  key: string,
  changes: readonly Change[],
  prepared?: Prepared,
): Promise<void> {
  const { layout, files } = site;
  const replaced: { kind: Kind; found: Buffer | undefined; late: () => Buffer | undefined }[] = [];
  try {
    for (let round = 0; round < 200; round++) {
      const reading = round === 0 && prepared ? prepared.reading : await readSettled(files, key);
      const draft = round === 0 && prepared ? prepared.draft : applyChanges(files, reading.documents, changes);
      for (const [name, bytes] of draft.archives) {
        const path = layout.local(AUDIT_DIR, name);
        if (!sameBytes(readIfThere(path), bytes))
          writeAtomically(path, bytes, { scratch: layout.stateDir, durable: true });
      }
      const written = KINDS.every((kind) => {
        const [found, bytes, why] = [reading.found[kind], draft.documents[kind]?.bytes, reading.broken[kind]];
        if (!bytes || sameBytes(bytes, found)) return true;
        const kept = why && found?.length ? keepText(layout, FILE_NAMES[kind], found) : undefined;
        const late = replace(site, kind, found, bytes);
        if (!late) return false;
        replaced.push({ kind, found, late });
        if (why)
          site.warn(`${why} Its last good copy was restored${kept ? `, and the broken text is kept in ${kept}` : ''}.`);
        return true;
      });
      if (!written) continue;
      for (const clash of draft.clashes) site.warn(clash);
      return;
    }
    throw new Refusal('REPO_BUSY', 'Something keeps rewriting the control files.', 'Stop it, then call again.');
  } finally {
    const saves = replaced.map((file) => ({ ...file, bytes: file.late() }));
    for (const { kind, found, bytes } of saves) if (bytes) await takeLateSave(site, key, kind, found, bytes);
  }
}
