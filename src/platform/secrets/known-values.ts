// Which values are secrets: those of our environment, and those of the settings files that this process has read.
import { existsSync } from 'node:fs';
import { ifPossible } from '../if-possible.js';

export type Setting = readonly [name: string, value: string];

const SECRET_WORD = '(?:pass(?:word|wd|phrase)|secret|token|credentials?|apikey|(?<![a-z])(?:pass|pw)|(?<=[a-z]_?)pwd)';
const ENDS_IN_SECRET = new RegExp(
  `(?:${SECRET_WORD}|(?:api|access|secret|private|master|encryption|signing)_key)\\d*$`,
);
/** These also name sort keys, hash functions and modes, so the value has to look the part. */
const HINTS_AT_SECRET = new RegExp(`(?:${SECRET_WORD}|(?<![a-z])(?:key|auth|pat|salt|cookie|dsn|webhook))(?![a-z])`);
const ENDS_IN_ORDINARY =
  /(?:^|_)(?:file|path|dir|home|sock|id|name|user(?:name)?|host|port|domain|email|region|bucket|model|image|version|sha|commit|branch|ref|type|algo(?:rithm)?|hasher|header|prefix|endpoint|route|audience|issuer|scopes?|scheme|policy|site_?key|(?:token|auth)_ur[il])$|(?:^|_)(?:public|publishable)_|^oldpwd$|^git_config_key_/;
/** Tells one password from another, as in DB_PASSWORD_PROD. */
const QUALIFIER =
  /(?:_(?:prod(?:uction)?|stag(?:e|ing)|dev(?:elopment)?|test(?:ing)?|qa|uat|live|local|ci|old|new|admin|root|ro|rw|primary|replica|\d+))+$/;
const NAMES_AN_ID =
  /(?:^|_)(?:ids?|uuid|guid|arn|price|product|plan|address|contract|project|tenant|org|checksum|digest|revision)(?:_|$)/;
const PUBLIC_ID = /^(?:(?:price|prod|plan|acct|cus|pk_live|pk_test)_[A-Za-z0-9]+|0x[0-9a-fA-F]{40})$/;
/** One word, two that are joined, or a short number: any text may hold these by chance. */
const PLAIN_WORD = /^(?:[A-Z]?[a-z]{1,15}(?:[ _-][a-z]{1,15})?|[A-Z]{1,15}|\d{1,9})$/;
/** Words and short numbers with separators, as in a cache's key or a model's name. */
const WORDS = /^(?:(?:[a-z]+\d?|\d{1,2})(?:[:.,/_-]|$))+$/;
const RELATIVE_PATH =
  /^(?:(?:[\w.@-]+[\\/])+[\w.@-]*\.[a-z][a-z\d]{1,5}|[\w.-]+\.(?:json|ya?ml|toml|ini|txt|pem|key|crt|der|p8|p12|pfx|jks|gpg|asc|enc)|\.?[a-z_-]+(?:\/[a-z_.-]+)+\/?)$/;
