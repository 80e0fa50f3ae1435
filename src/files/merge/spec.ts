import { decodeText, encodeText, unicodeText } from '../encoding.js';
import { readSpec, SPEC_FILE } from '../spec/spec-file.js';
import { ifReadable, mergeDocuments } from './document.js';

const isReadable = (bytes: Buffer): boolean => ifReadable(() => readSpec(bytes)) !== undefined;

/**
 * Merges the rules by key and the prose by line; a clash keeps ours. An unreadable side loses to the other, and
 * `Unreadable` is thrown only when none of the three can be read.
 */
export function mergeSpecs(ancestor: Buffer | undefined, ours: Buffer, theirs: Buffer) {
  const base = ancestor && isReadable(ancestor) ? ancestor : undefined;
  const readable = [ours, theirs].filter(isReadable);
  if (readable.length < 2) {
    const changed = [ours, theirs].filter((side) => !readable.includes(side) && !ancestor?.equals(side));
    return { bytes: readable[0] ?? base ?? readSpec(ours).bytes, clashed: changed.length > 0 };
  }
  if (base?.equals(ours)) return { bytes: theirs, clashed: false };
  if (base?.equals(theirs) || ours.equals(theirs)) return { bytes: ours, clashed: false };
  const { text, encoding } = decodeText(SPEC_FILE, ours);
  const merged = mergeDocuments(SPEC_FILE, base && unicodeText(base), text, decodeText(SPEC_FILE, theirs).text);
  const bytes = merged.text === text ? ours : encodeText(merged.text, encoding);
  return isReadable(bytes) ? { bytes, clashed: merged.clashes.length > 0 } : { bytes: ours, clashed: true };
}
