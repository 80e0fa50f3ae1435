/**
 * The one reader of front matter, for the control files and for imports. It finds the block as people save it: below a
 * title, with any line ends, closed by dots. gray-matter then reads the block, with our YAML parser as its engine.
 */
import matter from 'gray-matter';
import type { JsonObject } from '../../model/json.js';
import { Refusal, unlessUnreadable } from '../../model/refusal.js';
import { ruleKey } from '../../model/spellings.js';
import { type Line, linesOf, nextLine, refuseConflictMarkers, unreadableAt } from '../../model/text/lines.js';
import { isNull, type Mapping, toJson } from '../yaml/nodes.js';
import { explain, parseYaml, YamlFault, YamlOverLimit } from '../yaml/parse.js';

/** The YAML between the fences is whole lines from `start` to `end`. */
export type FrontMatterBlock = { language: string; opening: number; start: number; end: number; bodyStart: number };

type Parse<T> = (yaml: string) => T;

const MOST_TITLE_LINES = 10;
const MOST_LINES_JUDGED = 40;
const CODE_FENCE = /^ ?(?:```|~~~)/;
const OPENING = /^---[ \t]*(?:([a-z]\w*)[ \t]*)?(?:#.*)?$/i;
const LANGUAGE = /^(?:js|javascript|coffee(?:script)?|cson|toml|json|ya?ml)$/;
const KEY = /^\s*["']?([\w$-]+(?: [\w-]+)?)["']? *:(?:\s|$)/;

/** The first lines that are neither blank nor comments, which in Markdown are headings. */
function leadingLines(text: string, from: number, to: number): Line[] {
  const lines: Line[] = [];
  for (const line of linesOf(text, from, to)) {
    if (lines.length === MOST_LINES_JUDGED || CODE_FENCE.test(line.text)) break;
    if (!/^\s*(?:#|$)/.test(line.text)) lines.push(line);
  }
  return lines;
}

/** Whether the line has one of our keys, or begins with one whose colon is missing. */
function hasOurKey({ text }: Line): boolean {
  const key = KEY.exec(text)?.[1] ?? /^[a-z_]+/.exec(text)?.[0] ?? '';
  return key.toLowerCase() === 'phases' || (!/^[A-Z][a-z]*$/.test(key) && ruleKey(key) !== undefined);
}

const hasLowerCaseKey = ({ text }: Line): boolean => /^[^A-Z]/.test(KEY.exec(text)?.[1] ?? '');

/**
 * Whether the text after a `---` line is meant as data, even if broken, rather than prose after a rule or an underlined
 * heading. At the top of a file data is likelier; below a title, prose is.
 */
function looksLikeData(text: string, from: number, to: number, above: Line | undefined): boolean {
  const lines = leadingLines(text, from, to);
  const [first] = lines;
  const isClosed = to < text.length;
  if (!first) return !above && (isClosed || text.slice(from).trim() === '');
  const opensAtOnce = first.start === from;
  const underlinesTitle = above !== undefined && nextLine(text, above.next) === from && !above.text.startsWith('#');
  if (KEY.test(first.text) && lines.some(hasOurKey) && (opensAtOnce || hasLowerCaseKey(first))) return true;
  if (above) {
    if (!isClosed || !opensAtOnce || underlinesTitle) return false;
    const isInner = (line: Line): boolean => line !== first && /^[\s-]/.test(line.text);
    if (hasOurKey(first) || /^\{\s*(?:"|$)/.test(first.text)) return true;
    return lines.every((line) => hasLowerCaseKey(line) || isInner(line));
  }
  if (hasLowerCaseKey(first) || /^\s*(?:\{|- +\{?id:)/.test(first.text)) return true;
  if (opensAtOnce && (KEY.test(first.text) || /^\s*[a-z<]/.test(first.text))) return true;
  return lines.some((line) => hasOurKey(line) && (KEY.test(line.text) || line === first));
}

function blockAt(
  file: string,
  text: string,
  opening: Line,
  above: Line | undefined,
  isData: typeof looksLikeData,
): FrontMatterBlock | undefined {
  const match = OPENING.exec(above ? opening.text : opening.text.trimStart());
  const language = match?.[1]?.toLowerCase() ?? '';
  if (!match || (language && !LANGUAGE.test(language))) return undefined;
  const closing = /[\r\n](?:-{3,}|\.\.\.)[ \t]*(?![^\r\n])/g;
  closing.lastIndex = opening.next - 1;
  const found = closing.exec(text);
  const end = found ? found.index + 1 : text.length;
  if (!language && !isData(text, opening.next, end, above)) return undefined;
  if (found) return { language, opening: opening.start, start: opening.next, end, bodyStart: nextLine(text, end) };
  const message = 'The front matter that opens here is never closed. Add a line with only "---" after it.';
  throw unreadableAt(file, text, { offset: opening.start, message });
}

function firstBlock(file: string, text: string, isData = looksLikeData): FrontMatterBlock | undefined {
  let above: Line | undefined;
  let titleLines = 0;
  for (const line of linesOf(text, Number(text.startsWith('\ufeff')))) {
    if (line.text.trim() === '') continue;
    if (titleLines++ > MOST_TITLE_LINES || CODE_FENCE.test(line.text)) break;
    const block = blockAt(file, text, line, above, isData);
    if (block) return block;
    above = line;
  }
  return undefined;
}

/** Finds the front matter, which may stand below blank lines or a title. Throws `Unreadable`. */
export function findBlock(file: string, text: string): FrontMatterBlock | undefined {
  const block = firstBlock(file, text);
  if (block) refuseConflictMarkers(file, text, linesOf(text, 0, block.end));
  return block;
}

// gray-matter's search for comments takes quadratic time on a long run of blanks, so such runs are broken up for it.
const breakUpBlanks = (yaml: string): string => yaml.replace(/\s{64}/g, '$&#');
const rejoinBlanks = (yaml: string): string => yaml.replace(/(\s{64})#/g, '$1');

/**
 * What `parse` makes of a block's YAML, whose offsets count from `block.start`. Nothing for a block of comments alone.
 * A fault of the YAML becomes `Unreadable`, with the file's name and line.
 */
export function readBlock<T>(file: string, text: string, block: FrontMatterBlock, parse: Parse<T>): T | undefined {
  const { language, opening, start, end } = block;
  const asData = (source: string) => ({ parsed: parse(rejoinBlanks(source.slice(1))) });
  const asCode = (): never => {
    const message = `Front matter is data: a "---${language}" block is never run. Open it with "---" and write YAML.`;
    throw unreadableAt(file, text, { offset: opening, message });
  };
  // gray-matter knows no lone CR, and would end the block at any line that begins with its closing delimiter.
  const yaml = breakUpBlanks(text.slice(start, end).replace(/\r(?!\n)/g, '\n'));
  try {
    // Its own `javascript` engine evaluates the block. Passing options also turns off its cache, which hides errors.
    return matter(`---${language}\n${yaml}\n---\n`, {
      delimiters: ['---', '---\n'],
      engines: { yaml: asData, json: asData, javascript: asCode, coffee: asCode, toml: asCode },
    }).data.parsed;
  } catch (error) {
    if (error instanceof YamlFault) throw unreadableAt(file, text, explain(text, error));
    if (!(error instanceof YamlOverLimit)) throw error;
    const hint = `Make the front matter of ${file} smaller and flatter.`;
    throw new Refusal('LIMIT_EXCEEDED', `The front matter of ${file} ${error.message}.`, hint);
  }
}

/** The block's top-level mapping; nothing when there is no block, or it holds only comments. */
export function parseBlock(file: string, text: string, block: FrontMatterBlock | undefined): Mapping | undefined {
  if (!block) return undefined;
  return readBlock(file, text, block, (yaml) => {
    const { root } = parseYaml(yaml, block.start);
    if (root === undefined || isNull(root)) return undefined;
    if (root.kind === 'mapping') return root;
    const fix = root.kind === 'list' ? 'Put a key, such as "phases:", above this list.' : 'Is a colon missing here?';
    throw new YamlFault(root.start, `The front matter must be "key: value" lines. ${fix}`);
  });
}

/** Where the front matter is, and its top-level mapping. A file may have neither, or only the first. */
export type FrontMatter = { block?: FrontMatterBlock; root?: Mapping };

export function parseFrontMatter(file: string, text: string): FrontMatter {
  const block = findBlock(file, text);
  return { block, root: parseBlock(file, text, block) };
}

/** The front matter's data, and where the body begins. Throws `Unreadable`. */
export function readFrontMatter(file: string, text: string): { data: JsonObject; bodyStart: number } {
  const { block, root } = parseFrontMatter(file, text);
  return { data: root ? (toJson(root) as JsonObject) : {}, bodyStart: block?.bodyStart ?? 0 };
}

/** The front matter of another tool's file, if it has any. `parse` gets YAML whose lines have the file's numbers. */
export function frontMatterOf<T>(text: string, parse: Parse<T>): { data: Partial<T>; body: string } | undefined {
  return unlessUnreadable(() => {
    // Its keys are not ours, so any block counts that has only headings above it.
    const block = firstBlock('', text, (_text, _from, _to, above) => above?.text.trimStart().startsWith('#') ?? true);
    if (!block) return undefined;
    const linesAbove = text.slice(0, block.start).replace(/[^\n]+/g, '');
    const data = readBlock('', text, block, (yaml) => parse(linesAbove + yaml.replace(/\n$/, ''))) ?? {};
    return { data, body: text.slice(0, block.opening) + text.slice(block.bodyStart) };
  });
}

/** Blanks the block, so that lines keep their numbers. */
export function withoutFrontMatter(text: string): string {
  const { opening = 0, bodyStart = 0 } = unlessUnreadable(() => findBlock('', text)) ?? {};
  return text.slice(0, opening) + text.slice(opening, bodyStart).replace(/[^\n]+/g, '') + text.slice(bodyStart);
}
