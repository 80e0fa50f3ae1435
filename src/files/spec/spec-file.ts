import { addTo } from '../../model/collections.js';
import { digest } from '../../model/names.js';
import type { Problem } from '../../model/refusal.js';
import { DEFAULT_RULES, type Key, RULE_NAMES, type Rules, SPEC_KEYS } from '../../model/rules.js';
import { ruleKey } from '../../model/spellings.js';
import { headingsOf, type PlacedProblem, toProblems, withLineEnds } from '../../model/text/lines.js';
import { squeeze } from '../audit-log/quoting.js';
import { decodeControlFile, openControlText } from '../control-text.js';
import { keyWarnings, nearMiss, readersOf, reject, sameKeyTwice } from '../front-matter/key-readers.js';
import { parseBlock } from '../front-matter/read.js';
import { trimSection } from '../plan/plan-file.js';
import { isNull, pairsOf } from '../yaml/nodes.js';

export const SPEC_FILE = 'SPEC.md';

export interface SpecDocument {
  readonly bytes: Buffer;
  /** A rule that has a problem keeps its default here. */
  readonly rules: Rules;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
}

const READERS = readersOf(SPEC_KEYS);

/** Reads SPEC.md. Throws `Unreadable`, or a `Refusal` when a limit is passed. */
export function readSpec(bytes: Buffer): SpecDocument {
  const { text } = decodeControlFile(SPEC_FILE, bytes);
  const root = parseBlock(SPEC_FILE, text, openControlText(SPEC_FILE, text));
  const rules: Record<string, unknown> = { ...DEFAULT_RULES };
  const problems: PlacedProblem[] = [];
  const warnings: PlacedProblem[] = [];
  const given = new Map<string, string>();
  for (const { key, keyNode, value } of root ? pairsOf(root, (name) => ruleKey(name) ?? name) : []) {
    const known = ruleKey(key);
    if (known === undefined) warnings.push(...nearMiss(key, keyNode, RULE_NAMES));
    else if (given.has(known)) reject(problems, keyNode, sameKeyTwice(key, given.get(known) as string));
    else {
      given.set(known, key);
      const notes: PlacedProblem[] = [];
      const rule = isNull(value) ? undefined : READERS[known](value, known, notes);
      const { lenient }: Key = SPEC_KEYS[known];
      if (lenient) warnings.push(...keyWarnings(known, notes));
      else problems.push(...notes);
      if (rule !== undefined && notes.length === 0) rules[known] = rule;
    }
  }
  if (rules.land === 'squash') Object.assign(rules, { land: 'merge', merge_style: 'squash' });
  return {
    bytes,
    rules: rules as Rules,
    problems: toProblems(SPEC_FILE, text, problems),
    warnings: toProblems(SPEC_FILE, text, warnings),
  };
}

/** The headings of SPEC.md, which a phase's `covers` names. */

/** A heading of SPEC.md, with all that stands under it. */
export type SpecSection = {
  name: string;
  /** The name, or where another heading has the same, the way to it: `Orders > Errors`. */
  key: string;
  parent?: SpecSection;
  /** The spec's title, which is no requirement itself. */
  isTitle: boolean;
  /** With its subsections. */
  text: string;
  /** Whether it says anything before its first subsection. */
  hasOwnText: boolean;
  /** The amount of white space does not count, so neither do line ends and wrapping. */
  digest: string;
};

/** Comments are blanked in place, so that offsets stay. */
function withoutComments(text: string): string {
  return text.replace(/^ {0,3}<!--(?:(?!<!--)[\s\S])*?-->/gm, (comment) => comment.replace(/[^\n]/g, ' '));
}

function pathOf({ name, parent }: Pick<SpecSection, 'name' | 'parent'>): string[] {
  return parent && !parent.isTitle ? [...pathOf(parent), name] : [name];
}

function readSections(bytes: Buffer): SpecSection[] {
  const { text: whole } = decodeControlFile(SPEC_FILE, bytes);
  const body = withLineEnds(whole.slice(openControlText(SPEC_FILE, whole)?.bodyStart ?? 0), '\n');
  const visible = withoutComments(body);
  const headings = [...headingsOf(visible)].filter(({ title }) => title.trim() !== '');
  const above: { level: number; section: SpecSection }[] = [];
  const sections = headings.map(({ level, title, next }, at): SpecSection => {
    while ((above.at(-1)?.level ?? 0) >= level) above.pop();
    let after = at + 1;
    while ((headings[after]?.level ?? 0) > level) after++;
    const text = trimSection(body.slice(next, headings[after]?.start));
    const name = squeeze(title);
    const section = {
      name,
      key: name,
      parent: above.at(-1)?.section,
      isTitle: at === 0 && level === 1,
      text,
      hasOwnText: visible.slice(next, headings[at + 1]?.start).trim() !== '',
      digest: digest(squeeze(text), 10),
    };
    above.push({ level, section });
    return section;
  });
  const counts = new Map<string, number>();
  for (const { name } of sections) counts.set(name, (counts.get(name) ?? 0) + 1);
  for (const section of sections) if (counts.get(section.name) !== 1) section.key = pathOf(section).join(' > ');
  return sections;
}

const plainly = (name: string): string =>
  squeeze(name.replace(/^#+\s*|\\(?=[^\w\s])|[`*_]|(?<=\])\([^)]*\)|[[\]]|\s\{#[^}]*\}$/g, ''))
    .normalize()
    .toLowerCase();
/** Punctuation goes, but for what tells C from C++ and C#. */
const asAnchor = (name: string): string => plainly(name).replace(/[^\p{L}\p{N}+#]|(?<![\p{L}+])[+#]/gu, '');
const unnumbered = (name: string): string => asAnchor(plainly(name).replace(/^\d+(?:\.\d+)*[.):]? /, ''));

/** From the surest way of naming a heading to the loosest. */
const SPELLINGS = [squeeze, plainly, asAnchor, unnumbered];

export class SpecOutline {
  private readonly indexes: Map<string, SpecSection[]>[] = [];

  constructor(readonly sections: readonly SpecSection[]) {}

  /** The headings that a name in `covers` means: several if they read alike, and none if it is mistyped. */
  named(name: string): readonly SpecSection[] {
    for (const [at, spell] of SPELLINGS.entries()) {
      this.indexes[at] ??= this.indexBy(spell);
      const found = this.indexes[at].get(spell(name));
      if (found) return found;
    }
    return [];
  }

  /** The sections and all their subsections. */
  within(sections: readonly SpecSection[]): SpecSection[] {
    const found = new Set(sections);
    for (const section of this.sections) if (section.parent && found.has(section.parent)) found.add(section);
    return [...found];
  }

  private indexBy(spell: (name: string) => string): Map<string, SpecSection[]> {
    const index = new Map<string, SpecSection[]>();
    for (const section of this.sections) {
      const ways = pathOf(section).map((_, from, path) => spell(path.slice(from).join(' > ')));
      for (const way of new Set(ways)) if (way) addTo(index, way, section);
    }
    return index;
  }
}

const outlines = new WeakMap<SpecDocument, SpecOutline>();

export function outlineOf(spec: SpecDocument | undefined): SpecOutline {
  if (!spec) return new SpecOutline([]);
  const outline = outlines.get(spec) ?? new SpecOutline(readSections(spec.bytes));
  outlines.set(spec, outline);
  return outline;
}
