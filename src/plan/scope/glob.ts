import { accepts, automatonOf, type MatchState } from './automaton.js';
import { looksLikeFile } from './file-names.js';
import { type FixedNames, fixedNamesOf } from './fixed-names.js';
import {
  ANY_DIRECTORIES,
  ANYTHING_UNDER,
  type Dialect,
  GLOBSTAR,
  type GlobToken,
  ONE,
  STAR,
  tokenize,
} from './tokens.js';

const MAX_ALTERNATIVES = 64;
const MAX_EXPANDED_TOKENS = 8192;

/** One alternative of a pattern: `src/{a,b}/**` has two. */
export class Glob {
  /** The literal text that every match starts with, and ends with; folded when case is ignored. */
  readonly prefix: string;
  readonly suffix: string;
  /** The pattern's literal text, with `*` for every other token. */
  readonly outline: string;
  #start: MatchState | undefined;
  #names: FixedNames | undefined;

  constructor(
    private readonly tokens: readonly GlobToken[],
    private readonly ignoreCase: boolean,
    /** Whether it was written as a directory, with `/` or `/**` at its end. */
    readonly directory = false,
    /** For a bare name that looks like a file's: the name, and the glob without what could be under it. */
    readonly file?: { name: string; glob: Glob },
  ) {
    this.outline = fold(outlineOf(tokens), ignoreCase);
    const wildcard = this.outline.indexOf('*');
    this.prefix = wildcard < 0 ? this.outline : this.outline.slice(0, wildcard);
    this.suffix = this.outline.slice(this.outline.lastIndexOf('*') + 1);
  }

  get start(): MatchState {
    this.#start ??= automatonOf(this.tokens, this.ignoreCase);
    return this.#start;
  }

  get names(): FixedNames {
    this.#names ??= fixedNamesOf(this.tokens, (text) => fold(text, this.ignoreCase));
    return this.#names;
  }

  /** For a glob that matches at any depth below its prefix: a path, in two parts, with `filler` for each star. */
  pathAtAnyDepth(filler: string): { start: string; rest: string } | undefined {
    const at = this.tokens.findIndex((token) => typeof token !== 'string');
    if (this.tokens[at] !== ANY_DIRECTORIES) return undefined;
    const spell = (token: GlobToken): string => {
      if (token === ANYTHING_UNDER) return this.directory ? `/${filler}` : '';
      return typeof token === 'string' ? token : token === ANY_DIRECTORIES ? '' : filler;
    };
    const parts = this.tokens.map(spell);
    return { start: parts.slice(0, at).join(''), rest: parts.slice(at).join('') };
  }

  /** The same glob with `[id]` read only as the name it spells, which makes the better example. */
  get asTyped(): Glob {
    const tokens = this.tokens.flatMap((token): GlobToken[] =>
      isGroup(token) && token.typed ? [...token.typed] : [token],
    );
    return tokens.length === this.tokens.length ? this : new Glob(tokens, this.ignoreCase, this.directory);
  }

  matches(path: string, folded: string): boolean {
    if (!folded.startsWith(this.prefix) || !folded.endsWith(this.suffix)) return false;
    if (!this.ignoreCase && this.tokens.at(-1) === ANYTHING_UNDER && this.prefix.length === this.outline.length - 1) {
      return path.length === this.prefix.length || path[this.prefix.length] === '/';
    }
    return accepts(this.start, path);
  }
}

/** Upper case, because only lower-casing depends on a letter's neighbours. */
export function fold(text: string, ignoreCase: boolean): string {
  return ignoreCase ? text.toLowerCase().toUpperCase() : text;
}

/** The globs of one pattern, and a measure of the memory that they may take. */
export function globsOf(pattern: string, dialect: Dialect): { globs: Glob[]; size: number } {
  // A backslash separates directories, except before a bracket in a pattern that also has slashes: `app/\[id\]`.
  const separators = pattern.includes('/') ? /\\(?![[\](){}])/g : /\\/g;
  const tokens = tokenize(pattern.normalize('NFC').replace(separators, '/'), dialect);
  const alternatives = expand(tokens, Math.min(MAX_ALTERNATIVES, MAX_EXPANDED_TOKENS / sizeOf(tokens)));
  return {
    globs: alternatives.filter((one) => one.length > 0).map((one) => globOf(one, dialect)),
    size: alternatives.reduce((sum, one) => sum + sizeOf(one), 0),
  };
}

