// A bundle of its own, which the page fetches when it first shows a diff.
import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';

export type SyntaxToken = { text: string; kind?: string };

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ['vue', 'svelte', 'htm'], json: ['jsonl', 'json5'], ini: ['cfg'] });

function tokensIn(nodes: readonly RootContent[], outer?: string): SyntaxToken[] {
  return nodes.flatMap((node) => {
    if (node.type === 'text') return { text: node.value, kind: outer };
    return node.type === 'element' ? tokensIn(node.children, String(node.properties.className).split(',')[0]) : [];
  });
}

/** The tokens of each line; undefined for a language that is not known. */
export function colour(path: string, lines: readonly string[]): SyntaxToken[][] | undefined {
  const language = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  if (!lowlight.registered(language)) return undefined;
  const rows: SyntaxToken[][] = [[]];
  for (const { text, kind } of tokensIn(lowlight.highlight(language, lines.join('\n')).children)) {
    for (const [at, piece] of text.split('\n').entries()) {
      if (at > 0) rows.push([]);
      if (piece) rows.at(-1)?.push({ text: piece, kind });
    }
  }
  // What a reviewer reads must be the code, whatever a grammar makes of it.
  return lines.every((line, at) => line === rows[at]?.map(({ text }) => text).join('')) ? rows : undefined;
}
