/** Matches imported phases with those that the plan has, so that importing again adds only what is new. */
import { addTo } from '../../model/collections.js';
import { LIMITS } from '../../model/limits.js';
import type { Phase, PhaseFields, Plan } from '../../model/phase.js';
import { Refusal } from '../../model/refusal.js';
import { ImportNotes, idFromWords, listOf, type Reconciled, textOf, wordsOf } from './draft/draft.js';
import { phaseTitleOf, withoutState } from './markdown/phase-titles.js';

/** From an imported id to the phase that it already is. */
type Matches = Map<string, Phase>;
type Described = Phase | PhaseFields;

function nameKey({ name }: Described): string {
  return wordsOf(name).join(' ') || name;
}

function titleKey({ name, parent }: Described): string | undefined {
  return parent === undefined && phaseTitleOf(name)?.name ? wordsOf(withoutState(name)).join(' ') : undefined;
}

function fingerprint(phase: Described): string {
  return JSON.stringify([nameKey(phase), textOf(phase.category), textOf(phase.description)]);
}

/** The same name, or one with words added, or the same description of some length. */
function areAlike(a: Described, b: Described): boolean {
  const [few = [], many = []] = [a, b].map((one) => nameKey(one).split(' ')).sort((x, y) => x.length - y.length);
  if (few.length * 2 >= many.length && few.every((word) => many.includes(word))) return true;
  return textOf(a.description).length >= 40 && textOf(a.description) === textOf(b.description);
}

function isReworded(a: Described, b: Described): boolean {
  const [words, others] = [wordsOf(a.name), wordsOf(b.name)];
  return words.filter((word) => others.includes(word)).length * 2 >= Math.max(words.length, others.length, 1);
}

/** Both have a text, and most lines of the two differ. */
function haveOtherTexts(a: Described, b: Described): boolean {
  const linesOf = ({ description }: Described): string[] =>
    textOf(description)
      .split('\n')
      .map((line) => wordsOf(line.replace(/\[.\]/, '')).join(' '))
      .filter(Boolean);
  const [lines, others] = [linesOf(a), new Set(linesOf(b))];
  const shared = lines.filter((line) => others.has(line)).length;
  return shared * 2 < Math.min(lines.length, others.size);
}

/**
 * Supposes that this source was imported before under `prefixes[0]`, with the later ones for ids that were taken.
 * Most of the shared ids must agree: two features may well both start with T001 "Create the project structure".
 */
function matchesUnder(prefixes: string[], existing: Plan, imported: PhaseFields[]): Matches | undefined {
  const [prefix = ''] = prefixes;
  const matches: Matches = new Map();
  const claimed = new Set<Phase>();
  const match = (find: (phase: PhaseFields) => Phase | undefined, same?: typeof areAlike): void => {
    for (const phase of imported) {
      const found = matches.has(phase.id) ? undefined : find(phase);
      if (!found || claimed.has(found) || same?.(phase, found) === false) continue;
      matches.set(phase.id, found);
      claimed.add(found);
    }
  };
  const matchById = (same: typeof areAlike): void => {
    for (const start of prefixes) match(({ id }) => existing.byId.get(start + id), same);
  };
  // A heading such as "Phase 2: Billing" may have been ticked off since, in words that are part of its id.
  const byTitle = new Map(existing.phases.filter(({ id }) => id.startsWith(prefix)).map((one) => [titleKey(one), one]));
  byTitle.delete(undefined);
  const isMarked = (phase: PhaseFields): boolean => {
    const other = byTitle.get(titleKey(phase));
    return other?.id === prefix + idFromWords(other?.name ?? '');
  };
  const shared = imported.filter((phase) => existing.byId.has(prefix + phase.id) || isMarked(phase));
  if (shared.length === 0) return undefined;

  matchById((a, b) => fingerprint(a) === fingerprint(b));
  // A renumbered task is known by its text.
  const byText = new Map<string, Phase[]>();
  for (const phase of existing.phases)
    if (phase.id.startsWith(prefix) && !claimed.has(phase)) addTo(byText, fingerprint(phase), phase);
  match((phase) => byText.get(fingerprint(phase))?.shift());
  matchById(areAlike);
  match((phase) => byTitle.get(titleKey(phase)));
  const agreeing = shared.filter(({ id }) => matches.has(id) || claimed.has(existing.byId.get(prefix + id) as Phase));
  if (agreeing.length * 2 <= shared.length) return undefined;
  matchById(isReworded);
  // Two plans may well both end in "Task 4: Final checks", and have nothing else in common.
  const sharesOnlyTitle = (phase: PhaseFields): boolean =>
    titleKey(phase) !== undefined && haveOtherTexts(phase, matches.get(phase.id) as Phase);
  const matched = imported.filter(({ id }) => matches.has(id));
  if (matched.length * 2 <= imported.length && matched.every(sharesOnlyTitle)) return undefined;
  return matches;
}

