import { digest } from '../../plan/names.js';
import type { Archive } from '../audit/archive.js';
import { encodeText, lineEndOf } from '../encoding.js';
import { withLineEnds } from '../lines.js';
import { editPlan } from './edit.js';
import type { PlanDocument } from './plan-file.js';

/** A plan of just these phases and their briefs, each as it was typed. */
export function planArchiveOf(plan: PlanDocument, ids: ReadonlySet<string>, number: number): Archive {
  const { head } = editPlan(
    plan,
    plan.phases.filter(({ id }) => !ids.has(id)).map(({ id }) => ({ op: 'remove', id })),
  );
  const { prose } = plan;
  const sections = [...new Set([...ids].flatMap((id) => plan.section(id) ?? []))].sort((a, b) => a.start - b.start);
  const title = `\n# Archived phases\n\nMoved here from [PLAN.md](../../PLAN.md) by phaseline.\n\n`;
  const text = head + withLineEnds(title, lineEndOf(head)) + sections.map((each) => plan.textOf(each, prose)).join('');
  // The number keeps the archives in order; the digest tells one clone's from another's.
  const name = `plan-${String(number).padStart(3, '0')}-${digest(text, 8)}.md`;
  return { name, bytes: encodeText(text, plan.encoding) };
}
