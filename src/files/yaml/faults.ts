/** YAML errors, and plain advice for the usual typing mistakes. */
import { lineEnd, lineStart, type PlacedProblem } from '../../model/text/lines.js';

/** YAML that does not parse. */
export class YamlFault extends Error {
  constructor(
    readonly offset: number,
    message: string,
    /** The cause is certain, so no slip nearby is offered in its place. */
    readonly certain = false,
  ) {
    super(message);
  }
}

/** YAML that is too deep or too large; the message completes "The front matter ...". */
export class YamlOverLimit extends Error {}

export const NO_BREAK_SPACE = 'A no-break space stands here. Replace it with an ordinary space.';

const LONGEST_EXPLAINED_LINE = 2000;
const KEY_AND_VALUE = /^ *((?:- +)*(?:[\w.-]+(?: [\w.-]+)*: +)?)(\S.*)$/;
const QUOTED = /^(?:"(?:[^"\\]|\\[\\"/ntu])*"|'(?:[^']|'')*')$/;
const NEEDS_QUOTES = /^[@`%*!,]|^[>|&?-] *\S+ |^>=|: |:$|^\[.*\] *\S|^\{\{|^(["']).*\1./;

function quote(text: string): string {
  return /["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`;
}

/** The value as it should have been typed, if quotes are what it lacks. */
function quotedForm(value: string): string | undefined {
  if (/^\[.*\]$/.test(value)) {
    const items = value.slice(1, -1).match(/(?:"[^"]*"|'[^']*'|\{[^{}]*\}|\[[^[\]]*\]|[^,])+/g) ?? [];
    const typed = items.map((item) => item.trim());
    const fixed = typed.map((item) => (/^[@`%*!]|^[^"'{[].*[{[]/.test(item) ? quote(item) : item));
    return fixed.join() === typed.join() ? undefined : `[${fixed.join(', ')}]`;
  }
  if (/^\{(?!\{).*\}$/.test(value)) return undefined;
  if (QUOTED.test(value)) return undefined;
  if (/^"[^"]*\\[^"]*"$|^'.*'$/.test(value)) return quote(value.slice(1, -1));
  return NEEDS_QUOTES.test(value) ? quote(value) : undefined;
}

/** Slips that the parser notices only later, or does not name. The group is the slip itself. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^ *(?:- )?(\t)/d, 'A tab is used for indentation, which YAML forbids. Replace the tab with spaces.'],
  [/^ *(?:- +)?(?:-|[\w-]+:)?([^\S \t])/d, NO_BREAK_SPACE],
  [/([^\P{Cc}\t\x85])/du, 'A control character, perhaps pasted from a terminal, stands here. Delete it.'],
  [/^(```)/d, 'A code fence does not belong in front matter. Delete this line and the one that closes it.'],
  [/^ *(?:- +)?\w+(:)[\w"'[{]/d, 'A space is missing after this colon.'],
  [/^ *(-)\w+:/d, 'A space is missing after this dash.'],
];

function slipIn(text: string, start: number): PlacedProblem | undefined {
  const line = text.slice(start, lineEnd(text, start));
  for (const [pattern, message] of SLIPS) {
    const column = pattern.exec(line)?.indices?.[1]?.[0];
    if (column !== undefined) return { offset: start + column, message };
  }
  return undefined;
}

function missingQuotes(text: string, start: number): PlacedProblem | undefined {
  const line = text.slice(start, lineEnd(text, start));
  if (line.length > LONGEST_EXPLAINED_LINE) return undefined;
  const [, key = '', value = ''] = KEY_AND_VALUE.exec(line.replace(/\s#.*/, '').trimEnd()) ?? [];
  const fixed = key === '' ? undefined : quotedForm(value);
  if (fixed === undefined) return undefined;
  return { offset: start + line.indexOf(key) + key.length, message: `This value needs quotes. Write: ${key}${fixed}` };
}

/** Says what the person should change, where the parser's own words would not. */
export function explain(text: string, { offset, message, certain }: YamlFault): PlacedProblem {
  if (certain) return { offset, message };
  const start = lineStart(text, offset);
  const above = lineStart(text, Math.max(0, start - (text.endsWith('\r\n', start) ? 2 : 1)));
  return slipIn(text, start) ?? missingQuotes(text, start) ?? slipIn(text, above) ?? { offset, message };
}
