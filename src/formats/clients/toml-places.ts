import { parse } from 'smol-toml';

/** A `[header]` or a `key = value` in TOML text. smol-toml gives values but no offsets. */
export type Place = {
  kind: 'header' | 'value';
  /** The full path from the root. */
  path: string[];
  /** How many keys of the path come from the table around it. */
  depth: number;
  keyStart: number;
  /** The span of the value, or of the header. */
  start: number;
  end: number;
};

const TOKEN = /#.*|"""(?:\\[\s\S]|[^\\])*?"{3,5}|'''[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\w.+:-]+|\n|\S/g;

function keysOf(source: string): string[] {
  const keys: string[] = [];
  for (let table: unknown = parse(`${source} = 0`); typeof table === 'object'; ) {
    const [key, inner] = Object.entries(table as object)[0] as [string, unknown];
    keys.push(key);
    table = inner;
  }
  return keys;
}

/** Every header and value, inline tables included, of text that is known to be valid. */
export function placesIn(text: string): Place[] {
  const tokens = [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith('#'));
  const places: Place[] = [];
  let at = 0;
  const peek = (): string => tokens[at]?.[0] ?? '\n';
  const offset = (): number => tokens[at]?.index ?? text.length;
  const endOfPrevious = (): number => (tokens[at - 1]?.index ?? 0) + (tokens[at - 1]?.[0].length ?? 0);

  function readPair(table: string[]): void {
    const keyStart = offset();
    while (peek() !== '=') at++;
    const path = [...table, ...keysOf(text.slice(keyStart, offset()))];
    at++;
    const start = offset();
    if (peek() === '{') {
      for (at++; peek() !== '}'; ) {
        if (peek() === ',' || peek() === '\n') at++;
        else readPair(path);
      }
      at++;
    } else {
      for (let open = 0; open > 0 || !['\n', ',', '}'].includes(peek()); at++) {
        open += Number(peek() === '[') - Number(peek() === ']');
      }
    }
    places.push({ kind: 'value', path, depth: table.length, keyStart, start, end: endOfPrevious() });
  }

  for (let table: string[] = []; at < tokens.length; ) {
    const start = offset();
    if (peek() === '\n') at++;
    else if (peek() !== '[') readPair(table);
    else {
      while (peek() !== '\n') at++;
      const end = endOfPrevious();
      table = keysOf(text.slice(start, end).replace(/^\[+|\]+$/g, ''));
      places.push({ kind: 'header', path: table, depth: 0, keyStart: start, start, end });
    }
  }
  return places;
}
