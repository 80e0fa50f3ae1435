/** What the Markdown formats read from an entry: its text, status, title, dependencies and paths. */

import { counted } from '../../../model/names.js';
import type { Status } from '../../../model/phase.js';
import type { ImportDraft, ImportedTask } from '../draft/draft.js';
import { idFromWords } from '../draft/text.js';
import { type Outline, type OutlineEntry, sectionOf } from './outline.js';

/** An entry that was taken for a task, with the lines under it that belong to no other task. */
export type TaskEntry = {
  entry: OutlineEntry;
  title: string;
  body: string;
  parent?: TaskEntry;
  section?: OutlineEntry;
};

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
    const item = isTask(entry) ? { entry, title: entry.text, body: '', parent, section: sectionOf(entry) } : undefined;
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
export function addUnder(
  section: OutlineEntry | undefined,
  task: ImportedTask,
  { entries }: Outline,
  draft: ImportDraft,
): ImportedTask {
  const heading = section && !task.parent ? plainTitle(section.text) : undefined;
  const isFileTitle = section?.depth === 1 && section === entries[0];
  const id = heading && draft.tasks.has(task.id) ? `${idFromWords(heading)}.${task.id}` : task.id;
  return draft.add({
    ...task,
    id,
    priority: PRIORITY.exec(task.name)?.[1],
    category: isFileTitle ? undefined : heading,
  });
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
