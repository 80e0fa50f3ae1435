import { Refusal } from '../plan/refusal.js';
import { nextLine, unreadableAt } from './lines.js';
import { type Line, linesOf, refuseConflictMarkers } from './markdown.js';
import { ruleKey } from './spellings.js';
import { explain, YamlFault, YamlOverLimit } from './yaml/faults.js';
import { isNull, type Mapping } from './yaml/nodes.js';
import { parseYaml } from './yaml/parse.js';

/** The YAML between the fences is whole lines from `start` to `end`. */
export type FrontMatterBlock = { opening: number; start: number; end: number; bodyStart: number };

const MOST_TITLE_LINES = 10;
const MOST_LINES_JUDGED = 40;
const CODE_FENCE = /^ ?(?:```|~~~)/;
const OPENING = /^---[ \t]*(?:([a-z]\w*)[ \t]*)?(?:#.*)?$/i;
const LANGUAGE = /^(?:js|javascript|coffee(?:script)?|cson|toml|json|ya?ml)$/i;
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
    return (
      hasOurKey(first) ||
      /^\{\s*(?:"|$)/.test(first.text) ||
      lines.every((line) => hasLowerCaseKey(line) || isInner(line))
    );
  }
  if (hasLowerCaseKey(first) || /^\s*(?:\{|- +\{?id:)/.test(first.text)) return true;
  if (opensAtOnce && (KEY.test(first.text) || /^\s*[a-z<]/.test(first.text))) return true;
  return lines.some((line) => hasOurKey(line) && (KEY.test(line.text) || line === first));
}

function blockAt(file: string, text: string, opening: Line, above: Line | undefined): FrontMatterBlock | undefined {
  const match = OPENING.exec(above ? opening.text : opening.text.trimStart());
  const language = match?.[1];
  if (!match || (language !== undefined && !LANGUAGE.test(language))) return undefined;
  if (language !== undefined && !/^(?:json|ya?ml)$/i.test(language)) {
    const message = `Front matter is data: a "---${language}" block is never run. Open it with "---" and write YAML.`;
    throw unreadableAt(file, text, { offset: opening.start, message });
  }
  const closing = /[\r\n](?:-{3,}|\.\.\.)[ \t]*(?![^\r\n])/g;
  closing.lastIndex = opening.next - 1;
  const found = closing.exec(text);
  const end = found ? found.index + 1 : text.length;
  if (language === undefined && !looksLikeData(text, opening.next, end, above)) return undefined;
  if (found) return { opening: opening.start, start: opening.next, end, bodyStart: nextLine(text, end) };
  const message = 'The front matter that opens here is never closed. Add a line with only "---" after it.';
  throw unreadableAt(file, text, { offset: opening.start, message });
}

/** Finds the front matter, which may stand below blank lines or a title. */
export function findBlock(file: string, text: string): FrontMatterBlock | undefined {
  let above: Line | undefined;
  let titleLines = 0;
  for (const line of linesOf(text, Number(text.startsWith('\ufeff')))) {
    if (line.text.trim() === '') continue;
    if (titleLines++ > MOST_TITLE_LINES || CODE_FENCE.test(line.text)) break;
    const block = blockAt(file, text, line, above);
    if (block) {
      refuseConflictMarkers(file, text, linesOf(text, 0, block.end));
      return block;
    }
    above = line;
  }
  return undefined;
}

/** Runs a parse, and gives its faults the file's name and lines. */
export function parsing<T>(file: string, text: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (error instanceof YamlFault) throw unreadableAt(file, text, explain(text, error));
    if (!(error instanceof YamlOverLimit)) throw error;
    const hint = `Make the front matter of ${file} smaller and flatter.`;
    throw new Refusal('LIMIT_EXCEEDED', `The front matter of ${file} ${error.message}.`, hint);
  }
}

/** The block's top-level mapping; nothing when it holds only comments. */
export function parseBlock(file: string, text: string, { start, end }: FrontMatterBlock): Mapping | undefined {
  return parsing(file, text, () => {
    const { root } = parseYaml(text.slice(start, end), start);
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
  return { block, root: block && parseBlock(file, text, block) };
}
