import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import type { Project } from '../../../core/project.js';
import { archiveNames } from '../../../core/store/archives.js';
import { FILE_NAMES } from '../../../core/store/control-files.js';
import { keepBackup } from '../../../core/store/patch-files.js';
import { AUDIT_DIR } from '../../../files/audit-log/log-file.js';
import { shortList } from '../../../model/names.js';
import { describeProblem, Refusal } from '../../../model/refusal.js';
import { byteLines, convert, encodingNamed, encodingProblem, unicodeText } from '../../../model/text/encoding.js';
import {
  followLinks,
  readControlFile,
  readIfThere,
  requireWritable,
  sameBytes,
  writeAtomically,
} from '../../../platform/disk/disk.js';
import { HeldLocks } from '../../../platform/disk/lock.js';
import { error, type Finding, warning } from './finding.js';

const USUAL = 'windows-1252';
const OTHERWISE = 'phaseline doctor --fix --encoding NAME (such as windows-1251, utf-16le or utf-16be)';

/** The numbers of the lines that hold UTF-8 beyond ASCII, and that pass a test. */
function utf8Lines(bytes: Buffer, test: (line: Buffer) => boolean): string[] {
  const holdsUtf8 = (line: Buffer): boolean => /[^\p{ASCII}\ufeff\ufffd]/u.test(String(line));
  return byteLines(bytes).flatMap((line, at) => (holdsUtf8(line) && test(line) ? String(at + 1) : []));
}

/** The original and its encoding's name are safe before the one rename that changes the file. Returns the original's place. */
function replace({ layout, files }: Project, path: string, found: Buffer, converted: Buffer, from: string): string {
  requireWritable(path);
  layout.hide([]);
  const kept = keepBackup(layout, basename(path), found);
  files.former.add(from);
  const unchanged = (): boolean => sameBytes(readIfThere(path), found);
  if (writeAtomically(path, converted, { scratch: layout.store.dir, durable: true, unchanged })) return kept;
  throw new Refusal('REPO_BUSY', 'It was saved again meanwhile.', 'Run phaseline doctor again.');
}

function checkFile(project: Project, name: string, named: string | undefined): Finding[] {
  const path = followLinks(`${project.root}/${name}`);
  const bytes = readControlFile(path);
  if (!bytes || unicodeText(bytes) !== undefined) return [];
  const problem = encodingProblem(name, bytes);
  const found = (more: string, fix: string): Finding => error(`${describeProblem(problem)} ${more}`, fix);
  const from = named ?? USUAL;
  const converted = convert(bytes, from);
  if (!converted) return [found(`It cannot be ${from}.`, `Save it as UTF-8, or run: ${OTHERWISE}`)];
  const mixed = named ? [] : utf8Lines(bytes, (line) => !isUtf8(line));
  if (mixed.length > 0) {
    const fix = `Retype the stray characters there. If none of it is UTF-8, run: ${OTHERWISE}`;
    return [found(`Converting would garble the UTF-8 on line ${shortList(mixed)}.`, fix)];
  }
  const spared = from.startsWith('utf-16') ? [] : utf8Lines(bytes, isUtf8);
  const sample = String(byteLines(converted)[problem.line - 1])
    .slice(Math.max(0, problem.column - 40))
    .trim();
  const reading = `As ${from} it reads: ${JSON.stringify(sample.slice(0, 80))}.`;
  const rest = spared.length > 0 ? ` The UTF-8 on line ${shortList(spared)} stays as it is.` : '';
  const fix = `phaseline doctor --fix${named ? ` --encoding ${named}` : ''}, or if that reads wrongly: ${OTHERWISE}`;
  const repair: Finding['repair'] = async (tell) => {
    // Not `exclusively`: an interrupted operation cannot be finished until the files can be read.
    const kept = await project.lock.hold(new HeldLocks(), async () => replace(project, path, bytes, converted, from));
    tell(
      `It is UTF-8 now, and the original is kept in ${kept}. If it reads wrongly, copy that back and give --encoding.`,
    );
  };
  return [{ ...found(reading + rest, fix), repair }];
}

/** The control files and the audit archives that are not Unicode. */
export function checkEncodings(project: Project, typed: string | undefined): Finding[] {
  const named = typed === undefined ? undefined : encodingNamed(typed);
  const names = [...Object.values(FILE_NAMES), ...archiveNames(project.layout).map((name) => `${AUDIT_DIR}/${name}`)];
  const findings = names.flatMap((name) => checkFile(project, name, named));
  const { former } = project.files;
  const unread = project.files.goodCopies().some((bytes) => !former.tryRead(bytes) && convert(bytes, named ?? USUAL));
  if (findings.length > 0 || !(unread || (named && former.names()[0] !== named))) return findings;
  const message = `Earlier versions of the files that are not Unicode are to be read as ${named ?? USUAL}. The files themselves are Unicode, and stay as they are: to convert one anew, first copy its original back from .phaseline/broken.`;
  const repair = (): Promise<void> => project.lock.hold(new HeldLocks(), async () => former.add(named ?? USUAL));
  return [warning(message, `phaseline doctor --fix, or: ${OTHERWISE}`, repair)];
}
