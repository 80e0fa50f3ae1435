import { lazy } from '../collections.js';
import { accepts, automatonOf } from './automaton.js';
import {
  ANY_DIRECTORIES,
  ANYTHING_UNDER,
  type Dialect,
  GLOBSTAR,
  type GlobToken,
  has,
  ONE,
  SLASH,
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
  readonly start = lazy(() => automatonOf(this.tokens, this.ignoreCase));
  readonly names = lazy(() => fixedNamesOf(this.tokens, this.ignoreCase));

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
    const tokens = this.tokens.flatMap<GlobToken>((one) => (isGroup(one) && one.typed ? [...one.typed] : one));
    return tokens.length === this.tokens.length ? this : new Glob(tokens, this.ignoreCase, this.directory);
  }

  matches(path: string, folded: string): boolean {
    if (!folded.startsWith(this.prefix) || !folded.endsWith(this.suffix)) return false;
    if (!this.ignoreCase && this.tokens.at(-1) === ANYTHING_UNDER && this.prefix.length === this.outline.length - 1) {
      return path.length === this.prefix.length || path[this.prefix.length] === '/';
    }
    return accepts(this.start(), path);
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
  const globs = alternatives.filter((one) => one.length > 0).map((one) => globOf(one, dialect));
  return { globs, size: sizeOfAll(alternatives) };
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
  const segments: GlobToken[][] = [];
  const add = (segment: GlobToken[]) => {
    if (!isGlobstar(segment) || !isGlobstar(segments.at(-1))) segments.push(segment);
  };
  for (let from = 0, to = 0; to >= 0; from = to + 1) {
    to = tokens.indexOf('/', from);
    const segment = tokens.slice(from, to < 0 ? undefined : to);
    const text = outlineOf(segment);
    if (text === '..' && segments.length > 0 && outlineOf(segments.at(-1) ?? []) !== '..') segments.pop();
    else if (text !== '' && text !== '.') add(segment);
    if (to < 0 && /^\.{0,2}$/.test(text)) add([GLOBSTAR]);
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
  return tokens.reduce((size, token) => size + (isGroup(token) ? sizeOfAll(token.options) : 1), 1);
}

const sizeOfAll = (options: readonly GlobToken[][]): number => options.reduce((sum, one) => sum + sizeOf(one), 0);

// A list rather than "has a dot", because `Shop.Api`, `v1.2`, `socket.io` and `conf.d` are directories.
const EXTENSIONS = new Set(
  `adoc astro avif bash bat c cc cfg cjs clj cmake cmd conf cpp cs csproj css csv cts cxx dart ejs env erb erl ex
  example exs fs gemspec gif gql gradle graphql go groovy h hbs hcl hpp hs htm html ico in ini ipynb j2 java jl jpeg jpg
  js json json5 jsonc jsonl jsx kt kts less lock log lua m md mdx mjs mk ml mm mod mp3 mp4 mts nix pdf php pl plist png
  po prisma properties proto ps1 py pyi r rake rb rs rst sass sbt scala scss sh sln snap sol sql sum svelte svg swift
  tex tf tfvars tmpl toml tpl ts tsv tsx ttf txt vue wasm webp woff woff2 xaml xml yaml yml zig zip zsh`.split(/\s+/),
);

const WHOLE_NAME =
  /^(?:(?:Make|Docker|Container|Gem|Rake|Proc|Pip|Pod|Jenkins|Vagrant|Caddy|Brew|[Jj]ust)file(?:\..+)?|LICEN[CS]E|README|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|VERSION|gradlew|mvnw|\.\w+(?:ignore|rc|-version)|\.env(?:\..+)?|\.(?:editorconfig|gitattributes|gitmodules|gitkeep|htaccess))$/;

/** Whether a name is nearly always a file's. Any other name may be a file's or a directory's. */
function looksLikeFile(name: string): boolean {
  const dot = name.lastIndexOf('.');
  return (dot >= 0 && EXTENSIONS.has(name.slice(dot + 1).toLowerCase())) || WHOLE_NAME.test(name);
}

/** The literal text that a name starts with, and ends with. If it is `whole`, that is all of it. */
type Name = { start: string; end: string; whole: boolean };

/** The names that every match of a glob has at a known distance from the start of its path, and from the end. */
type FixedNames = { first: readonly Name[]; last: readonly Name[] };

function maySpanNames(token: GlobToken): boolean {
  if (typeof token === 'string') return token === '/';
  return 'set' in token ? has(token.set, SLASH) : token.options.some((option) => option.some(maySpanNames));
}

function fixedNamesOf(tokens: readonly GlobToken[], ignoreCase: boolean): FixedNames {
  const nameOf = (outline: string): Name => {
    const parts = outline.split('*');
    return { start: parts[0] ?? '', end: parts.at(-1) ?? '', whole: parts.length === 1 };
  };
  const namesIn = (part: readonly GlobToken[]): Name[] => fold(outlineOf(part), ignoreCase).split('/').map(nameOf);
  const hidesDepth = (token: GlobToken): boolean => token !== '/' && maySpanNames(token);
  const [from, to] = [tokens.findIndex(hidesDepth), tokens.findLastIndex(hidesDepth)];
  const [first, last] = [namesIn(from < 0 ? tokens : tokens.slice(0, from)), namesIn(tokens.slice(to + 1)).reverse()];
  // Only these two are sure to end the name beside them.
  if (from >= 0 && tokens[from] !== ANYTHING_UNDER) first.pop();
  if (to >= 0 && tokens[to] !== ANY_DIRECTORIES) last.pop();
  return { first, last };
}

export const startAlike = (a: string, b: string): boolean => (a.length < b.length ? b.startsWith(a) : a.startsWith(b));
const endAlike = (a: string, b: string): boolean => a.endsWith(b) || b.endsWith(a);

function mayBeSame(a: Name, b: Name): boolean {
  if (a.whole) return b.whole ? a.start === b.start : a.start.startsWith(b.start) && a.end.endsWith(b.end);
  return b.whole ? mayBeSame(b, a) : startAlike(a.start, b.start) && endAlike(a.end, b.end);
}

const differ = (ours: readonly Name[], theirs: readonly Name[]): boolean =>
  ours.some((name, at) => at < theirs.length && !mayBeSame(name, theirs[at] as Name));

/** The quick answer for most globs that start alike: at some depth they want different names. */
export function wantOtherNames(a: Glob, b: Glob): boolean {
  if (!endAlike(a.suffix, b.suffix)) return true;
  return differ(a.names().last, b.names().last) || differ(a.names().first, b.names().first);
}
