/** Which values are secrets: those of our environment, and those of the settings files that this process has read. */
import { existsSync } from 'node:fs';
import { ifPossible } from './if-possible.js';

export type Setting = readonly [name: string, value: string];

const SECRET_WORD = '(?:pass(?:word|wd|phrase)|secret|token|credentials?|apikey|(?<![a-z])(?:pass|pw)|(?<=[a-z]_?)pwd)';
const ENDS_IN_SECRET = new RegExp(
  `(?:${SECRET_WORD}|(?:api|access|secret|private|master|encryption|signing)_key)\\d*$`,
);
/** These also name sort keys, hash functions and modes, so the value has to look the part. */
const HINTS_AT_SECRET = new RegExp(`(?:${SECRET_WORD}|(?<![a-z])(?:key|auth|pat|salt|cookie|dsn|webhook))(?![a-z])`);
const ENDS_IN_ORDINARY =
  /(?:^|_)(?:file|path|dir|home|sock|id|name|user(?:name)?|host|port|domain|email|region|bucket|model|image|version|sha|commit|branch|ref|type|algorithm|hasher|header|prefix|endpoint)$|(?:^|_)(?:public|publishable)_|^oldpwd$|^git_config_key_/;
const NAMES_SOMETHING = /(?:user|name|branch|_db|database|env|host)$/;
/** What a development setup has for a password. Masked, such a word would vanish from every sentence. */
const STOCK_WORD =
  /^(?:password|passwd|secret|postgres(?:ql)?|mariadb|mongo(?:db)?|rabbitmq|elastic|minioadmin|docker|example|default|changeme|development|production|staging|testing|local(?:host)?|master|(?:en|dis)abled|required|optional|include|same-origin|undefined|unused|placeholder|masked|redacted|bearer|\$\{.*\}|\$[A-Z_]+|<.*>|(.)\1*)$/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@|[?&;]\s*(?:password|pwd|token|secret|api_?key|AccountKey)=([^\s&;]+)/gi;
const SHORTEST = 6;

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .toLowerCase();

function isPath(value: string): boolean {
  return (
    /^(?:~|\.\.?|[A-Za-z]:)[\\/]/.test(value) || (value.startsWith('/') && (/\.\w+$/.test(value) || existsSync(value)))
  );
}

/** Whether a stretch of it mixes letters and digits as no word or version does. */
function isRandom(value: string, length: number): boolean {
  const stretches = value.replace(/(?<=[0-9a-f]{4})-(?=[0-9a-f]{4})/g, '').match(/[A-Za-z0-9+=]+/g) ?? [];
  return stretches.some((part) => part.length >= length && /\d[A-Za-z]/.test(part) && /[A-Za-z]\d/.test(part));
}

/** The secrets in one setting: its whole value, or a URL's password. In a file, a long random value is one by any name. */
function secretsIn([typed, raw]: Setting, isInFile: boolean): string[] {
  const [name, value] = [wordsOf(typed), raw.trim()];
  const passwords = Array.from(value.matchAll(URL_PASSWORD), ([, inUser, inQuery]) => inUser ?? inQuery ?? '');
  const decoded = passwords.flatMap((password) => ifPossible(() => decodeURIComponent(password)) ?? []);
  const isUrl = /^[\w+:-]+:\/\//.test(value);
  const isWhole = (): boolean => {
    if (ENDS_IN_ORDINARY.test(name) || passwords.length > 0 || isPath(value)) return false;
    if (/^[\d.]+$/.test(value)) return value.length >= 8 && ENDS_IN_SECRET.test(name);
    if (ENDS_IN_SECRET.test(name)) return true;
    if (isUrl)
      return (isInFile || HINTS_AT_SECRET.test(name)) && isRandom(value.replace(/^.*?\/\/[^/@]*(?=\/|$)/, ''), 16);
    if (/pass(?:word|wd)_/.test(name) && value.length >= 8 && /\d/.test(value)) return true;
    if (HINTS_AT_SECRET.test(name)) return isRandom(value, 8) || /^(?=.*\d)\S{16,}$/.test(value);
    return isInFile && !/\s/.test(value) && isRandom(value, 16);
  };
  return [...passwords, ...decoded, ...(isWhole() ? [value] : [])].filter(
    (secret) => secret.length >= SHORTEST && !STOCK_WORD.test(secret),
  );
}

export function holdsSecret(name: string, value: string): boolean {
  return secretsIn([name, value], false).length > 0;
}

/** As a program may print it: in JSON, in a URL, in base64, or a line at a time. */
function spellingsOf(secret: string): string[] {
  const lines = secret.split(/\r?\n|\\n/).filter((line) => line.length >= 20 && isRandom(line, 8));
  const base64 = Buffer.from(secret).toString('base64');
  const inJson = JSON.stringify(secret).slice(1, -1);
  const inUrl = ifPossible(() => encodeURIComponent(secret)) ?? secret;
  return [secret, inJson, inUrl, base64, base64.replace(/.=+$/, ''), ...lines].filter(
    ({ length }) => length >= SHORTEST,
  );
}

const secrets = new Set<string>();
/** A password that is also the user's or the database's name, or that a committed example shows, hides nothing. */
const ordinary = new Set<string>();
const seen = new Map<string, string | undefined>();
let spellings: string[] | undefined;

function learn(setting: Setting, isInFile: boolean): void {
  for (const secret of secretsIn(setting, isInFile)) secrets.add(secret);
  if (NAMES_SOMETHING.test(wordsOf(setting[0]))) ordinary.add(setting[1]);
  spellings = undefined;
}

/** A secret stays known after it has left its file, since output from before may still hold it. */
export function learnSettings(settings: readonly Setting[]): void {
  for (const setting of settings) learn(setting, true);
}

export function learnOrdinary(values: readonly string[]): void {
  if (values.every((value) => ordinary.has(value))) return;
  for (const value of values) ordinary.add(value);
  spellings = undefined;
}

/** Takes in what has changed in our environment. */
export function learnEnvironment(): void {
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (seen.get(name) !== value) learn([name, value], false);
    seen.set(name, value);
  }
}

/** Every known secret in each of its spellings, the longest first. */
export function secretValues(): readonly string[] {
  if (seen.size === 0) learnEnvironment();
  spellings ??= [
    ...new Set(
      [...secrets].filter((secret) => !(ordinary.has(secret) && /^[A-Za-z_ -]+$/.test(secret))).flatMap(spellingsOf),
    ),
  ].sort((a, b) => b.length - a.length);
  return spellings;
}
