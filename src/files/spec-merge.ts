import { encodeMerged, ifReadable, mergeDocuments } from './document-merge.js';
import { decodeTypedText } from './encoding.js';
import { readSpec, SPEC_FILE } from './spec-file.js';

const isReadable = (bytes: Buffer): boolean => ifReadable(() => readSpec(bytes)) !== undefined;

/**
 * Merges the rules by key and the prose by line; a clash keeps ours. An unreadable side loses to the other, and
 * `Unreadable` is thrown only when none of the three can be read.
 */
export function mergeSpecs(
  ancestor: Buffer | undefined,
  ours: Buffer,
  theirs: Buffer,
): { bytes: Buffer; clashed: boolean } {
  const base = ancestor && isReadable(ancestor) ? ancestor : undefined;
  const readable = [ours, theirs].filter(isReadable);
  if (readable.length < 2) {
    const changed = [ours, theirs].filter((side) => !readable.includes(side) && !ancestor?.equals(side));
    return { bytes: readable[0] ?? base ?? readSpec(ours).bytes, clashed: changed.length > 0 };
  }
  if (base?.equals(ours)) return { bytes: theirs, clashed: false };
  if (base?.equals(theirs) || ours.equals(theirs)) return { bytes: ours, clashed: false };
  const { text, encoding } = decodeTypedText(ours);
  const merged = mergeDocuments(SPEC_FILE, base && decodeTypedText(base).text, text, decodeTypedText(theirs).text);
  const bytes = merged.text === text ? ours : encodeMerged(merged.text, encoding);
  return isReadable(bytes) ? { bytes, clashed: merged.clashes.length > 0 } : { bytes: ours, clashed: true };
}
