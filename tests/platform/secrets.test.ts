import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { looksLikeSecretFile, maskSecrets, stripEscapes } from '../../src/platform/secrets/mask.js';

// Put together here, so that no scanner finds a token in this file.
const random = (length) => 'q7Zr2Lm9Xw4Kt8Bv'.repeat(8).slice(0, length);
const { privateKey, publicKey } = generateKeyPairSync('ec', {
  namedCurve: 'P-256',
  privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
  publicKeyEncoding: { type: 'spki', format: 'pem' },
});

describe('maskSecrets', () => {
  it.each([
    ['ghp', '_', random(36)],
    ['github', '_pat_', random(60)],
    ['glpat', '-', random(20)],
    ['npm', '_', random(36)],
    ['sk', '-', random(48)],
    ['sk', '-ant-api03-', random(80)],
    ['sk', '_live_', random(24)],
    ['xoxb', '-123456789012-', random(24)],
    ['AK', 'IA', random(16).toUpperCase()],
    ['AI', 'za', random(35)],
    ['ey', `J${random(20)}.`, `${random(30)}.${random(40)}`],
  ])('masks a token that starts with %s', (...parts) => {
    expect(maskSecrets(`401 for "${parts.join('')}", giving up`)).toBe('401 for "[masked]", giving up');
  });

  it.each([
    ['postgres://app:%@db/shop', 'p@ss:w0rd'],
    ['redis://:%@cache:6379', 'hunter'],
    ['DB_PASSWORD=% npm test', 'hunter'],
    ['export API_KEY="%"', 'two words'],
    ['PASSWORD="%"', "it's"],
    ['AWS_SECRET_ACCESS_KEY = %', `${random(20)}/+${random(18)}`],
    ['{"client_secret": "%", "id": 4}', 'hunter'],
    ['{\\"password\\":\\"%\\"}', 'hunter'],
    ['password: %', 'hunter2'],
    ['DB_PASSWORD: %', 'hunter'],
    ['STRIPE_KEY=%', random(24)],
    ['mysql --password=% shop', 'hunter'],
    ['deploy --token % now', random(20)],
    ['//registry.example.com/:_authToken=%', random(12)],
    ['Authorization: Basic %', 'dXNlcjpwYXNz'],
    ["curl -H 'x-auth: Bearer %'", random(30)],
    ['x-api-key: %', random(30)],
    ['https://hooks.slack.com/services/%', `T000/B000/${random(24)}`],
  ])('masks the value in %s, once', (form, secret) => {
    const masked = form.replace('%', '[masked]');
    expect(maskSecrets(form.replace('%', secret))).toBe(masked);
    expect(maskSecrets(masked)).toBe(masked);
  });

  it('masks a private key, also inside JSON or when the log stops in the middle of it', () => {
    expect(maskSecrets(`key:\n${privateKey}done`)).toBe('key:\n[masked private key]\ndone');
    expect(maskSecrets(JSON.stringify([privateKey]))).toBe('["[masked private key]\\n"]');
    expect(maskSecrets(privateKey.slice(0, 140))).toBe('[masked private key]');
  });

  it.each([
    `Merged ${'3f2a9c1b7e'.repeat(4)} into main`,
    'SyntaxError: Unexpected token: punc (})',
    "Unexpected token: 'function'",
    'Added password reset; the token expires after 15 minutes',
    'password: must be at least 8 characters',
    'Use Bearer authentication for the API',
    'max_tokens=4096 tokens: 1200',
    'tests_pass=12 PRIMARY_KEY=id',
    'if (token === undefined) password == other',
    'const token = readToken(request2);',
    'src/auth/token:12:5 src/secret.ts:40',
    'API_TOKEN=$API_TOKEN PASSWORD=<your password>',
    'http://localhost:3000/@vite/client git@example.com:shop/api.git',
    'task-0123456789abcdef0123456789 risk-assessment-for-the-new-module',
    publicKey,
  ])('leaves %j alone', (text) => {
    expect(maskSecrets(text)).toBe(text);
  });
});

describe('looksLikeSecretFile', () => {
  it.each([
    ['.env', ''],
    ['api/.env.local', 'A=1'],
    ['prod.env', 'A=1'],
    ['home/id_rsa', ''],
    ['certs/Store.P12', ''],
    ['.aws/credentials', ''],
    ['credentials.json', '{}'],
    ['.npmrc', `//registry.example.com/:_authToken=${random(12)}`],
    ['notes.txt', privateKey],
    ['service.json', JSON.stringify({ private_key: privateKey })],
  ])('flags %s', (path, head) => {
    expect(looksLikeSecretFile(path, Buffer.from(head))).toBe(true);
  });

  it.each([
    ['.env.example', 'TOKEN=abc'],
    ['.env.local.sample', ''],
    ['.env.template', ''],
    ['id_rsa.pub', 'ssh-rsa AAAA'],
    ['public.pem', publicKey],
    ['site.crt', publicKey.replaceAll('PUBLIC KEY', 'CERTIFICATE')],
    ['src/credentials.ts', `if (pem.startsWith('${privateKey.split('\n')[0]}')) load(pem);`],
    ['src/.env.d.ts', ''],
    ['.npmrc', 'save-exact=true\n//registry.example.com/:_authToken=$' + '{NPM_TOKEN}'],
  ])('lets %s through', (path, head) => {
    expect(looksLikeSecretFile(path, Buffer.from(head))).toBe(false);
  });
});

describe('stripEscapes', () => {
  it('drops colours, titles, links and control characters, and keeps lines and tabs', () => {
    const text =
      '\x1b[1;31mFAIL\x1b[0m\t\x1b]0;title\x07\x1b]8;;http://x\x1b\\a\x1b]8;;\x1b\\\0\b\x9b2J\x1bc\r\n10%\r99%';
    expect(stripEscapes(text)).toBe('FAIL\ta\n10%\n99%');
  });

  it('keeps the text after a sequence that never ends', () => {
    expect(stripEscapes('\x1b]0;one\ntwo')).toBe('0;one\ntwo');
  });
});
