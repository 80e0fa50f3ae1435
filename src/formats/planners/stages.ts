import type { Outline, OutlineEntry } from './outline.js';
import { type PhaseRow, phaseRowsOf } from './phase-table.js';
import { labelOf, type StageTitle, stageTitleOf } from './stage-titles.js';
import { wordsOf } from './wording.js';

/** A phase of a prose plan, with each place that speaks of it: its heading, its line in a summary, its rows. */
export type Stage = StageTitle & { heading?: OutlineEntry; item?: OutlineEntry; rows: PhaseRow[] };

/** The entries that an entry is under, innermost first. */
export function above(entry: OutlineEntry): OutlineEntry[] {
  return entry.up ? [entry.up, ...above(entry.up)] : [];
}

/** superpowers lists the files of each task. */
export function isSuperpowers({ lines }: Outline): boolean {
  return lines.some(
    ({ text, owner, hidden }) =>
      !hidden &&
      owner?.kind === 'heading' &&
      /^\*\*Files:?\*\*/.test(text) &&
      stageTitleOf(owner.text)?.word === 'task',
  );
}

const CRITERIA = /^(success|(success |acceptance |exit )?criteria|success metrics)\W*$/i;

function headedStages(outline: Outline): Stage[] {
  const labels = new Set<string>();
  const stages = new Map<OutlineEntry, Stage>();
  const unit = isSuperpowers(outline) ? 'task' : 'phase';
  const hasBoxes = outline.entries.some(({ mark }) => mark);
  for (const heading of outline.entries) {
    const title = heading.kind === 'heading' && stageTitleOf(heading.text);
    if (!title || (unit === 'task' && !/task|phase/.test(title.word) && hasBoxes)) continue;
    // "Phase 1 verified" under "Phase 1" is a part of it.
    const repeats = above(heading).some(
      (up) => stages.get(up)?.word === title.word && stages.get(up)?.key === title.key,
    );
    const isCriteria = labels.has(labelOf(title)) && CRITERIA.test(title.name);
    if (!repeats && !isCriteria) stages.set(heading, { ...title, heading, rows: [] });
    labels.add(labelOf(title));
  }
  // Without checkboxes, the inner headings are the subtasks.
  if (!hasBoxes) return [...stages.values()];

  const [title] = outline.entries;
  const isTitle = title?.depth === 1 && outline.entries.every((entry) => entry === title || entry.up);
  if (isTitle && stages.size > 1) stages.delete(title);
  for (const [heading, { word }] of stages) {
    // A milestone that holds phases only groups them.
    if (word === unit) for (const up of above(heading)) if (stages.get(up)?.word !== unit) stages.delete(up);
  }
  return [...stages].flatMap(([heading, stage]) => (above(heading).some((up) => stages.has(up)) ? [] : stage));
}

/** Beside a table of phases, a lone "Week 0" is a remark, and a lone "Phase 2" over 2.1 and 2.2 is their title. */
function yieldsToTable([lone, ...others]: Stage[], rows: PhaseRow[]): boolean {
  if (!lone || others.length > 0 || rows.length < 2) return false;
  const isPart = ({ key }: PhaseRow): boolean => key.startsWith(lone.key) && /^\D/.test(key.slice(lone.key.length));
  return rows.every(isPart) || (lone.word !== 'phase' && rows.every(({ word }) => word !== lone.word));
}

function inOrder(a: Stage, b: Stage): number {
  return a.key.localeCompare(b.key, 'en', { numeric: true });
}

/** `passedOver` are rows of a table of phases that are about something other than the headings. */
type Stages = { stages: Stage[]; passedOver: PhaseRow[] };

/** "Phase 1: Schema" in a checklist names a phase, and "Phase 1 tests pass" is a criterion. */
function summaryTitleOf({ kind, mark, text }: OutlineEntry): StageTitle | undefined {
  const title = kind === 'item' && mark ? stageTitleOf(text) : undefined;
  const label = text.slice(0, text.length - (title?.name.length ?? 0));
  return title?.name === '' || /\w\**( ?[:：]| [–—-])/.test(label) ? title : undefined;
}

/** The phases that a file names in headings, in a summary list or in a table: each once. */
export function stagesOf(outline: Outline): Stages {
  const [headed, rows] = [headedStages(outline), phaseRowsOf(outline)];
  const stages = yieldsToTable(headed, rows) ? [] : headed;
  const headings = new Set(stages.map(({ heading }) => heading));
  const isInside = (entry?: OutlineEntry): boolean =>
    !!entry && [entry, ...above(entry)].some((up) => headings.has(up));
  const outer = stages.filter(({ heading }) => !isInside(heading?.up));
  const words = new Set(outer.map(({ word }) => word));
  const byLabel = new Map<string, Stage[]>();
  for (const stage of outer) if (!byLabel.get(labelOf(stage))?.push(stage)) byLabel.set(labelOf(stage), [stage]);
  const stageFor = ({ word, number, key, name }: StageTitle): Stage | undefined => {
    const stage = { word, number, key, name, rows: [] };
    if (!byLabel.has(labelOf(stage))) {
      byLabel.set(labelOf(stage), [stage]);
      stages.push(stage);
    }
    const [only, ...others] = byLabel.get(labelOf(stage)) ?? [];
    return others.length === 0 ? only : undefined;
  };

  for (const item of outline.entries) {
    const title = summaryTitleOf(item);
    if (!title || isInside(item) || !(words.size === 0 ? title.word === 'phase' : words.has(title.word))) continue;
    const stage = stageFor(title);
    // "Phase 3: HDR" is not the heading "Phase 3: Audio".
    const [own, other] = [wordsOf(stage?.name ?? ''), wordsOf(title.name)];
    if (stage && (own.length === 0 || other.length === 0 || other.some((one) => own.includes(one))))
      stage.item ??= item;
  }

  const byName = new Map(outer.map((stage) => [wordsOf(stage.name).join(' '), stage]));
  const groups = new Set(
    outline.entries.flatMap(({ kind, text }) => (kind === 'heading' && stageTitleOf(text)) || []).map(labelOf),
  );
  const passedOver: PhaseRow[] = [];
  for (const row of rows) {
    const isKnown = byLabel.has(labelOf(row));
    if (!isKnown && (groups.has(labelOf(row)) || isInside(outline.lines[row.line - 1]?.owner))) continue;
    const isOwn = isKnown || words.size === 0 || (words.has(row.word) && /^\d[\d.]*$/.test(row.key));
    const stage = isOwn ? stageFor(row) : byName.get(wordsOf(row.name).join(' '));
    (stage?.rows ?? passedOver).push(row);
  }
  const isMixed = stages.some(({ heading }) => !heading) && stages.some(({ heading, item }) => heading ?? item);
  return { stages: isMixed && byLabel.size === stages.length ? stages.sort(inOrder) : stages, passedOver };
}

/** The phases of which reading the checkboxes would leave nothing. */
export function withoutCheckboxes(stages: Stage[], { entries }: Outline): Stage[] {
  const holders = new Set(entries.flatMap((entry) => (entry.mark ? [entry, ...above(entry)] : [])));
  const listed = new Set([...holders].map(({ text }) => stageTitleOf(text)?.key));
  return stages.filter(({ heading, key }) => (heading ? !holders.has(heading) : !listed.has(key)));
}
