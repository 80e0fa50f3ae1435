// Reads the secrets out of settings files: .env, and JSON, YAML, TOML, INI and the like.

import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { entriesAt, namesIn, readPart, statOf } from '../disk/disk.js';
import { ifPossible } from '../if-possible.js';
import { readShellLine } from '../shell/parse.js';
import { learnOrdinary, learnSettings, type Setting } from './known-values.js';
import { EXAMPLE_FILE } from './mask.js';

const ENV_FILE = /^(?:\.env(?:\..+)?|.+\.env|\.envrc)$/;
/** Often committed, and then as public as an example. */
const TEST_ENV_FILE = /^\.env\.(?:test|testing|ci)$/;
const LARGEST = 256 * 1024;
const PAIR =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*(?:=>|[:=](?!\/\/))[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{["'][^\s,]*))/g;
/** In a .env, a value may hold blanks and commas, and a quoted one several lines. */
const ENV_LINE = /^[ \t]*(?:export +)?([\w.-]+)[ \t]*=(?:[ \t]*(["'`])([\s\S]*?)\2|(.*?)(?:[ \t]#|$))/gm;
const SHELL_ASSIGNMENT = /^[ \t]*(?:export +)?(\w+)=(.+)/gm;
const NETRC = /\b(password)[ \t]+([^\s=:]\S*)/g;

/** A variable as a shell would set it from a .env. */
function sourced([, name = '', value]: RegExpMatchArray): Setting[] {
  const assignment = readShellLine(`export X=${value}`)[0]?.words[1];
  return assignment ? [[name, assignment.slice('X='.length)]] : [];
}

function settingsIn(name: string, text: string): Setting[] {
  const pairs = Array.from(text.matchAll(PAIR), ([, key = '', double, single, bare]): Setting => {
    const unescaped = double && ifPossible(() => JSON.parse(`"${double}"`) as string);
    return [key, unescaped ?? double ?? single ?? bare ?? ''];
  });
  if (ENV_FILE.test(name)) {
    const asTyped = ([, key = '', , quoted, bare]: RegExpMatchArray): Setting => [key, quoted ?? bare?.trim() ?? ''];
    const [lines, assignments] = [[...text.matchAll(ENV_LINE)], [...text.matchAll(SHELL_ASSIGNMENT)]];
    return [...lines.map(asTyped), ...assignments.flatMap(sourced), ...pairs];
  }
  if (/netrc$/.test(name)) return Array.from(text.matchAll(NETRC), ([, key = '', value = '']) => [key, value]);
  if (name === '.pgpass') return text.split('\n').map((line) => ['password', line.split(':').slice(4).join(':')]);
  // A file such as master.key or db_password.txt is one setting, named by the file.
  const isOneValue = /^\S+\s*$/.test(text) || text.startsWith('-----BEGIN');
  return isOneValue ? [[name.replace(/\.txt$/, ''), text], ...pairs] : pairs;
}

const stamps = new Map<string, string>();

/** Learns a file's secrets, if it has changed since it was last read. */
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

export function learnEnvFiles(folder: string, paths: readonly string[] = namesIn(folder)): void {
  for (const path of paths) if (path.includes('.env') && ENV_FILE.test(basename(path))) learnFile(join(folder, path));
}

const HOLDS_PACKAGES = /^(?:apps|packages|services)$/;
const MOST_PACKAGES = 100;

/** Learns a checkout's .env files, and those of its parts that have a usual one: api/.env, apps/api/.env.local. */
export function learnWorkspace(top: string): void {
  const folders = entriesAt(top).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
  const packages = folders
    .filter((name) => HOLDS_PACKAGES.test(name))
    .flatMap((name) => namesIn(join(top, name)).map((inner) => `${name}/${inner}`));
  const parts = [...folders.slice(0, MOST_PACKAGES), ...packages.slice(0, MOST_PACKAGES)];
  learnEnvFiles(top);
  for (const part of parts.map((name) => join(top, name)))
    if (existsSync(join(part, '.env')) || existsSync(join(part, '.env.local'))) learnEnvFiles(part);
}

export const HEAD_BYTES = 8192;

/** As much of a file as tells whether it holds secrets. */
export function headOf(file: string): Buffer | undefined {
  return statOf(file)?.isFile() ? readPart(file, 0, HEAD_BYTES) : undefined;
}
