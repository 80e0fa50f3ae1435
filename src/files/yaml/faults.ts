import { lineEnd, lineStart, type Note } from '../lines.js';

/** YAML that does not parse. */
export class YamlFault extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }
}

/** YAML that is too deep or too large; the message completes "The front matter ...". */
export class YamlOverLimit extends Error {}

export const NO_BREAK_SPACE = 'This line is indented with a no-break space. Replace it with ordinary spaces.';

const LONGEST_EXPLAINED_LINE = 2000;
const KEY_AND_VALUE = /^ *((?:- +)*(?:[\w.-]+(?: [\w.-]+)*: +)?)(\S.*)$/;
const QUOTED = /^(?:"(?:[^"\\]|\\[\\"/ntu])*"|'(?:[^']|'')*')$/;

function quote(text: string): string {
  return /["\\]/.test(text) ? `'${text.replaceAll("'", "''")}'` : `"${text}"`;
}

function needsQuotes(value: string): boolean {
  return !QUOTED.test(value) && /^[@`%*!,]|^[>|&?-] *\S+ |^>=|: |:$|^\[.*\] *\S|^\{\{|^(["']).*\1./.test(value);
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
  if (/^"[^"]*\\[^"]*"$/.test(value) && !QUOTED.test(value)) return quote(value.slice(1, -1));
  if (/^'.*'$/.test(value) && !QUOTED.test(value)) return quote(value.slice(1, -1));
  return needsQuotes(value) ? quote(value) : undefined;
}

/** Says what the person should change, where the parser's own words would not. */
export function explain(text: string, { offset, message }: YamlFault): Note {
  const start = lineStart(text, offset);
  const line = text.slice(start, lineEnd(text, offset));
  const indent = /^[ \t]*/.exec(line)?.[0] ?? '';
  if (indent.includes('\t')) {
    const fix = 'A tab is used for indentation, which YAML forbids. Replace the tab with spaces.';
    return { offset: start + indent.indexOf('\t'), message: fix };
  }
  if (/^\s/.test(line.slice(indent.length))) return { offset: start + indent.length, message: NO_BREAK_SPACE };
  if (line.length > LONGEST_EXPLAINED_LINE || message.startsWith('The key')) return { offset, message };
  const [, key = '', value = ''] = KEY_AND_VALUE.exec(line.replace(/\s+#.*/, '').trimEnd()) ?? [];
  const fixed = key === '' ? undefined : quotedForm(value);
  if (fixed === undefined) return { offset, message };
  return { offset: start + indent.length + key.length, message: `This value needs quotes. Write: ${key}${fixed}` };
}
