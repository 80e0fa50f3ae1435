/** Decodes a control file, and refuses one that is too large, emptied, binary or in conflict. */
import { isUtf8 } from 'node:buffer';
import { LIMITS } from '../model/limits.js';
import { describeProblem, type Problem, Refusal } from '../model/refusal.js';
import { decodeText, type Encoding } from '../model/text/encoding.js';
import { proseLines, refuseConflictMarkers, unreadableAt } from '../model/text/lines.js';
import { type FrontMatterBlock, findBlock } from './front-matter/read.js';

export function checkSize(file: string, bytes: Buffer): void {
  if (bytes.length <= LIMITS.controlFileBytes) return;
  const message = `${file} has ${bytes.length} bytes, which is over the limit of 16 MB.`;
  throw new Refusal('LIMIT_EXCEEDED', message, `Move finished phases or long prose from ${file} to another file.`);
}

/** A refusal, not `Unreadable`: the text may be a person's whole and latest, so no good copy may replace it. */
function refuseControlFile(problem: Problem): Refusal {
  const hint = `Save ${problem.file} as UTF-8, or convert it from Windows-1252 with: phaseline doctor --fix (add --encoding NAME for another). It was not touched.`;
  return new Refusal('PLAN_INVALID', describeProblem(problem), hint, { problems: [problem] });
}

export function decodeControlFile(file: string, bytes: Buffer): { text: string; encoding: Encoding } {
  checkSize(file, bytes);
  return decodeText(file, bytes, refuseControlFile);
}

/** Refuses what `decodeControlFile` would, mostly without making the text. */
export function requireDecodable(file: string, bytes: Buffer): void {
  checkSize(file, bytes);
  if (!isUtf8(bytes) || bytes.includes(0)) decodeControlFile(file, bytes);
}

/** The front matter's place in a file that is whole: not emptied, not binary, and free of conflict markers. */
export function openControlText(file: string, text: string): FrontMatterBlock | undefined {
  if (!/\S/.test(text)) {
    throw unreadableAt(file, text, { offset: 0, message: 'The file is empty. Restore its text, or write some.' });
  }
  const block = findBlock(file, text);
  if (!block && text.includes('\0')) {
    const message = 'The file holds NUL bytes, so it is damaged or not text. Save it as UTF-8.';
    throw unreadableAt(file, text, { offset: text.indexOf('\0'), message });
  }
  refuseConflictMarkers(file, text, proseLines(text, block?.bodyStart ?? 0));
  return block;
}
