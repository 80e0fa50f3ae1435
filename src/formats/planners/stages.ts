/** Finds the phases that a plan in prose names in its headings, its summary list and its tables. */
import type { Outline, OutlineEntry } from './outline.js';
import { type PhaseRow, phaseRowsOf } from './phase-table.js';
import { labelOf, type PhaseTitle, phaseTitleOf } from './stage-titles.js';
import { wordsOf } from './wording.js';

/** A phase of a prose plan, with each place that speaks of it: its heading, its line in a summary, its rows. */
export type ProsePhase = PhaseTitle & { heading?: OutlineEntry; item?: OutlineEntry; rows: PhaseRow[] };

/** The entries that an entry is under, innermost first. */
export function ancestorsOf(entry: OutlineEntry): OutlineEntry[] {
  return entry.up ? [entry.up, ...ancestorsOf(entry.up)] : [];
}

/** superpowers lists the files of each task. */
export function isSuperpowers({ lines }: Outline): boolean {
  return lines.some(
    ({ text, owner, hidden }) =>
      !hidden &&
      owner?.kind === 'heading' &&
      /^\*\*Files:?\*\*/.test(text) &&
      phaseTitleOf(owner.text)?.word === 'task',
  );
}

const CRITERIA = /^(success|(success |acceptance |exit )?criteria|success metrics)\W*$/i;

function headedPhases(outline: Outline): ProsePhase[] {
  const labels = new Set<string>();
  const phases = new Map<OutlineEntry, ProsePhase>();
  const unit = isSuperpowers(outline) ? 'task' : 'phase';
  const hasBoxes = outline.entries.some(({ mark }) => mark);
  for (const heading of outline.entries) {
    const title = heading.kind === 'heading' && phaseTitleOf(heading.text);
    if (!title || (unit === 'task' && !/task|phase/.test(title.word) && hasBoxes)) continue;
    // "Phase 1 verified" under "Phase 1" is a part of it.
    const repeats = ancestorsOf(heading).some(
      (up) => phases.get(up)?.word === title.word && phases.get(up)?.key === title.key,
    );
    const isCriteria = labels.has(labelOf(title)) && CRITERIA.test(title.name);
    if (!repeats && !isCriteria) phases.set(heading, { ...title, heading, rows: [] });
    labels.add(labelOf(title));
  }
  // Without checkboxes, the inner headings are the subtasks.
  if (!hasBoxes) return [...phases.values()];

  const [title] = outline.entries;
  const isTitle = title?.depth === 1 && outline.entries.every((entry) => entry === title || entry.up);
  if (isTitle && phases.size > 1) phases.delete(title);
  for (const [heading, { word }] of phases) {
    // A milestone that holds phases only groups them.
    if (word === unit) for (const up of ancestorsOf(heading)) if (phases.get(up)?.word !== unit) phases.delete(up);
  }
  return [...phases].flatMap(([heading, phase]) => (ancestorsOf(heading).some((up) => phases.has(up)) ? [] : phase));
}

/** Beside a table of phases, a lone "Week 0" is a remark, and a lone "Phase 2" over 2.1 and 2.2 is their title. */
function tableWins([lone, ...others]: ProsePhase[], rows: PhaseRow[]): boolean {
  if (!lone || others.length > 0 || rows.length < 2) return false;
  const isPart = ({ key }: PhaseRow): boolean => key.startsWith(lone.key) && /^\D/.test(key.slice(lone.key.length));
  return rows.every(isPart) || (lone.word !== 'phase' && rows.every(({ word }) => word !== lone.word));
}

function inOrder(a: ProsePhase, b: ProsePhase): number {
  return a.key.localeCompare(b.key, 'en', { numeric: true });
}

/** `passedOver` are rows of a table of phases that are about something other than the headings. */
type ProsePhases = { phases: ProsePhase[]; passedOver: PhaseRow[] };

/** "Phase 1: Schema" in a checklist names a phase, and "Phase 1 tests pass" is a criterion. */
function summaryTitleOf({ kind, mark, text }: OutlineEntry): PhaseTitle | undefined {
  const title = kind === 'item' && mark ? phaseTitleOf(text) : undefined;
  const label = text.slice(0, text.length - (title?.name.length ?? 0));
  return title?.name === '' || /\w\**( ?[:：]| [–—-])/.test(label) ? title : undefined;
}

/** The phases that a file names in headings, in a summary list or in a table: each once. */
export function prosePhasesOf(outline: Outline): ProsePhases {
  const [headed, rows] = [headedPhases(outline), phaseRowsOf(outline)];
  const phases = tableWins(headed, rows) ? [] : headed;
  const headings = new Set(phases.map(({ heading }) => heading));
  const isInside = (entry?: OutlineEntry): boolean =>
    !!entry && [entry, ...ancestorsOf(entry)].some((up) => headings.has(up));
  const outer = phases.filter(({ heading }) => !isInside(heading?.up));
  const words = new Set(outer.map(({ word }) => word));
  const byLabel = new Map<string, ProsePhase[]>();
  for (const phase of outer) if (!byLabel.get(labelOf(phase))?.push(phase)) byLabel.set(labelOf(phase), [phase]);
  const phaseFor = ({ word, number, key, name }: PhaseTitle): ProsePhase | undefined => {
    const phase = { word, number, key, name, rows: [] };
    if (!byLabel.has(labelOf(phase))) {
      byLabel.set(labelOf(phase), [phase]);
      phases.push(phase);
    }
    const [only, ...others] = byLabel.get(labelOf(phase)) ?? [];
    return others.length === 0 ? only : undefined;
  };

  for (const item of outline.entries) {
    const title = summaryTitleOf(item);
    if (!title || isInside(item) || !(words.size === 0 ? title.word === 'phase' : words.has(title.word))) continue;
    const phase = phaseFor(title);
    // "Phase 3: HDR" is not the heading "Phase 3: Audio".
    const [own, other] = [wordsOf(phase?.name ?? ''), wordsOf(title.name)];
    if (phase && (own.length === 0 || other.length === 0 || other.some((one) => own.includes(one))))
      phase.item ??= item;
  }

  const byName = new Map(outer.map((phase) => [wordsOf(phase.name).join(' '), phase]));
  const groups = new Set(
    outline.entries.flatMap(({ kind, text }) => (kind === 'heading' && phaseTitleOf(text)) || []).map(labelOf),
  );
  const passedOver: PhaseRow[] = [];
  for (const row of rows) {
    const isKnown = byLabel.has(labelOf(row));
    if (!isKnown && (groups.has(labelOf(row)) || isInside(outline.lines[row.line - 1]?.owner))) continue;
    const isOwn = isKnown || words.size === 0 || (words.has(row.word) && /^\d[\d.]*$/.test(row.key));
    const phase = isOwn ? phaseFor(row) : byName.get(wordsOf(row.name).join(' '));
    (phase?.rows ?? passedOver).push(row);
  }
  const isMixed = phases.some(({ heading }) => !heading) && phases.some(({ heading, item }) => heading ?? item);
  return { phases: isMixed && byLabel.size === phases.length ? phases.sort(inOrder) : phases, passedOver };
}

/** The phases of which reading the checkboxes would leave nothing. */
export function phasesWithoutCheckboxes(phases: ProsePhase[], { entries }: Outline): ProsePhase[] {
  const holders = new Set(entries.flatMap((entry) => (entry.mark ? [entry, ...ancestorsOf(entry)] : [])));
  const listed = new Set([...holders].map(({ text }) => phaseTitleOf(text)?.key));
  return phases.filter(({ heading, key }) => (heading ? !holders.has(heading) : !listed.has(key)));
}
