/** Parses Markdown, as people type it, into an outline of headings and list items, and reads tasks from its entries. */

import { createRequire } from 'node:module';
import type * as Lezer from '@lezer/markdown';
import { LIMITS } from '../../../model/limits.js';
import { counted } from '../../../model/names.js';
import type { Status } from '../../../model/phase.js';
import { Refusal } from '../../../model/refusal.js';
import { type ImportDraft, type ImportedTask, idFromWords } from '../draft/draft.js';

/** A heading or a list item of a Markdown file. */
export type OutlineEntry = {
  kind: 'heading' | 'item';
  /** A heading's level, or an item's indentation. */
  depth: number;
  numbered?: boolean;
  /** What is inside its checkbox, if it has one. */
  mark?: string;
  /** Kiro's `[ ]*`. */
  optional?: boolean;
  text: string;
  line: number;
  /** The item or heading that it is under. */
  up?: OutlineEntry;
  /** All that it is under, innermost first, and the closest heading among those. */
  above: OutlineEntry[];
  section?: OutlineEntry;
  /** It opens the file, at the first level. */
  isTitle: boolean;
};

/**
 * `owner` is the innermost entry that the line belongs to; `starts` is set on an entry's own first line, and `hidden`
 * in a code fence or a comment.
 */
type OwnedLine = { text: string; owner?: OutlineEntry; starts?: boolean; hidden?: boolean };
export type Outline = { entries: OutlineEntry[]; lines: OwnedLine[] };

/** Wider than Markdown's: people also type `•`, `-[x]` and a checkbox with no bullet. */
const ITEM = /^ *(?![-* ]{5,}$)(?:([-*+•–]|\d{1,9}[.)])(?: +|(?=\[[ xX]\]))|(?=\[[ xX]\] |[☐☑☒]))(.*)/s;
const CHECKBOX = /^(?:[-*] +)?(?:\\?\[ *([xX]|[^\p{L}\p{N}\s\]]{1,2})? *\\?\](?![(:])|([☐☑☒])) *(.*)/su;

function withCheckbox(text: string): { mark?: string; text: string } {
  const [, typed, symbol, rest] = CHECKBOX.exec(text) ?? [];
  if (rest === undefined) return { text: text.trim() };
  return { mark: typed ?? (symbol === undefined || symbol === '☐' ? ' ' : 'x'), text: rest.trim() };
}

function withPlainSpaces(line: string): string {
  const plain = line.replaceAll('\t', '    ').replace(/[\u00a0\u2007\u202f\u3000]/g, ' ');
  return plain.replace(/^(> ?)+(?=\s*[-*+] \[[ xX]\])|[\u200b\ufeff]/g, '').replace(/(\S) {2,}/g, '$1 ');
}

