import { expect, test } from 'vitest';
import { outlineOf, readSpec } from '../../src/files/spec/spec-file.js';

const SPEC = `---
# A comment
name: shop
---
# Shop

## 1. Sign-in *flow* ##
By mail.
\`\`\`sh
# not a heading
\`\`\`
<!--
## Dropped
-->
### Errors
Say why.

Orders
------
### Errors
Retry.
## C++
## C#
`;

const read = (bytes) => outlineOf(readSpec(Buffer.from(bytes)));
const keys = (sections) => sections.map(({ key }) => key);

test('headings are read as Markdown shows them, and those of one name are told apart', () => {
  expect(keys(read(SPEC).sections.filter(({ isTitle }) => !isTitle))).toEqual([
    '1. Sign-in *flow*',
    '1. Sign-in *flow* > Errors',
    'Orders',
    'Orders > Errors',
    'C++',
    'C#',
  ]);
  expect(read('## One\n# Two\n').sections.map(({ isTitle }) => isTitle)).toEqual([false, false]);
});

test.each([
  ['## orders', ['Orders']],
  ['Sign-in flow', ['1. Sign-in *flow*']],
  ['#1-sign-in-flow', ['1. Sign-in *flow*']],
  ['Errors', ['1. Sign-in *flow* > Errors', 'Orders > Errors']],
  ['orders>errors', ['Orders > Errors']],
  ['c#', ['C#']],
  ['Dropped', []],
  ['***', []],
])('%s names %j', (name, expected) => {
  expect(keys(read(SPEC).named(name))).toEqual(expected);
});

test('line ends, an encoding and wrapping change no digest, and a word changes its own and those above it', () => {
  const digests = (bytes) => read(bytes).sections.map(({ digest }) => digest);
  const saved = `\ufeff${SPEC.replace('By mail', 'By\nmail').replaceAll('\n', '\r\n')}`;
  expect(digests(saved)).toEqual(digests(SPEC));
  expect(digests(Buffer.from(saved, 'utf16le'))).toEqual(digests(SPEC));
  const changed = read(SPEC.replace('Retry', 'Stop')).sections.filter(({ digest }, at) => digest !== digests(SPEC)[at]);
  expect(keys(changed)).toEqual(['Shop', 'Orders', 'Orders > Errors']);
});

test('C, C++ and C# are three names, however loosely a heading is named', () => {
  const outline = outlineOf(readSpec(Buffer.from('# Kit\n## 1. C API\n## 2. `C++` API\n## C# API\n## Issue #4\n')));
  const found = ['c api', 'C++ API', 'c#-api', 'issue-4'].map((name) => outline.named(name).map(({ key }) => key));
  expect(found).toEqual([['1. C API'], ['2. `C++` API'], ['C# API'], ['Issue #4']]);
});