/** Spells braces out as far as the limit allows. The rest stay choices, which the automaton follows all at once. */
function expand(tokens: GlobToken[], limit: number): GlobToken[][] {
  const done: GlobToken[][] = [];
  const waiting = [tokens];
  for (let current = waiting.shift(); current; current = waiting.shift()) {
    const room = limit - done.length - waiting.length;
    const at = current.findIndex((token) => isGroup(token) && token.brace && token.options.length <= room);
    const brace = current[at];
    if (brace && isGroup(brace)) waiting.unshift(...brace.options.map((option) => current.toSpliced(at, 1, ...option)));
    else done.push(current);
  }
  return done;
}

function globOf(alternative: readonly GlobToken[], { wide, ignoreCase }: Dialect): Glob {
  const segments = segmentsOf(alternative);
  const tokens: GlobToken[] = [];
  for (const [index, segment] of segments.entries()) {
    const last = index === segments.length - 1;
    if (!isGlobstar(segment)) tokens.push(...withinName(segment, wide), ...(last ? [] : ['/']));
    else if (!last) tokens.push(ANY_DIRECTORIES);
    // `src/**` also matches `src`, which may be a submodule; `src/*/**` does not match the files in `src`.
    else if (index > 0 && tokens.at(-2) !== STAR) tokens.splice(-1, 1, ANYTHING_UNDER);
    else tokens.push(GLOBSTAR);
  }
  const name = segments.at(-1) ?? [];
  if (name.some(isWildcard)) return new Glob(tokens, ignoreCase, isGlobstar(name));
  const ending = outlineOf(name).split('*').at(-1) ?? '';
  const file = looksLikeFile(ending)
    ? { name: fold(ending, ignoreCase), glob: new Glob(tokens, ignoreCase) }
    : undefined;
  return new Glob([...tokens, ANYTHING_UNDER], ignoreCase, false, file);
}

/** The names between slashes, with `.` and `..` resolved and a trailing slash read as `/**`. */
function segmentsOf(tokens: readonly GlobToken[]): GlobToken[][] {
  const typed: GlobToken[][] = [[]];
  for (const token of tokens) {
    if (token === '/') typed.push([]);
    else typed.at(-1)?.push(token);
  }
  const segments: GlobToken[][] = [];
  const add = (segment: GlobToken[]) => {
    if (!isGlobstar(segment) || !isGlobstar(segments.at(-1))) segments.push(segment);
  };
  for (const [index, segment] of typed.entries()) {
    const text = outlineOf(segment);
    if (text === '..' && segments.length > 0 && outlineOf(segments.at(-1) ?? []) !== '..') segments.pop();
    else if (text !== '' && text !== '.') add(segment);
    if (index === typed.length - 1 && /^\.{0,2}$/.test(text)) add([GLOBSTAR]);
  }
  return segments;
}

/** Tools disagree on whether `src/**.ts` reaches into directories, so an inclusion does and an exemption does not. */
function withinName(segment: readonly GlobToken[], wide: boolean): GlobToken[] {
  return segment.flatMap((token, index): GlobToken[] => {
    if (token === GLOBSTAR) return [wide && index === 0 ? GLOBSTAR : STAR];
    return [isGroup(token) ? { ...token, options: token.options.map((option) => withinGroup(option, wide)) } : token];
  });
}

function withinGroup(option: readonly GlobToken[], wide: boolean): GlobToken[] {
  return option.flatMap((token, index): GlobToken[] => {
    if (wide && token === '/' && (option[index - 1] === GLOBSTAR || option[index + 1] === GLOBSTAR)) return [];
    return withinName([token], wide);
  });
}

function isGroup(token: GlobToken): token is Extract<GlobToken, { options: unknown }> {
  return typeof token !== 'string' && 'options' in token;
}

function isGlobstar(segment: readonly GlobToken[] | undefined): boolean {
  return segment?.length === 1 && segment[0] === GLOBSTAR;
}

function isWildcard(token: GlobToken): boolean {
  if (typeof token === 'string') return false;
  return isGroup(token) ? token.options.some((option) => option.some(isWildcard)) : token === ONE || !!token.repeat;
}

function outlineOf(tokens: readonly GlobToken[]): string {
  return tokens.map((token) => (typeof token === 'string' ? token : '*')).join('');
}

function sizeOf(tokens: readonly GlobToken[]): number {
  let size = 1;
  for (const token of tokens) size += isGroup(token) ? token.options.reduce((sum, one) => sum + sizeOf(one), 0) : 1;
  return size;
}
