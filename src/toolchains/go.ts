import { matchesOf, type Toolchain } from './toolchain.js';

/** Go's build cache goes by content and lies outside the checkout, so there is no build to keep. */
export const go: Toolchain = {
  language: 'Go',
  source: /\.go$/,
  manifest: /^go\.mod$/,
  lockfiles: ['go.sum'],
  commands: () => ({ test: 'go test ./...' }),

  checks: {
    test: /^(?:go test|gotestsum)(?!.* -(?:bench|fuzz|run|c)\b)(?: |$)/,
    lint: /^(?:go vet|staticcheck|golangci-lint run)(?: |$)/,
  },
  isPureInstall: (command) => /^go mod download(?: |$)/.test(command),

  tests: {
    start: /^func (?:\(\w+ \*?\w+\) )?((?:Test(?!Main\b)|Example|Fuzz)\w*)\(|\bt\.Run\("([^"]*)"/gm,
    skip: /\.Skip(?:f|Now)?\(|^\/\/(?:go:build| \+build) .*/gm,
    // It decides whether the package's tests run at all.
    focus: /^func TestMain\((?:(?!\.Run\(\)|\(m\b)[^}])*\}|\bos\.Exit\(0\)/gm,
    comments: /^[ \t]*\/\/(?!go:build| \+build).*$|^[ \t]*\/\*[\s\S]*?\*\//gm,
  },
  settings: [
    // `./...` stops at a folder that is a module of its own.
    {
      path: /(?:^|\/)go\.mod$/,
      read: (text) => ({ fixed: matchesOf(/^module\b|^ignore\b(?: \([^)]*\)|.*)/gm, text) }),
    },
    { path: /(?:^|\/)go\.work$/, read: (text) => ({ listed: matchesOf(/(?<=\s)\.[\w./-]*/g, text) }) },
  ],

  searchPaths: ['GOWORK'],
};
