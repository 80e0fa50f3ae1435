import { readSync, writeSync } from 'node:fs';
import { withFile } from '../disk/disk.js';
import { knownSecrets } from './known-values.js';

export const MASK = '[masked]';
/** In a log, a mask is filled up to the length of what it covers. */
const PADDED_MASK = /\[masked\*+\]/g;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: finding them is the point
const TERMINAL_STRING = /(?:\x1b[\]PX^_]|[\x90\x9d])[^\x07\x1b\x90\x9c\x9d\n]*(?:\x07|\x1b\\|\x9c)/g;
const TERMINAL_COMMAND = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[ -/]*[0-~]/g;
const CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/g;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: finding them is the point

/** Without terminal escape sequences and control characters. Tabs stay, and every line end becomes a newline. */
export function stripEscapes(text: string): string {
  return text
    .replace(TERMINAL_STRING, '')
    .replace(TERMINAL_COMMAND, '')
    .replace(/\r+\n?/g, '\n')
    .replace(CONTROL, '');
}

const KEY_BEGIN = '-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----';
const KEY_END = '-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----';
// A log may stop before the key does, so without an end line the base64 that follows is taken.
const PRIVATE_KEY = new RegExp(
  `${KEY_BEGIN}(?:(?:(?!-----)[^]){0,16000}${KEY_END}|(?:(?:\\s|\\\\[rn]){1,40}[A-Za-z0-9+/=]{16,}){1,400})`,
  'g',
);

