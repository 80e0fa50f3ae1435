import type { Project } from '../engine/project.js';
import type { View } from '../engine/view.js';
import { type Outline, outlineOf, type Section } from '../files/requirements.js';
import type { AttemptEntry } from '../plan/audit-record.js';
import { type Owner, ownerKey } from '../plan/lineage.js';
import { isFinished, type Phase } from '../plan/phase.js';
import { didYouMean } from '../plan/suggest.js';
import { archivedPhases } from '../store/archived-phases.js';
import { COVERING, searchLog } from '../store/log-search.js';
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

type Covering = Owner & { phase: Phase };

/** Warnings for the first names in the phases' `covers` that are no heading. */
export function unknownCovers({ spec }: View, phases: readonly Phase[], most = 10): string[] {
  const unknown = phases.flatMap(({ id, settings }) =>
    (settings?.covers ?? []).filter((name) => outlineOf(spec).named(name).length === 0).map((name) => ({ id, name })),
  );
  return unknown.slice(0, most).map(({ id, name }) => {
    const headings = outlineOf(spec).sections.map(({ key }) => key);
    return `Phase "${id}" covers "${name}", which is no heading of SPEC.md.${didYouMean(name, headings)}`;
  });
}

/** The digests of the sections that an entry names, and whose headings have been renamed or removed since. */
function orphansOf(outline: Outline, { covers = [] }: AttemptEntry): string[] {
  return covers.flatMap(({ name, digest }) => (outline.named(name).length === 0 ? digest : []));
}

/** Whether each section that an entry names is as it was given. A renamed one is among those that its phase has `covered` now. */
function verdictsOf(outline: Outline, entry: AttemptEntry, covered: readonly Section[] = []): Map<Section, boolean> {
  const { covers = [] } = entry;
  const verdicts = new Map<Section, boolean>();
  for (const { name, digest } of covers)
    for (const section of outline.named(name))
      verdicts.set(section, verdicts.get(section) || section.digest === digest);
  const orphans = orphansOf(outline, entry);
  for (const section of orphans.length > 0 ? covered : [])
    if (!verdicts.has(section)) verdicts.set(section, orphans.includes(section.digest));
  return verdicts;
}

/** A subsection without a digest of its own goes by the heading above it. Undefined when none was recorded. */
function isAsGiven(verdicts: ReadonlyMap<Section, boolean>, section: Section | undefined): boolean | undefined {
  return section && (verdicts.get(section) ?? isAsGiven(verdicts, section.parent));
}

function stateOf(claims: readonly { phase: Phase; fresh?: boolean }[]): Requirement['state'] {
  if (claims.some(({ fresh }) => fresh === false) && !claims.some(({ fresh }) => fresh)) return 'stale';
  if (claims.some(({ phase }) => !isFinished(phase))) return 'planned';
  return claims.length > 0 ? 'done' : 'uncovered';
}

function landingsWithCovers({ layout }: Project, view: View): Map<string, AttemptEntry[]> {
  const landings = new Map<string, AttemptEntry[]>();
  for (const { record, owner } of searchLog(layout, view, [COVERING]))
    if (record.type === 'attempt' && owner && !landings.get(ownerKey(owner))?.push(record))
      landings.set(ownerKey(owner), [record]);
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
  const all: Covering[] = [
    ...archivedPhases(project.layout, view.warn).filter((owner) => !ledger.revertAfterArchiving(owner)),
    ...view.plan.phases.map((phase) => ({ id: phase.id, phase })),
  ];
  const claims = new Map(
    outline.sections.map((section): [Section, { phase: Phase; fresh?: boolean }[]] => [section, []]),
  );
  for (const covering of all) {
    const { phase } = covering;
    if (!phase.settings?.covers || phase.status === 'skipped') continue;
    const own = phase.status === 'completed' ? landings.get(ownerKey(covering)) : undefined;
    const entry = own && (await ledger.inForce(own));
    const covered = outline.within(phase.settings.covers.flatMap((name) => outline.named(name)));
    const verdicts = entry && verdictsOf(outline, entry, covered);
    for (const section of covered)
      claims.get(section)?.push({ phase, fresh: verdicts && isAsGiven(verdicts, section) });
  }
  // From the end, since a heading that only groups others is as far along as the least of them.
  const below = new Map<Section | undefined, Requirement['state'][]>();
  const requirements = outline.sections.toReversed().flatMap((section) => {
    const own = claims.get(section) ?? [];
    const grouped =
      own.length === 0 && !section.hasOwnText && STATES.find((each) => below.get(section)?.includes(each));
    const state = grouped || stateOf(own);
    if (!below.get(section.parent)?.push(state)) below.set(section.parent, [state]);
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
  const hasChanged = (entry: AttemptEntry): boolean =>
    orphansOf(outline, entry).length > 0 || [...verdictsOf(outline, entry).values()].includes(false);
  if (![...landings.values()].some((entries) => entries.some(hasChanged))) return [];
  const requirements = await requirementsOf(project, view, Ledger.of(project, view), landings);
  return requirements.filter(({ state }) => state === 'stale').map(({ name, path }) => path ?? name);
}