const NAMES_SOMETHING = /(?:user|name|branch|_db|database|env|host)$/;
/** What a development setup has for a password. Masked, such a word would vanish from every sentence. */
const STOCK_WORD =
  /^(?:(?:test|admin|root|dev)1?(?:234?)?|p[@a]ssw0rd|.*examplekey|password|passwd|secret|database|session|123456(?:78?)?|postgres(?:ql)?|mariadb|mongo(?:db)?|rabbitmq|elastic|minioadmin|docker|example|default|changeme|development|production|staging|testing|local(?:host)?|master|(?:en|dis)abled|required|optional|include|same-origin|undefined|unused|placeholder|masked|redacted|bearer|\$\{.*\}|\$\([a-z./].*|`[a-z]+|\$[A-Z_]+|<.*>|(.)\1*)$/i;
const URL_PASSWORD = /:\/\/[^\s:/@]*:([^\s/]+)@|[?&;]\s*(?:password|pwd|token|secret|api_?key|AccountKey)=([^\s&;]+)/gi;
const [SHORTEST, SHORTEST_SURE] = [6, 8];

const wordsOf = (name: string): string =>
  name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .toLowerCase();

function isPath(value: string): boolean {
  if (value.startsWith('/')) return /\.\w+$|^(?:\/[a-z][a-z_-]*\d?){2,}\/?$/.test(value) || existsSync(value);
  return /^(?:~|\.\.?|[A-Za-z]:)[\\/]/.test(value) || RELATIVE_PATH.test(value);
}

/** `named`: the setting's name says that it is a secret. `guessed`: only its looks do. */
type Evidence = 'named' | 'guessed';

function evidenceFor(name: string, value: string, isInFile: boolean): Evidence | undefined {
  const named = (is: boolean): Evidence | undefined => (is ? 'named' : undefined);
  if (isPath(value)) return undefined;
  // Vault's is a password. Elsewhere it is the name under which one is kept.
  if (/secret_id$/.test(name)) return named(isRandom(value, 16) && !value.startsWith('arn:'));
  if (ENDS_IN_ORDINARY.test(name)) return undefined;
  if (/^[\d.]+$/.test(value)) return named(ENDS_IN_SECRET.test(name) && (value.length >= 8 || /pass|pw/.test(name)));
  if (ENDS_IN_SECRET.test(name)) return 'named';
  if (PUBLIC_ID.test(value)) return undefined;
  const isUrl = /^[\w+:-]+:\/\//.test(value);
  const telling = isUrl ? value.replace(/^.*?\/\/[^/@]*(?=\/|$)/, '') : value;
  if (!isUrl && /pass(?:word|wd)_/.test(name) && value.length >= 8) {
    if (isRandom(value, 8)) return 'named';
    if (/\d|^\S*[a-z][A-Z!@#$%&*]\S*$/.test(value)) return 'guessed';
  }
  const isKeyLike = (): boolean => isRandom(value, 8) || (/^(?=.*\d)\S{16,}$/.test(value) && !WORDS.test(value));
  if (HINTS_AT_SECRET.test(name)) return named(isUrl ? isRandom(telling, 16) : isKeyLike());
  return isInFile && !NAMES_AN_ID.test(name) && !/\s/.test(value) && isRandom(telling, 16) ? 'guessed' : undefined;
}

/** The secrets in one setting: its whole value, or a URL's password. */
function secretsIn([typed, raw]: Setting, isInFile: boolean): [string, Evidence][] {
  const [name, value] = [wordsOf(typed).replace(QUALIFIER, ''), raw.trim()];
  if (value.length < SHORTEST) return [];
  const passwords = Array.from(value.matchAll(URL_PASSWORD), ([, inUser, inQuery]) => inUser ?? inQuery ?? '');
  const decoded = passwords.flatMap((password) => ifPossible(() => decodeURIComponent(password)) ?? []);
  const evidence = passwords.length > 0 ? 'named' : evidenceFor(name, value, isInFile);
  if (!evidence) return [];
  return (passwords.length > 0 ? [...passwords, ...decoded] : [value])
    .filter((secret) => secret.length >= SHORTEST && !STOCK_WORD.test(secret) && !name.includes(secret))
    .map((secret) => [secret, evidence]);
}

export function holdsSecret(name: string, value: string): boolean {
  return secretsIn([name, value], false).length > 0;
}

interface KnownSecrets {
  /** What can be nothing but a secret, in each of its spellings, the longest first. */
  certain: readonly string[];
  /** Those, and the values that only look like one. */
  likely: readonly string[];
  /** Passwords that are plain words. */
  words: readonly string[];
}

const secrets = new Map<string, Evidence>();
/** A password that is also the user's or the database's name, or that a committed example shows, hides nothing. */
const ordinary = new Set<string>();
const sources = new Map<string, Set<string | undefined>>();
const seen = new Map<string, string | undefined>();
let known: KnownSecrets | undefined;

/** Without `file`, the setting is a variable of our environment. */
function learn(setting: Setting, file?: string): void {
  for (const [secret, evidence] of secretsIn(setting, file !== undefined)) {
    if (secrets.get(secret) !== 'named') secrets.set(secret, evidence);
    sources.set(secret, (sources.get(secret) ?? new Set()).add(file));
  }
  if (NAMES_SOMETHING.test(wordsOf(setting[0]))) ordinary.add(setting[1]);
  known = undefined;
}

/** A secret stays known after it has left its file, since output from before may still hold it. */
export function learnSettings(settings: readonly Setting[], file = ''): void {
  for (const setting of settings) learn(setting, file);
}

export function learnOrdinary(values: readonly string[]): void {
  if (values.every((value) => ordinary.has(value))) return;
  for (const value of values) ordinary.add(value);
  known = undefined;
}

export function learnEnvironment(): void {
  for (const [name, value = ''] of Object.entries(process.env)) {
    if (seen.get(name) !== value) learn([name, value]);
    seen.set(name, value);
  }
}

function isOrdinary(secret: string): boolean {
  return ordinary.has(secret) && /^[A-Za-z_ -]+$/.test(secret) && !looksGenerated(secret);
}

/**
 * The values that are surely secret, each with its spellings: a name or a URL declares them to be, and they are no plain
 * words. One that an example file shows is a placeholder, unless it looks generated, or our environment has it or a
 * file that `isGiven`.
 */
export function sureSecrets(isGiven: (file: string) => boolean = () => true): string[][] {
  if (seen.size === 0) learnEnvironment();
  const isPlaceholder = (secret: string): boolean =>
    ordinary.has(secret) &&
    !looksGenerated(secret) &&
    [...(sources.get(secret) ?? [])].every((file) => file !== undefined && !isGiven(file));
  return [...secrets]
    .filter(([secret, by]) => by === 'named' && secret.length >= SHORTEST_SURE && !isPlainWords(secret))
    .filter(([secret]) => !isOrdinary(secret) && !isPlaceholder(secret))
    .map(([secret]) => spellingsOf(secret));
}

/** The same object until more is learnt. */
export function knownSecrets(): KnownSecrets {
  if (seen.size === 0) learnEnvironment();
  if (known) return known;
  const found: Record<Evidence | 'words', string[]> = { named: [], guessed: [], words: [] };
  for (const [secret, evidence] of secrets) {
    for (const spelling of isOrdinary(secret) ? [] : spellingsOf(secret))
      found[spelling === secret && PLAIN_WORD.test(secret) ? 'words' : evidence].push(spelling);
  }
  const sorted = (...lists: string[][]): string[] => [...new Set(lists.flat())].sort((a, b) => b.length - a.length);
  known = { certain: sorted(found.named), likely: sorted(found.named, found.guessed), words: sorted(found.words) };
  return known;
}

export function secretValues(): readonly string[] {
  const { likely, words } = knownSecrets();
  return [...likely, ...words];
}

// Tells a value that a generator made from one that somebody typed as a stand-in.

/** Whether a stretch of it mixes letters and digits as no word or version does. */
function isRandom(value: string, length: number): boolean {
  const stretches = value.replace(/(?<=[0-9a-f]{4})-(?=[0-9a-f]{4})/g, '').match(/[A-Za-z0-9+=]+/g) ?? [];
  return stretches.some((part) => part.length >= length && /\d[A-Za-z]/.test(part) && /[A-Za-z]\d/.test(part));
}

const STAND_IN = /secret|pass|token|key|test|dev|local|change|replace|your|example|sample|dummy|fake|placeholder/i;

/** Letters that spell nothing: too many for a word, in jumbled case, or with no vowel for long. */
function isJumbled(value: string): boolean {
  const letters = value.replace(/[^A-Za-z]/g, '');
  if (/[A-Za-z]{16}|[a-z][A-Z][a-z]?[A-Z][a-z]/.test(value)) return true;
  return letters.length >= 12 && /[^aeiouy]{6}/i.test(letters);
}

function looksGenerated(value: string): boolean {
  return isRandom(value, 8) || (!STAND_IN.test(value) && isJumbled(value));
}

/** Such as dev-secret-1 or password123, which tests and examples rightly spell out. */
function isPlainWords(value: string): boolean {
  return value.split(/[-_ .:/]/).every((word) => /^\p{L}{0,19}\d*$/u.test(word)) && !looksGenerated(value);
}

/** What stands before it, such as `user:`, shifts it by up to two bytes. The letters that it shares are left out. */
function inBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const shifted = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3))
      .replace(/.=+$/, ''),
  );
  return [bytes.toString('base64'), ...shifted];
}

/** As `bash -x`, Python's shlex, `export -p` and `printf %q` write it. */
function inShell(secret: string): string[] {
  return [
    secret.replaceAll("'", `'\\''`),
    secret.replaceAll("'", `'"'"'`),
    secret.replace(/[$"`\\]/g, '\\$&'),
    secret.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, '\\$&'),
  ];
}

/** An agent's log is JSON, so there a shell's spelling is escaped once more. */
function spellingsOf(secret: string): string[] {
  const typed = [secret, ...inShell(secret)];
  const inJson = typed.map((text) => JSON.stringify(text).slice(1, -1));
  const inUrl = ifPossible(() => encodeURIComponent(secret)) ?? secret;
  // A key may be printed a line at a time.
  const lines = secret.split(/\r?\n|\\n/).filter((line) => line.length >= 20 && isRandom(line, 8));
  return [...new Set([...typed, ...inJson, inUrl, ...inBase64(secret)]), ...lines];
}
