import { basename } from 'node:path';
import { matching, type Toolchain } from '../toolchain.js';

export const swift: Toolchain = {
  language: 'Swift',
  source: /\.swift$/,
  manifest: /^Package\.swift$/,
  lockfiles: ['Package.resolved'],
  commands: () => ({ test: 'swift test' }),

  checks: { test: /^swift test(?: |$)/, lint: /^swiftlint(?: |$)/ },
  isPureInstall: (command) => command === 'swift package resolve',

  tests: {
    start: /^[ \t]*(?:@Test\b[^{]*?func (\w+)|func (test\w*)\()/gm,
    skip: /\b(?:XCTSkip\w*|XCTExpectFailure|withKnownIssue)\b|\.disabled\(/g,
  },
  settings: [{ path: /(?:^|\/)Package\.swift$/, read: matching({ listed: /\.testTarget\(\s*name:\s*"[^"]*"/g }) }],

  generated: /^\.build\/(?:[^/]+\/|[^/]+\.yaml$|workspace-state\.json$)/,
  build: { isFolder: (folder) => basename(folder.path) === '.build' && folder.at('..').has('Package.swift') },
};
