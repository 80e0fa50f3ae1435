// The state of each requirement of SPEC.md: which phases cover it, and whether their work was for its present text.
import type { Project } from '../../core/project.js';
import type { View } from '../../core/view.js';
import { outlineOf, type SpecOutline, type SpecSection } from '../../files/spec/spec-file.js';
import { ownerKey, type RecordOwner } from '../../model/audit/lineage.js';
import type { AttemptRecord } from '../../model/audit/record.js';
import { addTo } from '../../model/collections.js';
import { isFinished, type Phase } from '../../model/phase.js';
import { didYouMean } from '../../model/spellings.js';
import { archivedPhases } from '../records/archived-phases.js';
import { COVERING, searchLog } from '../records/log-search.js';
import { Ledger } from './ledger.js';

/** From the one that most needs attention. */
const STATES = ['stale', 'uncovered', 'planned', 'done'] as const;

export type Requirement = {
  name: string;
  /** Where another heading has the same name: the way to this one, as `covers` takes it. */
  path?: string;
  state: (typeof STATES)[number];
  /** The phases that cover it, archived ones too. */
  phases: string[];
};

/** A phase that covers a section. `fresh`: it landed for the text as it is now; absent if that is not known. */
type Cover = { phase: Phase; fresh?: boolean };

/** Warnings for the first names in the phases' `covers` that are no heading. */
export function unknownCovers({ spec }: View, phases: readonly Phase[], most = 10): string[] {
  const unknown = phases.flatMap(({ id, covers = [] }) =>
    covers.filter((name) => outlineOf(spec).named(name).length === 0).map((name) => ({ id, name })),
  );
  return unknown.slice(0, most).map(({ id, name }) => {
    const headings = outlineOf(spec).sections.map(({ key }) => key);
    return `Phase "${id}" covers "${name}", which is no heading of SPEC.md.${didYouMean(name, headings)}`;
  });
}

/** The digests of the sections that a record names, and whose headings have been renamed or removed since. */
function digestsOfLostHeadings(outline: SpecOutline, { covers = [] }: AttemptRecord): string[] {
  return covers.flatMap(({ name, digest }) => (outline.named(name).length === 0 ? digest : []));
}

/** Whether each section that a record names is as it was given. A renamed one is among those that its phase has `covered` now. */
function freshnessOf(outline: SpecOutline, record: AttemptRecord, covered: readonly SpecSection[] = []) {
  const { covers = [] } = record;
  const freshness = new Map<SpecSection, boolean>();
  for (const { name, digest } of covers)
    for (const section of outline.named(name))
      freshness.set(section, freshness.get(section) || section.digest === digest);
  const lost = digestsOfLostHeadings(outline, record);
  for (const section of lost.length > 0 ? covered : [])
    if (!freshness.has(section)) freshness.set(section, lost.includes(section.digest));
  return freshness;
}

/** A subsection without a digest of its own goes by the heading above it. Undefined when none was recorded. */
function isFresh(freshness: ReadonlyMap<SpecSection, boolean>, section: SpecSection | undefined): boolean | undefined {
  return section && (freshness.get(section) ?? isFresh(freshness, section.parent));
}

function stateOf(covers: readonly Cover[]): Requirement['state'] {
  if (covers.some(({ fresh }) => fresh === false) && !covers.some(({ fresh }) => fresh)) return 'stale';
  if (covers.some(({ phase }) => !isFinished(phase))) return 'planned';
  return covers.length > 0 ? 'done' : 'uncovered';
}

function landingsWithCovers({ layout }: Project, view: View): Map<string, AttemptRecord[]> {
  const landings = new Map<string, AttemptRecord[]>();
  for (const { record, owner } of searchLog(layout, view, [COVERING]))
    if (record.type === 'attempt' && owner) addTo(landings, ownerKey(owner), record);
  return landings;
}

/** Each heading of SPEC.md below its title, in its order. A phase that covers a heading covers those under it. */
export async function requirementsOf(
  project: Project,
  view: View,
  ledger = Ledger.of(project, view),
  landings = landingsWithCovers(project, view),
): Promise<Requirement[]> {
  const outline = outlineOf(view.spec);
  const all: (RecordOwner & { phase: Phase })[] = [
    ...archivedPhases(project.layout, view.warn).filter((owner) => !ledger.revertAfterArchiving(owner)),
    ...view.plan.phases.map((phase) => ({ id: phase.id, phase })),
  ];
  const covers = new Map<SpecSection, Cover[]>();
  for (const covering of all) {
    const { phase } = covering;
    if (!phase.covers || phase.status === 'skipped') continue;
    const own = phase.status === 'completed' ? landings.get(ownerKey(covering)) : undefined;
    const record = own && (await ledger.inForce(own));
    const covered = outline.within(phase.covers.flatMap((name) => outline.named(name)));
    const freshness = record && freshnessOf(outline, record, covered);
    for (const section of covered) addTo(covers, section, { phase, fresh: freshness && isFresh(freshness, section) });
  }
  // From the end, since a heading that only groups others is as far along as the least of them.
  const below = new Map<SpecSection | undefined, Requirement['state'][]>();
  const requirements = outline.sections.toReversed().flatMap((section) => {
    const own = covers.get(section) ?? [];
    const grouped =
      own.length === 0 && !section.hasOwnText && STATES.find((each) => below.get(section)?.includes(each));
    const state = grouped || stateOf(own);
    addTo(below, section.parent, state);
    const { name, key, isTitle } = section;
    const phases = [...new Set(own.map(({ phase }) => phase.id))];
    return isTitle ? [] : { name, path: key === name ? undefined : key, state, phases };
  });
  return requirements.reverse();
}

/** Nothing but the log is looked at unless some landing's text has changed. */
export async function staleRequirements(project: Project, view: View): Promise<string[]> {
  const landings = landingsWithCovers(project, view);
  const outline = outlineOf(view.spec);
  const hasChanged = (record: AttemptRecord): boolean =>
    digestsOfLostHeadings(outline, record).length > 0 || [...freshnessOf(outline, record).values()].includes(false);
  if (![...landings.values()].some((records) => records.some(hasChanged))) return [];
  const requirements = await requirementsOf(project, view, Ledger.of(project, view), landings);
  return requirements.filter(({ state }) => state === 'stale').map(({ name, path }) => path ?? name);
}
