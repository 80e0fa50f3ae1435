/** Reads the secrets out of settings files: .env, and JSON, YAML, TOML, INI and the like. */
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ifPossible } from './if-possible.js';
import { learnOrdinary, learnSettings, type Setting } from './secret-values.js';
import { EXAMPLE_FILE } from './secrets.js';
import { statOf } from './trash.js';

const ENV_FILE = /^(?:\.env(?:\..+)?|.+\.env|\.envrc)$/;
/** Often committed, and then as public as an example. */
const TEST_ENV_FILE = /^\.env\.(?:test|testing|ci)$/;
const LARGEST = 256 * 1024;
const PAIR =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*(?:=>|[:=](?!\/\/))[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{["'][^\s,]*))/g;
/** In a .env, a value may hold blanks and commas, and a quoted one several lines. */
const ENV_LINE = /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=(?:[ \t]*(["'`])([\s\S]*?)\2|(.*?)(?:[ \t]#|$))/gm;
/** A value as a shell reads it: quoted and bare parts in a row, with backslashes. */
const SHELL_LINE = /^[ \t]*(?:export +)?(\w+)=((?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\\.|[^\s"'\\])+)/gm;
const SHELL_PART = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)/g;
const NETRC = /\b(password)[ \t]+([^\s=:]\S*)/g;

function unquote(word: string): string {
  return word.replace(
    SHELL_PART,
    (_all, double?: string, single?: string, escaped?: string) =>
      double?.replace(/\\([$"`\\])/g, '$1') ?? single ?? escaped ?? '',
  );
}

function settingsIn(name: string, text: string): Setting[] {
  const pairs = Array.from(text.matchAll(PAIR), ([, key = '', double, single, bare]): Setting => {
    const unescaped = double && ifPossible(() => JSON.parse(`"${double}"`) as string);
    return [key, unescaped ?? double ?? single ?? bare ?? ''];
  });
  if (ENV_FILE.test(name)) {
    const lines = Array.from(
      text.matchAll(ENV_LINE),
      ([, key = '', , quoted, bare]): Setting => [key, quoted ?? bare?.trim() ?? ''],
    );
    const sourced = Array.from(text.matchAll(SHELL_LINE), ([, key = '', word = '']): Setting => [key, unquote(word)]);
    return [...lines, ...sourced, ...pairs];
  }
  if (/netrc$/.test(name)) return Array.from(text.matchAll(NETRC), ([, key = '', value = '']) => [key, value]);
  if (name === '.pgpass') return text.split('\n').map((line) => ['password', line.split(':').slice(4).join(':')]);
  // A file such as master.key or db_password.txt is one setting, named by the file.
  const isOneValue = /^\S+\s*$/.test(text) || text.startsWith('-----BEGIN');
  return isOneValue ? [[name.replace(/\.txt$/, ''), text], ...pairs] : pairs;
}

const stamps = new Map<string, string>();

/** Takes in a file's secrets, if it has changed since it was last read. */
export function learnFile(path: string): void {
  ifPossible(() => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size > LARGEST) return;
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    if (stamps.get(path) === stamp) return;
    const [name, text] = [basename(path), readFileSync(path, 'utf8')];
    stamps.set(path, stamp);
    const settings = text.includes('\0') ? [] : settingsIn(name, text);
    if (EXAMPLE_FILE.test(name) || TEST_ENV_FILE.test(name)) learnOrdinary(settings.map(([, value]) => value));
    if (!EXAMPLE_FILE.test(name)) learnSettings(settings, path);
  });
}

/** Takes in the .env files among these paths of a folder. */
export function learnEnvFiles(folder: string, paths: readonly string[] = namesIn(folder)): void {
  for (const path of paths) if (path.includes('.env') && ENV_FILE.test(basename(path))) learnFile(join(folder, path));
}

function namesIn(folder: string): string[] {
  return ifPossible(() => readdirSync(folder)) ?? [];
}

const HOLDS_PACKAGES = /^(?:apps|packages|services)$/;
const MOST_PACKAGES = 100;

/** Takes in a checkout's .env files, and those of its parts that have a usual one: api/.env, apps/api/.env.local. */
export function learnWorkspace(top: string): void {
  const entries = ifPossible(() => readdirSync(top, { withFileTypes: true })) ?? [];
  const folders = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  const packages = folders
    .filter((name) => HOLDS_PACKAGES.test(name))
    .flatMap((name) => namesIn(join(top, name)).map((inner) => `${name}/${inner}`));
  const parts = [...folders.slice(0, MOST_PACKAGES), ...packages.slice(0, MOST_PACKAGES)];
  learnEnvFiles(
    top,
    entries.map(({ name }) => name),
  );
  for (const part of parts.map((name) => join(top, name)))
    if (existsSync(join(part, '.env')) || existsSync(join(part, '.env.local'))) learnEnvFiles(part);
}

export const HEAD_BYTES = 8192;

/** As much of a file as tells whether it holds secrets. */
export function headOf(file: string): Buffer | undefined {
  if (!statOf(file)?.isFile()) return undefined;
  const handle = openSync(file, 'r');
  try {
    const head = Buffer.alloc(HEAD_BYTES);
    return head.subarray(0, readSync(handle, head));
  } finally {
    closeSync(handle);
  }
}
