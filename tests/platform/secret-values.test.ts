import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { withheldTokens } from '../../src/platform/process/environment.js';
import { runCommand } from '../../src/platform/process/run-command.js';
import { holdsSecret, learnSettings } from '../../src/platform/secrets/known-values.js';
import { maskLog, maskSecrets } from '../../src/platform/secrets/mask.js';
import { learnFile } from '../../src/platform/secrets/settings-files.js';
import { tempFolder } from '../support/repo.js';

function fileWith(name, text) {
  const path = join(tempFolder(), name);
  writeFileSync(path, text);
  return path;
}

test.each([
  ['DB_PASSWORD', 'swordfish'],
  ['PGPASSWORD', 'hunter2'],
  ['MYSQL_PWD', 'marzipan'],
  ['DB_PASSWORD_PROD', 'marzipan77'],
  ['SMTP_PASS', 'two words'],
  ['DB_PASSWORD_PROD', 'TigerLilyMoon!'],
  ['DB_PASSWORD_STAGING', 'CorrectHorseBattery'],
  ['DB_PASSWORD_REPORTS', 'TigerLilyMoon!'],
  ['PGPASSWORD', '482913'],
  ['VAULT_SECRET_ID', '6a174c20-f6de-a53c-74d2-6018fcceff64'],
  ['AWS_SECRET_ACCESS_KEY', 'q7Zr2Lm9/Xw4Kb8Kq2/Vn7Lp4Wz9Rt3'],
  ['PIN_SECRET', '48151623'],
  ['GITEA_TOKEN', '0123456789abcdef0123456789abcdef01234567'],
  ['STRIPE_KEY', 'q7Zr2Lm9Xw4K'],
  ['SECRET_KEY_BASE', '9f8e7d6c5b4a3f2e1d0c'],
  ['DATABASE_URL', 'postgres://app:swordfish@db/shop'],
  ['SENTRY_DSN', 'https://9f8e7d6c5b4a3f2e1d0c@errors.example/4'],
])('%s holds a secret', (name, value) => expect(holdsSecret(name, value)).toBe(true));

test.each([
  ['PATH', '/usr/local/bin:/usr/bin'],
  ['PWD', '/home/ann/shop'],
  ['OLDPWD', '/home/ann'],
  ['USER', 'annabel'],
  ['NODE_ENV', 'development'],
  ['DB_PORT', '54321'],
  ['USE_TOKEN', 'true'],
  ['MAX_TOKENS', '10000000'],
  ['TOKENIZERS_PARALLELISM', 'disabled'],
  ['GITHUB_SHA', '0123456789abcdef0123456789abcdef01234567'],
  ['GITHUB_REF_NAME', 'feature/login'],
  ['SSH_AUTH_SOCK', '/tmp/ssh-a1b2c3d4e5/agent.1'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/etc/shop/key.json'],
  ['GOOGLE_APPLICATION_CREDENTIALS', 'config/service-account.json'],
  ['JWT_PRIVATE_KEY', 'private.pem'],
  ['JWT_SECRET', 'secrets/jwt'],
  ['DB_PASSWORD_FILE_PROD', 'db-password1'],
  ['AWS_SECRET_ID', 'shop-database'],
  ['PASSWORD_POLICY', 'moderate'],
  ['COOKIE_SECRET', 'cookie'],
  ['GIT_CONFIG_KEY_0', 'core.hooksPath'],
  ['GIT_AUTHOR_NAME', 'Annabel Lee'],
  ['SORT_KEY', 'created_at'],
  ['PASSWORD_HASHER', 'argon2id'],
  ['PASSWORD_HASH_ALGO', 'argon2id'],
  ['PASSWORD_RESET_LINK', '/api/v1/reset-password'],
  ['CACHE_KEY', 'shop:v2:products'],
  ['TOKEN_COUNTER', 'some-model-large-4-5'],
  ['DB_PASSWORD', 'test123'],
  ['AWS_SECRET_ACCESS_KEY', 'q7Zr2Lm9/Xw4Kb8EXAMPLEKEY'],
  ['POSTGRES_PASSWORD', 'postgres'],
  ['DATABASE_URL', 'postgres://db:5432/shop'],
])('%s is ordinary', (name, value) => expect(holdsSecret(name, value)).toBe(false));

test.each([
  ['.env', 'export DB_PASSWORD="% x" # note\n', 'quince jam', '% x'],
  ['.env.local', 'MAILER=%\n', 'b8Kq2Vn7Lp4Wz9Rt3', '%'],
  ['local.json', '{"db": {"port": 5432, "adminPassword": "%"}}', 'rhubarb', '%'],
  ['database.yml', 'test:\n  password: %\n', 'gooseberry', '%'],
  ['.npmrc', '//registry.example/:_authToken=%\n', 'elderflower', '%'],
  ['master.key', '%\n', '5c4b3a2f1e0d9c8b', '%'],
])('the secret in %s is masked wherever it stands', (name, text, secret, whole) => {
  learnFile(fileWith(name, text.replace('%', secret)));
  expect(maskSecrets(`mysql -p${whole.replace('%', secret)} failed`)).toBe('mysql -p[masked] failed');
});

test('a secret is masked in JSON, in a URL and in base64 too', () => {
  const secret = 'p@ss "w0rd"/x';
  learnSettings([['PASSWORD', secret]]);
  const spellings = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), btoa(secret)];
  expect(spellings.map(maskSecrets)).toEqual(['[masked]', '[masked]', '[masked]']);
});

