import type { PlanEdit } from '../plan/phase.js';
import { checkSize } from './control-text.js';
import { decodeTypedText } from './encoding.js';
import { ParsedPlan, type PlanDocument } from './plan-document.js';
import { applyEdits } from './plan-edit.js';
import { PLAN_FILE } from './plan-layout.js';

export type { PlanDocument };

/** The parsed form of the bytes, which is `previous` itself if they are the same. */
export function parsePlan(bytes: Buffer, previous?: PlanDocument): ParsedPlan {
  const known = previous instanceof ParsedPlan ? previous : undefined;
  if (known?.bytes.equals(bytes)) return known;
  checkSize(PLAN_FILE, bytes);
  const { text, encoding } = decodeTypedText(bytes);
  return new ParsedPlan(bytes, text, encoding, known);
}

/**
 * Reads PLAN.md, parsing only the phases whose text is not in `previous`. Throws `Unreadable`, or a `Refusal` when a
 * limit is passed; what is readable but invalid is in `problems`.
 */
export const readPlan: (bytes: Buffer, previous?: PlanDocument) => PlanDocument = parsePlan;

/** Changes only the bytes of the values that change. The result has been read again and compared with the intent. */
export function editPlan(doc: PlanDocument, edits: readonly PlanEdit[]): PlanDocument {
  return edits.length === 0 ? doc : applyEdits(parsePlan(doc.bytes, doc), edits);
}
