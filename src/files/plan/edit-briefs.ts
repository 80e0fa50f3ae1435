import { digest } from '../../model/names.js';
import type { ListEdit } from '../../model/phase.js';
import type { Heading } from '../../model/text/lines.js';
import { applySplices } from '../yaml/splices.js';
import { matcherFor } from './briefs.js';
import type { PlanDocument } from './plan-file.js';

/** The title with each whole-word mention of `from` in turn replaced. */
function replacements(title: string, from: string, to: string, flags: string): string[] {
  const literal = from.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const mentions = title.matchAll(new RegExp(`(?<![\\p{L}\\p{N}]-?)${literal}(?!-?[\\p{L}\\p{N}])`, flags));
  return [...mentions].map(({ index, 0: word }) => title.slice(0, index) + to + title.slice(index + word.length));
}

/** Makes a heading name the phase that `plan` now calls `to`. Nothing if it does so as it is, by the phase's name. */
export function retitle(
  plan: PlanDocument,
  heading: Heading,
  from: string,
  to: string,
): { plan: PlanDocument; title: string } | undefined {
  const old = heading.title.trim();
  const match = matcherFor(plan);
  const titles = [...replacements(old, from, to, 'gu'), old, ...replacements(old, from, to, 'giu')];
  const fitting = titles.find((each) => match(each)?.ids.includes(to));
  // A heading that it only borrows stays as it is.
  if (fitting === old || (!fitting && plan.section(to)?.heading.start === heading.start)) return undefined;
  const title = fitting ?? `\`${to}\``;
  const { prose } = plan;
  const start = prose.indexOf(old, heading.start);
  return { plan: plan.withProse(applySplices(prose, [{ start, end: start + old.length, text: title }])), title };
}

/** Takes out the briefs that go with their phases. */
export function withoutBriefs(plan: PlanDocument, edits: readonly ListEdit[]): PlanDocument {
  const going = new Set(
    edits.flatMap((edit) =>
      edit.op === 'remove' && edit.brief && edit.brief === briefDigest(plan, edit.id) ? edit.id : [],
    ),
  );
  if (going.size === 0) return plan;
  const sections = new Set([...going].flatMap((id) => plan.section(id) ?? []));
  for (const { id } of plan.phases) {
    const needed = !going.has(id) && plan.section(id);
    if (needed) sections.delete(needed);
  }
  const { prose } = plan;
  const cuts = [...sections].map((section) => {
    const { start } = section.heading;
    return { start, end: start + plan.textOf(section, prose).length, text: '' };
  });
  return plan.withProse(applySplices(prose, cuts));
}

export function briefDigest(plan: PlanDocument, id: string): string {
  return digest([plan.section(id)?.heading.title, plan.brief(id)]);
}
