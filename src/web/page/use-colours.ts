import { useEffect, useMemo, useState } from 'preact/hooks';
import type { colour, Token } from './colours.js';
import { addressOf } from './live.js';
import type { PatchLine } from './patch.js';

type Colours = { colour: typeof colour };

/** Beyond these, colouring would hold up the page. */
const MOST = { lines: 5000, line: 2000 };

let loading: Promise<Colours> | undefined;

function hunksOf(lines: readonly PatchLine[]): PatchLine[][] {
  const hunks: PatchLine[][] = [[]];
  for (const line of lines) {
    if (line.kind === 'note') hunks.push([]);
    else hunks.at(-1)?.push(line);
  }
  return hunks;
}

/** The tokens of a file's lines, once they are known. Each side of a hunk is read as one text. */
export function useColours(path: string, lines: readonly PatchLine[]): ReadonlyMap<PatchLine, Token[]> {
  const [colours, setColours] = useState<Colours>();
  useEffect(() => {
    loading ??= import(addressOf('/colours.js'));
    // The diff reads well enough without them.
    loading.then(setColours, () => {});
  }, []);
  return useMemo(() => {
    const tokens = new Map<PatchLine, Token[]>();
    if (!colours || lines.length > MOST.lines || lines.some(({ text }) => text.length > MOST.line)) return tokens;
    const sides = hunksOf(lines).flatMap((hunk) =>
      ['added', 'removed'].map((other) => hunk.filter(({ kind }) => kind !== other)),
    );
    for (const side of sides) {
      const rows = colours.colour(
        path,
        side.map(({ text }) => text),
      );
      for (const [at, line] of side.entries()) if (rows?.[at]) tokens.set(line, rows[at]);
    }
    return tokens;
  }, [colours, path, lines]);
}