/** People indent and rule lines by eye, so a line is rewritten where the parser would take a task for code, HTML or text. */
function forParser(line: string, index: number, lines: string[]): string {
  if (ITEM.test(line)) return `- \\${line}`;
  const isUnderline = /^\S/.test(lines[index - 1] ?? '') && !lines[index - 2]?.trim();
  if (/^ *[-=]{3,} *$/.test(line) && !isUnderline) return '***';
  return line.replace(/^ *(?=[[>]|<(?!!--)|[-=]{1,2} *$)|^ {4,}(?=#)/, '\\').trimStart();
}

/** For each line, the parser's name for the block that begins there, such as `ListItem` or `ATXHeading2`. */
function blocksOf(lines: string[]): { block: string; hidden: boolean }[] {
  // Loaded on demand, so that only an import pays for it.
  const { parser }: typeof Lezer = createRequire(import.meta.url)('@lezer/markdown');
  const blocksOnly = parser.configure({ parseInline: [{ name: 'Text', before: 'Escape', parse: ({ end }) => end }] });
  const blocks = new Map<number, { name: string; to: number }>();
  const text = lines.join('\n');
  blocksOnly
    .parse(text)
    .iterate({ enter: ({ from, to, name }) => blocks.set(from, { name, to }) && /Document|List$/.test(name) });
  let hiddenTo = 0;
  return [...text.matchAll(/(?<![^\n])[^\n]*/g)].map(({ 0: line, index }) => {
    const { name = '', to = 0 } = (line && blocks.get(index)) || {};
    if (/Fenced|Comment/.test(name)) hiddenTo = to;
    return { block: name, hidden: index < hiddenTo };
  });
}

function entryOf(text: string, line: number, block: string) {
  const [, bullet = '', rest = text.replace(/^ *#+(?: |$)| #+ *$/g, '')] = ITEM.exec(text) ?? [];
  const own = { line, ...withCheckbox(rest) };
  if (block === 'ListItem')
    return { kind: 'item' as const, depth: text.search(/\S/), numbered: /\d/.test(bullet), ...own };
  return block.includes('Heading') ? { kind: 'heading' as const, depth: Number(block.at(-1)), ...own } : undefined;
}

/** The nesting of headings and lists. Nothing inside a code fence or a comment is an entry. */
export function outlineOf(markdown: string): Outline {
  const source = markdown.split('\n');
  const plain = source.map(withPlainSpaces);
  const outline: Outline = { entries: [], lines: [] };
  let open: OutlineEntry[] = [];
  for (const [index, { block, hidden }] of blocksOf(withoutInnerFences(plain.map(forParser))).entries()) {
    const text = plain[index] as string;
    const entry = entryOf(text, index + 1, block);
    // One space more is a slip, not a level.
    const indent = text.search(/\S/) - Number(block === 'ListItem');
    if (entry?.kind === 'heading') open = open.filter(({ kind, depth }) => kind === 'heading' && depth < entry.depth);
    else if (block && (/Item|Rule|Comment/.test(block) || !plain[index - 1]?.trim())) {
      open = open.filter(({ kind, depth }) => kind === 'heading' || depth < indent);
    }
    if (entry) {
      const above = open.toReversed();
      const section = above.find(({ kind }) => kind === 'heading');
      const placed = { ...entry, up: above[0], above, section, isTitle: entry.depth === 1 && !outline.entries[0] };
      outline.entries.push(placed);
      if (open.push(placed) > LIMITS.yamlDepth)
        throw new Refusal(
          'LIMIT_EXCEEDED',
          `Line ${index + 1} is nested over ${LIMITS.yamlDepth} deep.`,
          'Flatten it.',
        );
    }
    outline.lines.push({ text: source[index] as string, owner: open.at(-1), starts: entry !== undefined, hidden });
  }
  return outline;
}

const FENCE = /^(`{3,}|~{3,}) *([^`]*?) *$/;

/** A fence with no language opens a block when it is introduced, and code follows at once. */
function looksOpening(lines: string[], index: number): boolean {
  const isIntroduced = /^$|:\**$/.test(lines[index - 1]?.trim() ?? '');
  if (!isIntroduced || !lines[index + 1]?.trim()) return false;
  for (let at = index + 1; at < lines.length; at++) {
    const [, fence, language] = FENCE.exec(lines[at] as string) ?? [];
    if (fence) return !language;
  }
  return false;
}

/**
 * A sample of Markdown often holds fences as short as its own. To Markdown, the first of them ends the sample, whose
 * headings then count, and its real end hides the tasks that follow. So those that would end it are escaped.
 */
function withoutInnerFences(lines: string[]): string[] {
  let [outer, isSample, inner] = ['', false, 0];
  return lines.map((line, index) => {
    const [, fence, language = ''] = FENCE.exec(line) ?? [];
    if (!fence?.startsWith(outer)) return line;
    if (!outer) [outer, isSample] = [fence, /^(markdown|md)$/i.test(language)];
    else if (language) inner += Number(isSample);
    else if (inner === 0 && !(isSample && fence.length === 3 && looksOpening(lines, index))) outer = '';
    else {
      inner += inner === 0 ? 1 : -1;
      return `\\${line}`;
    }
    return line;
  });
}

/** An entry that was taken for a task, with the lines under it that belong to no other task. `id` is that task's. */
export type TaskEntry = { entry: OutlineEntry; title: string; body: string; parent?: TaskEntry; id?: string };

export const TEXT_LEFT_OUT = 'Text outside the tasks was not carried over';
export const PRIORITY = /[([]priority: *(\w+)[)\]]/i;

const MARKS: [Status, RegExp][] = [
  ['pending', /^ $/],
  ['completed', /^[xX✓✔✅☑]/u],
  ['in_progress', /^[/~]$/],
  ['deferred', /^>$/],
];

function dedented(lines: string[]): string {
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  const text = lines.map((line) => line.slice(indent).trimEnd()).join('\n');
  return text.replace(/(^|\n)-{3,}\n*$/, '').trim();
}

/** `used` are the numbers of lines that were read in another way. */
export function taskEntriesOf(
  { entries, lines }: Outline,
  isTask: (entry: OutlineEntry) => boolean,
  { notes }: ImportDraft,
  used?: ReadonlySet<number>,
): TaskEntry[] {
  const bodies = new Map<TaskEntry, string[]>();
  const within = new Map<OutlineEntry | undefined, TaskEntry | undefined>();
  for (const entry of entries) {
    const parent = within.get(entry.up);
    const item = isTask(entry) ? { entry, title: entry.text, body: '', parent } : undefined;
    if (item) bodies.set(item, []);
    within.set(entry, item ?? parent);
  }

  let prose = 0;
  for (const [index, { text, owner, starts }] of lines.entries()) {
    const item = within.get(owner);
    const body = item && bodies.get(item);
    if (!item || !body) {
      if (used?.has(index + 1)) continue;
      if (starts && owner?.mark) notes.add('Checkboxes that are not tasks were left out', `line ${owner.line}`);
      else if (/[\p{L}\p{N}]/u.test(text) && !(starts && owner?.kind === 'heading')) prose++;
    } else if (!starts || owner !== item.entry) {
      const wrapped =
        !starts && body.length === 0 && item.entry.kind === 'item' && /^\s*\p{Ll}+(\s|[.,]?$)/u.test(text);
      if (wrapped) item.title += ` ${text.trim()}`;
      else body.push(text);
    }
  }
  if (prose > 0) notes.add(TEXT_LEFT_OUT, counted(prose, 'line'));
  for (const [item, body] of bodies) item.body = dedented(body);
  return [...bodies.keys()];
}

/** Adds a task that stands under the heading `section`, which becomes its category and tells two of one id apart. */
export function addUnder(section: OutlineEntry | undefined, task: ImportedTask, draft: ImportDraft): ImportedTask {
  const heading = section && !task.parent ? plainTitle(section.text) : undefined;
  const id = heading && draft.tasks.has(task.id) ? `${idFromWords(heading)}.${task.id}` : task.id;
  const category = section?.isTitle ? undefined : heading;
  return draft.add({ ...task, id, priority: PRIORITY.exec(task.name)?.[1], category });
}

export function statusOfEntry({ mark, text, line }: OutlineEntry, { notes }: ImportDraft): Status {
  const typed = mark ?? (/✅|✔|[([] *(done|completed?) *[)\]]\W*$/i.test(text) ? 'x' : ' ');
  const status = MARKS.find(([, marks]) => marks.test(typed))?.[0];
  if (status !== 'completed' && text.startsWith('~~')) return 'skipped';
  // `[-]` is cancelled in some tools and started in others; pending loses no work.
  if (!status) notes.add('Checkbox marks with no agreed meaning became pending', `[${typed}] on line ${line}`);
  return status ?? 'pending';
}

/** A title without the emphasis, strike-through and done marks around its words. */
export function plainTitle(title: string): string {
  return title
    .replace(/(?<![\w/`*])(\*\*|~~)(?=[^\s/])(.{1,400}?)\1/g, '$2')
    .replace(/[✅✔]\ufe0f?|[([] *(done|completed?) *[)\]] *$/giu, '')
    .trim();
}

/** The ids after "depends on" and the like, with ranges spelled out. `id` matches one id; `known` is in file order. */
export function statedDependencies(text: string, id: RegExp, known: ReadonlyMap<string, number>): string[] {
  const one = `(?:${id.source})`;
  const lead = '\\b(?:depends(?: on)?|depend on|dependenc(?:y|ies)|deps|blocked by|requires|after)[*:\\s]{1,6}';
  const list = new RegExp(`${lead}(${one}(?:(?:[\\s,&+/–—-]|and|through|to){1,8}${one})*)`, 'gi');
  const part = new RegExp(`(${one})(?: ?(?:[–—-]|through|to) ?(${one}))?`, 'gi');
  return [...text.matchAll(list)].flatMap(([, ids = '']) =>
    [...ids.matchAll(part)].flatMap(([, first = '', last]) => {
      if (!last) return [first];
      const [from, to] = [known.get(first), known.get(last)];
      return from === undefined || to === undefined || from > to
        ? [first, last]
        : [...known.keys()].slice(from, to + 1);
    }),
  );
}

/** Only ASCII, because Chinese, Japanese and Korean text joins a path to the next word without a space. */
const WORD = /(?:\{[\w.,/-]{1,100}\}|[\w@~.:/\\*[\]()+$-])+/g;
const CITED = /\b(per|see|following) [`'"(]?$/i;
const ROOT_FILE =
  /^(package\.json|tsconfig\.json|pyproject\.toml|requirements\.txt|Cargo\.toml|go\.mod|pom\.xml|README\.md|CHANGELOG\.md|Dockerfile|Makefile|\.gitignore|\.env\.example)$/;

function isPath(word: string): boolean {
  if (ROOT_FILE.test(word)) return true;
  const file = /\/[^/]*\.([a-z]\w*|\*|\{.*\})$|\/(Dockerfile|Makefile)$/i.test(word);
  const folder = /^[^/\d].*\/\**$/.test(word);
  // A URL, a link, code, an abbreviated path, a package, or alternatives such as `Next.js/Nuxt.js`.
  const other = /:\/\/|::|\]\(|\w\(|\.{3}\/|^[@$]|^[\w-]+\.(js|ts|com|org|io|json|md)\//i.test(word);
  return (file || folder) && !other && /\w/.test(word);
}

/** The files and folders that a sentence names. A bare file name could be anywhere, and `/api/users` is no file. */
export function pathsIn(text: string): string[] {
  return [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
    if (word.length > 300 || CITED.test(text.slice(Math.max(0, index - 12), index))) return [];
    const path = word
      .replace(/^(\(|\*\*(?!\/))+/, '')
      .replace(/(?<=\.\w+)[(:].*|(?<=\w)\*\*[.:)]*$|[.:)]+$/, '')
      .replaceAll('\\', '/');
    return isPath(path) ? [path] : [];
  });
}

const FILE_LIST = /^\*\*Files:?\*\*:?(.*\n*(?:[ \t]*[-*+] .*\n?)*)/gm;
const ONLY_READ = /^\W*(read|reference|inspect|check|keep|none)\b/i;
/** Up to a remark in brackets or after a dash. */
const BEFORE_REMARK = /^[\s*+-]*(?:`[^`]*`|(?! \(| [–—-]+ ).)*/;

/** The paths under `**Files:**`, as in "- Modify: `src/a.py:12-30` (the loop)", without those that are only read. */
export function listedFiles(text: string): string[] {
  const lines = [...text.matchAll(FILE_LIST)].flatMap(([, list = '']) => list.split('\n'));
  return lines.flatMap((line) => {
    if (ONLY_READ.test(line) && !/^[^:`]*\b(modify|update|edit)/i.test(line)) return [];
    const named =
      line
        .slice(0, 5000)
        .replace(/^[^:`]*: /, '')
        .match(BEFORE_REMARK)?.[0] ?? '';
    const quoted = [...named.matchAll(/`([^`]+)`/g)].map(([, path = '']) => path.replace(/(:|#L)[\d~].*|::.*/, ''));
    // "All `.svelte` files" names a kind of file.
    if (/`\.\w+` files\b/.test(named)) return quoted.map((path) => path.replace(/^\.\w+$/, '**/*$&'));
    return quoted.length > 0 ? quoted.filter((path) => /^\S+$|^\S+\/.*\.\w+$/.test(path)) : pathsIn(named);
  });
}
