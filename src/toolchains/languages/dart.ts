import { homeFolder } from '../../platform/disk/disk.js';
import { asWhole, type Toolchain } from '../toolchain.js';

export const dart: Toolchain = {
  language: 'Dart',
  source: /\.dart$/,
  manifest: /^pubspec\.yaml$/,
  caches: () => [homeFolder('.pub-cache', 'PUB_CACHE')],
  lockfiles: ['pubspec.lock'],
  commands(folder) {
    const program = /sdk:\s*flutter/.test(folder.text('pubspec.yaml')) ? 'flutter' : 'dart';
    return { test: `${program} ${folder.has('test') ? 'test' : 'analyze'}`, install: `${program} pub get` };
  },

  checks: { test: /^(?:dart|flutter) test(?: |$)/, types: /^(?:dart|flutter) analyze(?: |$)/ },
  isPureInstall: (command) => /^(?:dart|flutter) pub get(?: |$)/.test(command),

  tests: {
    start: /^[ \t]*(?:test|testWidgets)\(\s*(?:'([^']*)'|"([^"]*)")/gm,
    skip: /\bskip:\s*(?!false)|@Skip\(|\bmarkTestSkipped\(/g,
    focus: /\bsolo:\s*true/g,
  },
  settings: [{ path: /(?:^|\/)dart_test\.yaml$/, read: asWhole }],
};