const TOKEN_SHAPES = [
  /gh[pousr]_[A-Za-z0-9]{20,}/,
  /github_pat_\w{20,}/,
  /gl(?:pat|rt|dt|ptt)-[\w-]{20,}/,
  /npm_[A-Za-z0-9]{30,}/,
  /pypi-AgE[\w-]{20,}/,
  /hf_[A-Za-z0-9]{30,}/,
  /sk-(?:ant|proj|svcacct|admin|live|test|or)-[\w-]{16,}/,
  /sk-[A-Za-z0-9]{20,}/,
  /[sr]k_(?:live|test)_[A-Za-z0-9]{10,}/,
  /whsec_[A-Za-z0-9]{20,}/,
  /xox[abeprs]-[A-Za-z0-9-]{10,}/,
  /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /AIza[\w-]{30,}/,
  /ya29\.[\w-]{20,}/,
  /SG\.[\w-]{16,}\.[\w-]{16,}/,
  /do[opr]_v1_[a-f0-9]{40,}/,
  /(?<!-)eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
];
const TOKEN = new RegExp(`(?<![A-Za-z0-9_])(?:${TOKEN_SHAPES.map((shape) => shape.source).join('|')})`, 'g');
const WEBHOOK = /(hooks\.slack\.com\/services\/|discord(?:app)?\.com\/api\/webhooks\/)([\w/-]{20,})/g;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)([^\s/]{1,300})(?=@)/g;
const AUTHORIZATION = /(authorization["']?[ \t]{0,4}[:=][ \t]{0,4}["']?(?:bearer|basic|token) {1,4})([\w.~+/=-]{4,})/gi;
const BEARER = /(\bbearer {1,4})([\w.~+/=-]{16,})/gi;

const SECRET_NAME =
  '(?:pass(?:word|wd|phrase)|[_.-]pass|[_.-]pwd|secret|token|_auth|credentials?|(?:(?:api|access|account|secret|private)[_-]?|[_-])key(?:_base)?)';
const ASSIGNMENT = new RegExp(
  `(${SECRET_NAME})((?:\\\\?["'])?[ \\t]{0,4}[:=][ \\t]{0,4})` +
    `(?:(\\\\?["'])(?!\\3)(.{1,4000}?)(?=\\3)|([^\\s"'\`=:][^\\s"'\`]*))`,
  'gi',
);
const FLAG = /(--(?:password|token|secret|api-key) )([^\s"'`]+)/g;
const PLACEHOLDER = /^(?:\[masked|\$[{(]|\$[A-Z_]+$|[<{]|\*+$|(?:true|false|null|none|undefined)\W?$|process\.env)/i;

function looksRandom(value: string, length: number): boolean {
  if (value.length < length || /[()]/.test(value)) return false;
  return (/\d/.test(value) && /[a-z]/i.test(value)) || /^[a-z]{20,}$/i.test(value);
}

/** "Unexpected token: foo" is prose; `TOKEN=foo`, `"password": "foo"` and `token: a8f3k2j9x1` are not. */
function isSecretValue(name: string, joint: string, value: string, quoted: boolean): boolean {
  if (PLACEHOLDER.test(value)) return false;
  const shouted = name === name.toUpperCase();
  // These also name sort keys, counts of passed tests and a parser's tokens.
  if (/^[_-]key/i.test(name)) return looksRandom(value, 16) || (shouted && value.length >= 12);
  if (/^[_.-]pass$/.test(name) || (name === 'token' && joint.startsWith(':'))) return looksRandom(value, 8);
  return joint === '=' || quoted || shouted || looksRandom(value, 6);
}

/** Replaces what is plainly a credential by its looks. A net for accidents: a secret that looks like a word passes. */
function replaceShapes(text: string, hide: (secret: string) => string): string {
  const afterLead = (_all: string, lead: string, secret: string): string => lead + hide(secret);
  return text
    .replace(PRIVATE_KEY, hide)
    .replace(TOKEN, hide)
    .replace(WEBHOOK, afterLead)
    .replace(URL_PASSWORD, afterLead)
    .replace(AUTHORIZATION, afterLead)
    .replace(BEARER, (all, scheme: string, value: string) => (/\d/.test(value) ? scheme + hide(value) : all))
    .replace(FLAG, (all, flag: string, value: string) => (looksRandom(value, 6) ? flag + hide(value) : all))
    .replace(ASSIGNMENT, (all, name: string, joint: string, quote?: string, quoted?: string, bare?: string) => {
      const value = quoted ?? bare ?? '';
      return isSecretValue(name, joint, value, quote !== undefined) ? name + joint + (quote ?? '') + hide(value) : all;
    });
}

const patterns = new WeakMap<readonly string[], RegExp>();

function patternFor(values: readonly string[], make: (anyOfThem: string) => RegExp): RegExp {
  const head = (value: string): string => value.slice(0, 40).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
  const pattern = patterns.get(values) ?? make(`(?:${values.map(head).join('|') || '(?!)'})`);
  patterns.set(values, pattern);
  return pattern;
}

/** Few texts hold a secret, and one search for all of their beginnings tells which. */
function replaceValues(text: string, values: readonly string[], hide: (secret: string) => string): string {
  if (!patternFor(values, (any) => new RegExp(any)).test(text)) return text;
  return values.reduce((rest, value) => rest.replaceAll(value, hide), text);
}

/** Not within a longer word or a path; but after an option such as -p, a line end in JSON, or a colour. */
const WORD_START = String.raw`(?<![\w/]|\w[.-])|(?<=(?<![\w-])-[A-Za-z]|\\[nrt]|\[[\d;]{0,20}m)`;
const WORD_END = String.raw`(?![\w/]|[.-]\w)`;

/** Replaces the passwords that are plain words, where they stand alone. */
function replaceWords(text: string, hide: (secret: string) => string): string {
  const { words } = knownSecrets();
  const alone = (any: string) => new RegExp(`(?=${any})(?:(?:${WORD_START})${any}${WORD_END}|${any}(?=@))`, 'g');
  return words.length > 0 ? text.replace(patternFor(words, alone), hide) : text;
}

const mask = (): string => MASK;

/** For plans, names, diffs and prompts, in which a word or an id must stay what it is. */
export function maskCertain(text: string): string {
  return replaceValues(text, knownSecrets().certain, mask);
}

/** For output and reports: masks every secret that is known by its value. */
export function maskValues(text: string): string {
  return replaceWords(replaceValues(text.replace(PADDED_MASK, MASK), knownSecrets().likely, mask), mask);
}

/** Masks by value and by shape. The result depends on the environment, so stored text is never compared with it. */
export function maskSecrets(text: string): string {
  return maskShapes(maskValues(text));
}

export function maskShapes(text: string): string {
  return replaceShapes(text, (secret) => (secret.startsWith('-----') ? '[masked private key]' : MASK));
}

/** Fields that name or run something. Masked, they would lead nowhere. */
const NAMING =
  /(?:^|_)(?:ids?|files?|filename|paths?|dir|branch|commit|ref|scope|cursor)$|^(?:phases?|depends_on|dependencies|parent|covers|allow|root|workspace|worktree|base|seal|verify|prove)$/;

/** Data with its texts changed, but for those that name something. What has no change stays the same object. */
function mapTexts<T>(value: T, change: (text: string) => string, key = ''): T {
  if (typeof value === 'string') {
    const changed = change(value);
    return changed === value || NAMING.test(key) ? value : (changed as T);
  }
  if (typeof value !== 'object' || value === null) return value;
  const isList = Array.isArray(value);
  let copy: object | undefined;
  for (const [name, inner] of Object.entries(value)) {
    const changed = mapTexts(inner, change, isList ? key : name);
    if (Object.is(changed, inner)) continue;
    copy ??= isList ? [...value] : Object.setPrototypeOf({ ...value }, Object.getPrototypeOf(value));
    Object.defineProperty(copy, name, { value: changed });
  }
  return (copy ?? value) as T;
}

export function maskValuesIn<T>(data: T): T {
  return knownSecrets().certain.length > 0 ? mapTexts(data, maskCertain) : data;
}

export const EXAMPLE_FILE = /(?:^|[._-])(?:example|sample|template|tmpl|tpl|dist|defaults|schema)(?:\.|$)/;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|php|md)$/;
const SECRET_FILE =
  /^(?:\.env(?:\..+)?|.+\.env|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?|.+\.(?:p12|pfx|jks|keystore|ppk)|[._]netrc|\.pgpass|\.git-credentials|\.?credentials(?:\.(?:json|ya?ml|toml|ini|csv))?|client_secret.*\.json)$/;
const SETTINGS_FILE = /^(?:\.npmrc|\.yarnrc(?:\.yml)?|\.pypirc|\.envrc|\.dockercfg)$/;
const SETTINGS_SECRET = /^[^#;\n]{0,200}(?:token|_auth|password|secret|api_key)"?[ \t]*[=:][ \t]*["']?[^\s"'$<]/im;
const KEY_CONTENT = new RegExp(`${KEY_BEGIN}(?:\\s|\\\\[rn]|[A-Z][\\w-]+: .{1,80}\\r?\\n){1,40}[A-Za-z0-9+/]{32}`);

/** Whether a new file should stay out of a commit, by its name and its first few kilobytes. */
export function looksLikeSecretFile(path: string, head: Buffer): boolean {
  const name = (path.split(/[\\/]/).at(-1) ?? '').toLowerCase();
  const content = head.toString('latin1');
  if (KEY_CONTENT.test(content)) return true;
  if (EXAMPLE_FILE.test(name) || SOURCE_FILE.test(name)) return false;
  return SECRET_FILE.test(name) || (SETTINGS_FILE.test(name) && SETTINGS_SECRET.test(content));
}

// Masks the secrets in a log that a command wrote itself. The length stays, since readers keep their place by it.

const PIECE = 4 * 2 ** 20;
/** What is read twice, so that no secret falls between two pieces. */
const OVERLAP = 16_384;
const JSON_LINE = /^(\{".*)$/m;
const JSON_STRING = /(?<=")[^"\\]*(?:\\.[^"\\]*)*(?=")/g;

/** A backslash at its end may belong to the quote that follows. */
function paddedMask(secret: string): string {
  const stars = secret.replace(/[^\n\\]|\\(?!\\*$)/g, '*');
  return stars.replace(/^\*{8,}/, (run) => `${MASK.slice(0, -1).padEnd(run.length - 1, '*')}]`);
}

function maskKeepingLength(text: string, values: readonly string[]): string {
  const plain = replaceWords(replaceValues(text, values, paddedMask), paddedMask);
  if (replaceShapes(plain, paddedMask) === plain) return plain;
  // An agent's events have to stay JSON, so there no shape reaches beyond one string.
  const inStrings = (line: string): string => line.replace(JSON_STRING, (string) => replaceShapes(string, paddedMask));
  return plain
    .split(JSON_LINE)
    .map((part, at) => (at % 2 === 1 ? inStrings(part) : replaceShapes(part, paddedMask)))
    .join('');
}

export function maskLog(path: string, start: number): void {
  // As Latin-1, a character is a byte, whatever the log holds.
  const values = knownSecrets().likely.map((value) => Buffer.from(value).toString('latin1'));
  const buffer = Buffer.allocUnsafe(PIECE);
  withFile(path, 'r+', (file) => {
    for (let from = start; ; ) {
      const size = readSync(file, buffer, 0, PIECE, from);
      const text = buffer.toString('latin1', 0, size);
      const masked = maskKeepingLength(text, values);
      if (masked !== text) writeSync(file, masked, from, 'latin1');
      if (size < PIECE) return;
      from += text.lastIndexOf('\n', PIECE - OVERLAP) + 1 || PIECE - OVERLAP;
    }
  });
}
