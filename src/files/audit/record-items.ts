import { readSpans, squeeze, unspell } from './quoting.js';

/** A heading, list item or paragraph of a record, free of what formatters change: wrapping, indents, bullets. */
export type RecordItem = {
  kind: 'text' | 'bullet' | 'nested';
  shape: string;
  values: string[];
  /** The lines quoted under it, fences included. */
  quote: string[];
};

export function recordItemsOf(lines: readonly string[]): RecordItem[] {
  const items: { kind: RecordItem['kind']; parts: string[]; quote: string[] }[] = [];
  let open = false;
  for (const line of lines) {
    const last = items.at(-1);
    const quoted = /^\s+> ?/.exec(line);
    const bullet = /^(\s*)[-*+][ \t]+/.exec(line);
    const alone = /^(?:#|<!--)/.test(line) || line.trim() === '';
    if (quoted && last) last.quote.push(line.slice(quoted[0].length).trimEnd());
    else if (bullet)
      items.push({ kind: bullet[1] ? 'nested' : 'bullet', parts: [line.slice(bullet[0].length).trim()], quote: [] });
    else if (open && last && !alone) last.parts.push(line.trim());
    else if (line.trim() !== '') items.push({ kind: 'text', parts: [line.trim()], quote: [] });
    open = !quoted && !alone;
  }
  return items.map(({ kind, parts, quote }) => ({ kind, ...readSpans(parts.join(' ')), quote }));
}

/** The text of a field, whether in a code span or in a block. */
export function textOf({ quote, values }: RecordItem): string | undefined {
  return quote.length > 2 ? unspell(quote.slice(1, -1).join('\n')) : values[0];
}

/** Everything that a reader sees of the items, in a form that can be compared. */
export function wordingOf(items: readonly RecordItem[]): string {
  const seen = ({ kind, shape, values, quote }: RecordItem): string =>
    JSON.stringify([kind, shape, values.map(squeeze), squeeze(unspell(quote.join(' ')))]);
  return items.map(seen).join('\n');
}
