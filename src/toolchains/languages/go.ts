import { join, posix } from 'node:path';
import { homeFolder } from '../../platform/disk/disk.js';
import { isSample } from '../folder.js';
import { matching, type Toolchain } from '../toolchain.js';

/** Go's build cache goes by content and lies outside the checkout, so there is no build to keep. */
export const go: Toolchain = {
  language: 'Go',
  source: /\.go$/,
  manifest: /^go\.mod$/,
  caches: () => [
    process.env.GOMODCACHE || join(homeFolder('go', 'GOPATH'), 'pkg'),
    homeFolder('.cache/go-build', 'GOCACHE'),
  ],
  lockfiles: ['go.sum'],
  commands: () => ({ test: 'go test ./...' }),

  checks: {
    test: /^(?:go test|gotestsum)(?!.* -(?:bench|fuzz|run|c)\b)(?: |$)/,
    lint: /^(?:go vet|staticcheck|golangci-lint run)(?: |$)/,
  },
  rewrites: /\bgofmt .*-w\b|\bgo fmt(?!.*--check)/,
  installsTools: /\bgo (?:install|get)\b/,
  testsAll(commands, folder) {
    const patterns = commands.flatMap((words) => {
      const named = words.filter((word) => /^\.(?:\/|$)|\.\.\.$|^\$/.test(word));
      return named.length > 0 ? named.map((word) => posix.normalize(word).replace(/\/$/, '')) : ['.'];
    });
    const isTested = (dir: string): boolean =>
      patterns.some(
        (pattern) => pattern === dir || (pattern.endsWith('...') && `${dir}/`.startsWith(pattern.slice(0, -3))),
      );
    return folder.files.every((path) => !path.endsWith('.go') || isSample(path) || isTested(posix.dirname(path)));
  },
  isPureInstall: (command) => /^go mod download(?: |$)/.test(command),

  tests: {
    start: /^func (?:\(\w+ \*?\w+\) )?((?:Test(?!Main\b)|Example|Fuzz)\w*)\(|\bt\.Run\("([^"]*)"/gm,
    skip: /\.Skip(?:f|Now)?\(|^\/\/(?:go:build| \+build) .*/gm,
    // It decides whether the package's tests run at all.
    focus: /^func TestMain\((?:(?!\.Run\(\)|\(m\b)[^}])*\}|\bos\.Exit\(0\)/gm,
    passedOver:
      /^[_.]|_(?:windows|darwin|plan9|js|wasm|\w+bsd|solaris|android|ios|aix|illumos|386|arm|arm64|loong64|mips\w*|ppc64\w*|riscv64|s390x|amd64|linux)(?:_\w+)?_test\.go$/,
    comments: /^[ \t]*\/\/(?!go:build| \+build).*$|^[ \t]*\/\*[\s\S]*?\*\//gm,
  },
  settings: [
    // `./...` stops at a folder that is a module of its own.
    { path: /(?:^|\/)go\.mod$/, read: matching({ fixed: /^module\b|^ignore\b(?: \([^)]*\)|.*)/gm }) },
    { path: /(?:^|\/)go\.work$/, read: matching({ listed: /(?<=\s)\.[\w./-]*/g }) },
  ],

  searchPaths: ['GOWORK'],
};
