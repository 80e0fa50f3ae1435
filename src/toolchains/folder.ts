import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { isJsonObject, type Json, type JsonObject } from '../model/json.js';
import { roughText } from '../model/text/encoding.js';
import { ifPossible } from '../platform/if-possible.js';

/** A broken manifest is for its own tool to complain of. Here it reads as far as it goes, or as empty. */
export function jsonIn(text: string): JsonObject {
  const json: unknown = ifPossible(() => structuredClone(parseJson(text, [], { allowTrailingComma: true })));
  return isJsonObject(json) ? json : {};
}

export function tomlIn(text: string): JsonObject {
  return (ifPossible(() => parseToml(text)) ?? {}) as JsonObject;
}

export function valueAt(json: Json | undefined, ...keys: string[]): Json | undefined {
  return keys.reduce((value, key) => (isJsonObject(value) ? value[key] : undefined), json);
}

/** A list of texts, or a single one. */
export function textsIn(json: Json | undefined): string[] {
  return [json].flat().filter((item) => typeof item === 'string');
}

export function entriesIn(json: Json | undefined): [string, Json | undefined][] {
  return isJsonObject(json) ? Object.entries(json) : [];
}

/** A folder of a checkout, as toolchains look at it. */
export class Folder {
  readonly path: string;
  private own: string[] | undefined;

  /** `dir` and the paths in `listing` are relative to `top`. */
  constructor(
    readonly top: string,
    readonly dir = '.',
    private readonly listing: readonly string[] = [],
  ) {
    this.path = join(top, dir);
  }

  /** The files under it that Git does not ignore, relative to it. */
  get files(): readonly string[] {
    if (this.dir === '.') return this.listing;
    const prefix = `${this.dir}/`;
    this.own ??= this.listing.flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : []));
    return this.own;
  }

  /** It and the folders above it, up to the top. From outside the checkout, that is the file system's. */
  get withParents(): Folder[] {
    return this.dir === '.' || dirname(this.path) === this.path ? [this] : [this, ...this.at('..').withParents];
  }

  get topLevel(): Folder {
    return new Folder(this.top, '.', this.listing);
  }

  at(way: string): Folder {
    return new Folder(this.top, posix.join(this.dir, way).replace(/\/$/, ''), this.listing);
  }

  /** The way to another folder of the checkout; `.` to itself. */
  wayTo({ dir }: Folder): string {
    return posix.relative(`/${this.dir}`, `/${dir}`) || '.';
  }

  has(...names: string[]): boolean {
    return names.some((name) => existsSync(join(this.path, name)));
  }

  /** Only ASCII names are looked for, so an author's name in another encoding does no harm. */
  text(...names: string[]): string {
    return names.flatMap((name) => ifPossible(() => roughText(readFileSync(join(this.path, name)))) ?? []).join('\n');
  }

  json(name: string): JsonObject {
    return jsonIn(this.text(name));
  }

  toml(name: string): JsonObject {
    return tomlIn(this.text(name));
  }
}

const SAMPLE_FOLDER =
  /(?:^|\/)(?:\.[^/.][^/]*|_?examples?|samples?|demos?|playgrounds?|templates?|(?:__)?fixtures?(?:__)?|testdata|vendor|third[_-]?party|extern(?:al)?|deps|node_modules|docs?|website|bench(?:es|marks?)?|fuzz(?:ing)?)\//i;
const TEST_FOLDER = /(?:^|\/)(?:[Tt]ests?|__tests__|spec|e2e|[\w.]+\.Tests?)\//;
const TEST_NAME = /(?:[._-](?:test|spec)|^test[_-].*|[a-z]Tests?|^tests?)\.\w+$/;

/** Whether it lies in a folder of examples, fixtures, documentation or other people's code. */
export function isSample(path: string): boolean {
  return SAMPLE_FOLDER.test(path);
}

export function isInTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path);
}

/** Whether it has a name by which test runners find their files. */
export function hasTestName(path: string): boolean {
  return TEST_NAME.test(posix.basename(path));
}

/** Outside the folders of tests, a name such as `test_db.py` or `test-server.js` is more often a helper's or a script's. */
export function mayBeHelper(path: string): boolean {
  return !isInTestFolder(path) && /^test(?!s?\.)/.test(posix.basename(path));
}

/** The folders that hold a path, innermost first, without the top. */
export function foldersAbove(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [folder, ...foldersAbove(folder)];
}

/** Whether it lies where a product's own code does, or has the name of an entry point, and is not named as a check. */
export function isProductSource(path: string): boolean {
  if (/test|check|verify|lint|spec|\bci\b/i.test(path)) return false;
  return /(?:^|\/)(?:(?:src|lib|app|cmd|dist)\/|(?:index|main|lib|app|cli|server|__main__)\.\w+$)/.test(path);
}