test.each([
  ['"pa\\$word99x"', 'pa$word99x'],
  ['"pa\\$word99x"', 'pa\\$word99x'],
  ['"say\\"when77"', 'say"when77'],
  [`"quo'te99xyz"`, `quo'\\''te99xyz`],
  [`"quo'te99xyz"`, `quo'\\\\''te99xyz`],
  [`'it'\\''s4secret'`, "it's4secret"],
  [`'it'\\''s5secret' HOST=$(hostname)`, "it's5secret"],
  ['Zq81x\\$Lmn77pq 2>/dev/null', 'Zq81x$Lmn77pq'],
  ['Vb71\\ Xc83kdi2&zz', 'Vb71 Xc83kdi2'],
  ["'Sunny&Rain<9>'", 'Sunny\\&Rain\\<9\\>'],
])('the password %s is masked when a shell prints %s', (typed, printed) => {
  learnFile(fileWith('.env', `ADMIN_PASSWORD=${typed}\n`));
  expect(maskSecrets(`login ${printed} failed`)).toBe('login [masked] failed');
});

test.each(['ab', 'abc', 'abcd'])('a password is masked in base64 after the user %s', (user) => {
  learnSettings([['API_PASSWORD', 'Basic9Auth7z']]);
  expect(maskSecrets(btoa(`${user}:Basic9Auth7z`))).toMatch(/^\w{4,7}\[masked\](?:\w=+)?$/);
});

test('a password that is a plain word is masked where it stands alone, and in no path or longer word', () => {
  learnSettings([['PASSWORD', 'lantern']]);
  for (const form of ['-p% x', 'Tried %.', '"a\\n%\\n"', '\x1b[31m%\x1b[0m', 'scott/%@db'])
    expect(maskSecrets(form.replace('%', 'lantern'))).toBe(form.replace('%', '[masked]'));
  const kept = 'lantern.js src/lantern lantern/a lanterns lantern_id feature/add-lantern';
  expect(maskSecrets(kept)).toBe(kept);
});

test('public ids in a .env are not masked', () => {
  const ids = ['price_1MoBy5LkdIwHu7ixZhnattbh', `0x${'5FbDB2315e'.repeat(4)}`, 'k3Jd8Hs7Gf6Dl5Sa4'];
  learnFile(fileWith('.env', `PRO=${ids[0]}\nVAULT=${ids[1]}\nSHEET_ID_SALES=${ids[2]}\n`));
  expect(ids.map(maskSecrets)).toEqual(ids);
});

test("a password that is the database's name too is not masked", () => {
  learnFile(fileWith('.env', 'DB_NAME=bookshop\nDB_PASSWORD=bookshop\n'));
  expect(maskSecrets('the bookshop opens')).toBe('the bookshop opens');
});

test('a masked log keeps its length, and its events stay JSON', () => {
  learnSettings([['PASSWORD', 'sällskap99']]);
  const event = { url: 'http://localhost:3000', to: 'a@b', text: 'TOKEN=abc123def"quoted" sällskap99', n: 12 };
  const text = `${'.'.repeat(4 * 2 ** 20 - 5)}sällskap99\n${JSON.stringify(event)}\nAPI_KEY=open5esame\n`;
  const log = fileWith('log', text);
  maskLog(log, 0);
  expect(statSync(log).size).toBe(Buffer.byteLength(text));
  const [long, json, plain] = readFileSync(log, 'utf8').split('\n');
  expect(long.slice(-12)).toBe('.[masked***]');
  expect(plain).toBe('API_KEY=[masked**]');
  expect(JSON.parse(json)).toEqual({ ...event, text: 'TOKEN=[masked*]"quoted" [masked***]' });
});

test('the tokens of every forge are withheld, but for those that are passed', () => {
  const names = ['GH_TOKEN', 'GH_ENTERPRISE_TOKEN', 'HOMEBREW_GITHUB_API_TOKEN', 'FORGEJO_TOKEN', 'CI_JOB_TOKEN'];
  const others = ['GITHUB_TOKEN', 'ANTHROPIC_API_KEY', 'GITHUB_REPOSITORY', 'HIGH_TOKEN'];
  for (const name of [...names, ...others]) vi.stubEnv(name, 'x');
  onTestFinished(() => vi.unstubAllEnvs());
  const withheld = withheldTokens(['GITHUB_TOKEN']);
  expect([...names, ...others].filter((name) => withheld.includes(name))).toEqual(names);
});

test.each([
  ['echo out; echo err >&2', true],
  ['echo; echo err >&2', false],
])('stdout is told from stderr for %s, and the log has both', async (command, hasStdout) => {
  const cwd = tempFolder();
  const log = join(cwd, 'log');
  expect(await runCommand(command, { cwd, env: {}, log, seconds: 600, watchStdout: true })).toMatchObject({
    hasStdout,
  });
  expect(
    readFileSync(log, 'utf8')
      .match(/^(?:out|err)$/gm)
      .sort(),
  ).toEqual(hasStdout ? ['err', 'out'] : ['err']);
});
