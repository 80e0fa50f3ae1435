/** Reads the secrets out of settings files: .env, and JSON, YAML, TOML, INI and the like. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { ifPossible } from './if-possible.js';
import { learnOrdinary, learnSettings, type Setting } from './secret-values.js';
import { EXAMPLE_FILE } from './secrets.js';

const ENV_FILE = /^(?:\.env(?:\..+)?|.+\.env|\.envrc)$/;
const LARGEST = 256 * 1024;
const PAIR =
  /(?<![\w.-])([\w.-]{1,100})["']?[ \t]*(?:=>|[:=](?!\/\/))[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|([^\s{["'][^\s,]*))/g;
const NETRC = /\b(password)[ \t]+([^\s=:]\S*)/g;

function settingsIn(name: string, text: string): Setting[] {
  const pairs = Array.from(text.matchAll(PAIR), ([, key = '', double, single, bare]): Setting => {
    const unescaped = double && ifPossible(() => JSON.parse(`"${double}"`) as string);
    return [key, unescaped ?? double ?? single ?? bare ?? ''];
  });
  // A shell and the dotenv libraries disagree on a `#` in a value, so both readings count.
  if (ENV_FILE.test(name))
    return [...Object.entries(parseEnv(text)).map(([key, value = '']): Setting => [key, value]), ...pairs];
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
    if (EXAMPLE_FILE.test(name)) learnOrdinary(settings.map(([, value]) => value));
    else learnSettings(settings);
  });
}

export function learnEnvFiles(folder: string): void {
  for (const name of ifPossible(() => readdirSync(folder)) ?? [])
    if (ENV_FILE.test(name)) learnFile(join(folder, name));
}
