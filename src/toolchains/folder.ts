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
