/** Reads Markdown tables whose rows are phases. */
import { plainTitle } from './entries.js';
import type { Outline } from './outline.js';
import { keyOf, type PhaseTitle, phaseTitleOf } from './phase-titles.js';

/** A row of a table of phases. `title` is its Phase cell as typed, and `text` the other cells under their headers. */
export type PhaseRow = PhaseTitle & {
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

/** The rows of every table of phases, in the file's order. */
export function phaseRowsOf(outline: Outline): PhaseRow[] {
  return tablesOf(outline).flatMap(rowsOf);
}
