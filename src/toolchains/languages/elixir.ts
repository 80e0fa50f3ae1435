import { basename, join } from 'node:path';
import { homeFolder } from '../../platform/disk/disk.js';
import { HASH_COMMENTS, matching, type Toolchain } from '../toolchain.js';

export const elixir: Toolchain = {
  language: 'Elixir',
  source: /\.exs?$/,
  manifest: /^mix\.exs$/,
  caches: () => [join(homeFolder('.hex', 'HEX_HOME'), 'packages')],
  lockfiles: ['mix.lock'],
  includes: (outer) => /\bapps_path:/.test(outer.text('mix.exs')),
  commands: () => ({ test: 'mix test', install: 'mix deps.get' }),

  checks: { test: /^mix test(?: |$)/, lint: /^mix (?:credo|format .*--check-formatted)(?: |$)/ },
  isPureInstall: (command) => /^mix deps\.get(?: |$)/.test(command),

  tests: {
    start: /^[ \t]*(?:(?:test|property) "([^"]*)"|doctest ([\w.]+))/gm,
    skip: /@(?:module|describe)?tag (?::skip|skip:)/g,
    comments: HASH_COMMENTS,
  },
  settings: [
    { path: /(?:^|\/)test_helper\.exs$/, read: matching({ fixed: /\b(?:exclude|autorun):.*/g }) },
    { path: /(?:^|\/)mix\.exs$/, read: matching({ fixed: /\btest(?:_paths|_pattern)?: .*/g }) },
  ],

  generated: /^_build\/[^/]+\/(?:lib|rel|consolidated|\.mix)\//,
  build: { isFolder: (folder) => basename(folder.path) === '_build' && folder.at('..').has('mix.exs') },
  isolate: () => ({ MIX_BUILD_PATH: undefined, MIX_BUILD_ROOT: undefined }),
};
