import { createRequire } from 'node:module';
import type matter from 'gray-matter';
import { findBlock } from '../../files/front-matter-block.js';
import { unlessUnreadable } from '../../plan/problem.js';

/** Loaded on demand, because it brings a second YAML library that most calls never need. */
const grayMatter = (): typeof matter => createRequire(import.meta.url)('gray-matter');

/** Up to the end of the opening line. It admits no `---js`, which gray-matter would run. */
const OPENING = /^((?:[ \t]*(?:#.*)?\n){0,50})[ \t]*---[ \t]*(?:(?:ya?ml|json)[ \t]*)?(?:#.*)?(?=\n)/i;
const CLOSING = /\n(?:-{3,}|\.{3})[ \t]*(?:\n|$)/;

/** The front matter of a file that we never edit. `parse` gets YAML whose lines have the numbers of the file's. */
export function frontMatterOf<T extends object>(
  text: string,
  parse: (yaml: string) => T,
): { data: T; body: string } | undefined {
  const [opening, above = ''] = OPENING.exec(text) ?? [];
  const rest = text.slice(opening?.length);
  if (!opening || !CLOSING.test(rest)) return undefined;
  const { data, content } = grayMatter()(`---${rest.replace(CLOSING, '\n---\n')}`, {
    delimiters: ['---', '---\n'],
    engines: { yaml: (yaml) => parse(above + yaml) },
  });
  return { data: data as T, body: above + content };
}

/** Blanks the block, so that lines keep their numbers. The file may be our own PLAN.md, or just open with a rule. */
export function withoutFrontMatter(text: string): string {
  const { opening = 0, bodyStart = 0 } = unlessUnreadable(() => findBlock('', text)) ?? {};
  return text.slice(0, opening) + text.slice(opening, bodyStart).replace(/[^\n]+/g, '') + text.slice(bodyStart);
}