/** No prefix, then each that the plan uses for this source, then one that it does not use yet. */
function prefixesFor(sources: string[], { phases }: Plan, imported: PhaseFields[]): string[] {
  const slugs = sources.map(idFromWords);
  const [slug] = slugs;
  const ours = new RegExp(`^(${slugs.join('|')})(_\\d+)?-`);
  const used = new Set(phases.flatMap(({ id }) => ours.exec(id)?.[0] ?? []));
  const own = new Set(imported.map(({ id }) => id));
  // A source with both `1` and `plan-1` cannot use `plan-`.
  const usable = (prefix: string): boolean => !imported.some(({ id }) => own.has(prefix + id));
  let unused = `${slug}-`;
  for (let count = 2; used.has(unused) || !usable(unused); count++) unused = `${slug}_${count}-`;
  return ['', ...[...used].filter(usable), unused];
}

/** The prefix under which most of the source is in the plan, else the first under which all its ids are free. */
function bestPrefix(prefixes: string[], existing: Plan, imported: PhaseFields[]) {
  const earlier = prefixes.flatMap((prefix, position) => {
    const matches = matchesUnder(prefixes.slice(position), existing, imported);
    if (!matches) return [];
    return { position, matches, inPlace: [...matches].filter(([id, it]) => it.id === prefix + id).length };
  });
  const [best] = earlier.sort((a, b) => b.matches.size - a.matches.size || b.inPlace - a.inPlace);
  const free = prefixes.findIndex((prefix) => imported.every(({ id }) => !existing.byId.has(prefix + id)));
  return best ?? { position: free, matches: new Map<string, Phase>() };
}

/**
 * What an import adds to a plan. The first of `sources` names the prefix for ids that other phases have taken. The
 * others name prefixes under which the plan may have this source already.
 */
export function reconcile(existing: Plan, imported: PhaseFields[], ...sources: string[]): Reconciled {
  const prefixes = prefixesFor(sources, existing, imported);
  const { position, matches } = bestPrefix(prefixes, existing, imported);
  const notes = new ImportNotes();
  const ids = new Map([...matches].map(([id, phase]) => [id, phase.id]));
  const fresh = imported.filter(({ id }) => !matches.has(id));
  const taken = new Set(existing.byId.keys());
  for (const { id } of fresh) {
    const prefix = prefixes.slice(position).find((start) => !taken.has(start + id)) as string;
    ids.set(id, prefix + id);
    taken.add(prefix + id);
    if (prefix) notes.add('The plan has other phases with these ids, so they got a prefix', `${id} to ${prefix + id}`);
  }
  if (taken.size > LIMITS.phases) {
    const message = `The plan would have ${taken.size} phases; the limit is ${LIMITS.phases}.`;
    throw new Refusal('LIMIT_EXCEEDED', message, 'Import a part of them, or remove finished phases.');
  }

  const renamed = (id: string): string => ids.get(id) ?? id;
  for (const phase of imported) {
    const there = matches.get(phase.id);
    if (!there) continue;
    const status = textOf(phase.status) || 'pending';
    const left = 'Left as they are in the plan, though the source';
    if (nameKey(there) !== nameKey(phase)) notes.add(`${left} names them differently`, `${there.id} ("${phase.name}")`);
    if (phase.description && textOf(there.description) !== textOf(phase.description))
      notes.add(`${left} has other text`, there.id);
    if (there.status !== status) notes.add(`${left} has another status`, `${there.id} (${status})`);
    for (const id of listOf(phase.depends_on).filter((other) => !matches.has(other))) {
      notes.add(`${left} has them wait for a new phase`, `${there.id} on ${renamed(id)}`);
    }
  }
  const add = fresh.map((phase) => ({
    ...phase,
    id: renamed(phase.id),
    ...(phase.parent !== undefined && { parent: renamed(textOf(phase.parent)) }),
    ...(phase.depends_on !== undefined && { depends_on: listOf(phase.depends_on).map(renamed) }),
  }));
  return { add, present: imported.flatMap(({ id }) => matches.get(id)?.id ?? []), notes: notes.sentences() };
}
