/** Finds the phases that a plan in prose names in its headings, its summary list and its tables. */
import { addTo } from '../../../model/collections.js';
import { wordsOf } from '../draft/draft.js';
import { type Outline, type OutlineEntry, plainTitle } from './outline.js';
import { keyOf, labelOf, namesPhase, type PhaseTitle, phaseTitleOf } from './phase-titles.js';

/** A row of a table of phases. `title` is its Phase cell as typed, and `text` the other cells under their headers. */
type PhaseRow = PhaseTitle & {
  line: number;
  title: string;
  /** Undefined when the table has no such column. */
  status?: string;
  dependsOn: string;
  text: string;
};
type Table = { header: string[]; rows: { line: number; cells: string[] }[] };

const RULE = /^[\s|:]*-[\s|:-]*$/;
const PHASE = /^(phase|milestone|sprint|fase)s?( ?(#|no\.?|number|name|id))?$/i;
const COUNT = /^(#|no\.?|id|order|)$/i;
const TIME = /^(weeks?|days?|dates?|when|time\w*|quarter|version|release)$/i;
const EFFORT = /^(duration|effort|est|hours|size|priority|owner)/i;
const NAME = /^((phase )?(name|title)|focus|theme)$/i;
const DELIVERS = /deliver|goal|scope|objective|outcome|descri|summary|what|ship|feature|work|content/i;
const STATUS = /^(status|state|done\??|progress)$/i;
const TICK_ALONE = /^\W*(✅|✔|✓|\[x\]|done|completed?)\W*$/i;
const DEPENDS = /^(depend|prereq|requires|blocked by|after)/i;
const NUMBERED =
  /^[^\p{L}\p{N}]*((?:[A-Z]{1,3}-?)?\d+(?:[.–-]\d+)*[a-zA-Z]?|[A-Z](?=$|[.:]| [–—-]))(?!\w)[\s:.)–—-]*(.*)/su;

function cellsOf(line: string): string[] {
  const cells = line.replace(/^\s*\||(?<!\\)\|\s*$/g, '').split(/(?<!\\)\|/);
  return cells.map((cell) => cell.replaceAll('\\|', '|').trim());
}

function tablesOf({ lines }: Outline): Table[] {
  const tables: Table[] = [];
  let open: Table | undefined;
  for (const [index, { text, hidden }] of lines.entries()) {
    const above = lines[index - 1]?.text ?? '';
    if (hidden || !text.includes('|')) open = undefined;
    else if (open) open.rows.push({ line: index + 1, cells: cellsOf(text) });
    else if (RULE.test(text) && above.includes('|')) {
      open = { header: cellsOf(above).map((cell) => cell.replace(/[*_`]/g, '')), rows: [] };
      tables.push(open);
    }
  }
  return tables;
}

function numbered(cell: string): { word?: string; number?: string; name: string } {
  const plain = plainTitle(cell).replace(/^\[(.*)\]\(.*\)$/, '$1');
  const [, number, name = plain] = NUMBERED.exec(plain) ?? [];
  return phaseTitleOf(plain) ?? { number, name };
}

/** Nothing, unless the rows are phases: a list of tasks or risks has its Phase column further right. */
function rowsOf({ header, rows }: Table): PhaseRow[] {
  const column = (pattern: RegExp): number => header.findIndex((cell) => pattern.test(cell));
  const [phase, count, depends] = [column(PHASE), column(COUNT), column(DEPENDS)];
  const mayLead = (cell: string): boolean => [COUNT, STATUS, TIME].some((pattern) => pattern.test(cell));
  if (phase < 0 || !header.slice(0, phase).every(mayLead)) return [];
  const word = PHASE.exec(header[phase] as string)?.[1]?.toLowerCase() as string;
  const ticked = (at: number): boolean => rows.some(({ cells }) => at !== phase && TICK_ALONE.test(cells[at] ?? ''));
  const status = [column(STATUS), ...[...header.keys()].filter(ticked)].find((at) => at >= 0);
  const others = [...header.keys()].filter((at) => at !== phase && at !== status && at !== count);
  const under = (pattern: RegExp): number | undefined => others.find((at) => pattern.test(header[at] as string));
  const mayName = (at: number): boolean =>
    at > phase && at !== depends && !TIME.test(header[at] as string) && !EFFORT.test(header[at] as string);
  const naming = under(NAME) ?? under(DELIVERS) ?? others.find(mayName) ?? -1;

  const found: PhaseRow[] = [];
  let unnumbered = 0;
  for (const { line, cells } of rows) {
    const filled = [...others, ...[...cells.keys()].slice(header.length)].filter((at) =>
      /[\p{L}\p{N}]/u.test(cells[at] ?? ''),
    );
    const text = filled.map((at) => (header[at] ? `${header[at]}: ${cells[at]}` : cells[at])).join('\n');
    // A row with no phase goes on with the one above.
    const title = cells[phase] || (text && found.at(-1)?.title);
    if (!title || /^\W*(total|sum)\W*$/i.test(title)) continue;
    const own = numbered(title);
    const typed = own.number ?? numbered(cells[count] ?? '').number;
    if (typed === undefined) unnumbered++;
    const number = typed ?? own.name;
    const name = /\p{L}{2}/u.test(own.name.replace(/\(.*\)/, '')) ? own.name : plainTitle(cells[naming] ?? '');
    const said = { status: status === undefined ? undefined : (cells[status] ?? ''), dependsOn: cells[depends] ?? '' };
    found.push({ word: own.word ?? word, number, key: keyOf(number), name, line, title, text, ...said });
  }
  const isPlan = word === 'phase' && (status !== undefined || under(/deliver|goal|scope/i) !== undefined);
  return unnumbered * 2 < found.length || isPlan ? found : [];
}

/** A phase of a prose plan, with each place that speaks of it: its heading, its line in a summary, its rows. */
export type ProsePhase = PhaseTitle & { heading?: OutlineEntry; item?: OutlineEntry; rows: PhaseRow[] };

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
    const repeats = heading.above.some(
      (up) => phases.get(up)?.word === title.word && phases.get(up)?.key === title.key,
    );
    const isCriteria = labels.has(labelOf(title)) && CRITERIA.test(title.name);
    if (!repeats && !isCriteria) phases.set(heading, { ...title, heading, rows: [] });
    labels.add(labelOf(title));
  }
  // Without checkboxes, the inner headings are the subtasks.
  if (!hasBoxes) return [...phases.values()];

  const [title] = outline.entries;
  const holdsAll = title?.isTitle && outline.entries.every((entry) => entry === title || entry.up);
  if (holdsAll && phases.size > 1) phases.delete(title);
  for (const [heading, { word }] of phases) {
    // A milestone that holds phases only groups them.
    if (word === unit) for (const up of heading.above) if (phases.get(up)?.word !== unit) phases.delete(up);
  }
  return [...phases].flatMap(([heading, phase]) => (heading.above.some((up) => phases.has(up)) ? [] : phase));
}

/** Beside a table of phases, a lone "Week 0" is a remark, and a lone "Phase 2" over 2.1 and 2.2 is their title. */
function tableWins([lone, ...others]: ProsePhase[], rows: PhaseRow[]): boolean {
  if (!lone || others.length > 0 || rows.length < 2) return false;
  const isPart = ({ key }: PhaseRow): boolean => key.startsWith(lone.key) && /^\D/.test(key.slice(lone.key.length));
  return rows.every(isPart) || (lone.word !== 'phase' && rows.every(({ word }) => word !== lone.word));
}

/** "Phase 1: Schema" in a checklist names a phase, and "Phase 1 tests pass" is a criterion. */
function summaryTitleOf({ kind, mark, text }: OutlineEntry): PhaseTitle | undefined {
  const title = kind === 'item' && mark ? phaseTitleOf(text) : undefined;
  const label = text.slice(0, text.length - (title?.name.length ?? 0));
  return title?.name === '' || /\w\**( ?[:：]| [–—-])/.test(label) ? title : undefined;
}

/** The phases that a file names in headings, in a summary list or in a table, and the rows that match none. */
export function prosePhasesOf(outline: Outline): { phases: ProsePhase[]; passedOver: PhaseRow[] } {
  const [headed, rows] = [headedPhases(outline), tablesOf(outline).flatMap(rowsOf)];
  const phases = tableWins(headed, rows) ? [] : headed;
  const headings = new Set(phases.map(({ heading }) => heading));
  const isInside = (entry?: OutlineEntry): boolean => !!entry && [entry, ...entry.above].some((up) => headings.has(up));
  const outer = phases.filter(({ heading }) => !isInside(heading?.up));
  const words = new Set(outer.map(({ word }) => word));
  const byLabel = new Map<string, ProsePhase[]>();
  for (const phase of outer) addTo(byLabel, labelOf(phase), phase);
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
  const inOrder = (a: ProsePhase, b: ProsePhase): number => a.key.localeCompare(b.key, 'en', { numeric: true });
  const isMixed = phases.some(({ heading }) => !heading) && phases.some(({ heading, item }) => heading ?? item);
  return { phases: isMixed && byLabel.size === phases.length ? phases.sort(inOrder) : phases, passedOver };
}

/** The phases of which reading the checkboxes would leave nothing. */
export function phasesWithoutCheckboxes(phases: ProsePhase[], { entries }: Outline): ProsePhase[] {
  const holders = new Set(entries.flatMap((entry) => (entry.mark ? [entry, ...entry.above] : [])));
  const listed = new Set([...holders].map(({ text }) => phaseTitleOf(text)?.key));
  return phases.filter(({ heading, key }) => (heading ? !holders.has(heading) : !listed.has(key)));
}

/** What stands under a phase's heading: its checkboxes, and what its fields say, as typed. `unclear` may be dependencies. */
export type HeadingFields = { boxes: OutlineEntry[]; status: string[]; dependsOn: string[]; unclear: string[] };

const STATUS_LABEL = /^[^\p{L}\p{N}]*status[*_]*(?::|$)(.*)/iu;
const DEPENDS_LABEL =
  /^[^\p{L}\p{N}]*(?:depends(?: on)?|dependenc(?:y|ies)(?: on \w+ phases)?|prerequisites?|requires|blocked by)[*_]*(?::|$|(?<=depends on)(?=\W+phases? \d))(.*)/iu;
/** In a list of dependencies, "Phase 4 needs this" and "Unlocks Phase 4" point the other way. */
const OTHER_WAY = /^[^–—:-]*\b(depends?|needs?|builds?|rel(y|ies)|will|uses?|waits?|requires)\b|\bthis\b/i;

/** A label with nothing after it is followed by its values: a list or a paragraph. */
function valuesAfter({ lines }: Outline, label: number): string[] {
  const values: string[] = [];
  for (let at = label + 1; at < lines.length; at++) {
    const { text, owner, starts, hidden } = lines[at] as Outline['lines'][number];
    const isBlank = text.trim() === '';
    const isSibling = starts && lines[label]?.owner?.kind === 'item' && owner?.up === lines[label]?.owner?.up;
    if (hidden || isSibling || (starts && owner?.kind === 'heading') || /^\*\*[^*]+(:\*\*|\*\*:)/.test(text)) break;
    if (isBlank && values.length > 0) break;
    if (!isBlank) values.push(text.replace(/^\s*(?:[-*+]|\d+[.)]) +(?:\[.\] +)?/, ''));
  }
  return values;
}

/** Such a list also has packages and accounts, so only a line that starts with a phase counts. */
function readDependencies(values: string[], { dependsOn, unclear }: HeadingFields): void {
  for (const value of values) {
    const stated = DEPENDS_LABEL.exec(value)?.[1] ?? /^\W*(?:requires|needs|after) (.*)/i.exec(value)?.[1] ?? value;
    const isPhase = /^\W*\w+[ #-]*\d/.test(stated) && namesPhase(stated.slice(0, 20));
    if (isPhase && !OTHER_WAY.test(stated.replace(/\(.*?\)/g, ''))) dependsOn.push(stated);
    else if (namesPhase(value) || /^\W*all (previous|prior|earlier)/i.test(value)) unclear.push(value);
  }
}

/** The fields of each phase that has a heading. One may be a line, a label above a list, or a heading of its own. */
export function headingFieldsOf(phases: ProsePhase[], outline: Outline): Map<OutlineEntry | undefined, HeadingFields> {
  const fields = new Map<OutlineEntry | undefined, HeadingFields>();
  for (const { heading } of phases)
    if (heading) fields.set(heading, { boxes: [], status: [], dependsOn: [], unclear: [] });
  for (const box of outline.entries) if (box.mark) for (const up of box.above) fields.get(up)?.boxes.push(box);
  for (const [index, { text, owner, hidden, starts }] of outline.lines.entries()) {
    const own = hidden ? undefined : fields.get(starts ? owner?.up : owner);
    if (!own) continue;
    const [status, depends] = [STATUS_LABEL, DEPENDS_LABEL].map((label) => label.exec(text.trimEnd())?.[1]);
    const isEmpty = (value: string): boolean => /^[\s*_]*$/.test(value);
    if (status !== undefined)
      own.status.push(...(isEmpty(status) ? valuesAfter(outline, index).slice(0, 1) : [status]));
    if (depends === undefined) continue;
    if (isEmpty(depends)) readDependencies(valuesAfter(outline, index), own);
    else own.dependsOn.push(depends);
  }
  // A section on the plan's order has lines such as "Phase 2 depends on Phase 1".
  for (const { kind, text } of outline.entries) {
    const title = kind === 'item' ? phaseTitleOf(text) : undefined;
    const stated = /^depends on(.*)/i.exec(title?.name ?? '')?.[1];
    if (!title || !stated) continue;
    const [only, ...others] = phases.filter((phase) => labelOf(phase) === labelOf(title));
    if (others.length === 0) fields.get(only?.heading)?.dependsOn.push(stated);
  }
  return fields;
}
