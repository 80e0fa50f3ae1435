import { homedir } from 'node:os';
import { dirname, join, posix, resolve, sep } from 'node:path';
import type { Json } from '../../model/json.js';
import { inScope } from '../../model/scope/scope.js';
import { entriesAt, homeFolder } from '../../platform/disk/disk.js';
import { entriesIn, Folder, foldersAbove, textsIn, tomlIn, valueAt } from '../folder.js';
import { asWhole, matchesOf, type PathChange, type Selection, type Toolchain, type Variables } from '../toolchain.js';

const SOURCE = /\.rs$/;
const SWITCHES = ['test', 'doctest', 'autotests', 'harness'];
/** Code takes these in only through `include_str!`, which Cargo watches. */
const PROSE = /(?:^|\/)(?:README|CHANGELOG|CONTRIBUTING)\.md$/;

/** Where Cargo is told to build: by the environment, or by the nearest settings that say so. */
function buildFolder(project: string, variables: Variables, key: string, ...names: string[]): string | undefined {
  const given = names.map((name) => variables[name]).find(Boolean);
  if (given) return resolve(project, given);
  const homes: string[] = [];
  for (let dir = project; dirname(dir) !== dir; dir = dirname(dir)) homes.push(join(dir, '.cargo'));
  for (const home of [...homes, variables.CARGO_HOME ?? join(homedir(), '.cargo')]) {
    const settings = ['config', 'config.toml'].map((name) => new Folder(home).toml(name));
    const [dir] = settings.flatMap((each) => textsIn(valueAt(each, 'build', key)));
    if (dir) return dir.startsWith('{') ? dir : resolve(dirname(home), dir);
  }
  return undefined;
}

function selectionInManifest(text: string): Selection {
  const manifest = tomlIn(text);
  const targets = [manifest.package, manifest.lib, manifest.bin, manifest.test].flat();
  const isOff = (target: Json | undefined) => SWITCHES.filter((key) => valueAt(target, key) === false);
  const switches = [...targets.flatMap(isOff), ...matchesOf(/^\s*debug-assertions\s*=.*/gm, text)];
  const tests = [manifest.test].flat().flatMap((test) => textsIn(valueAt(test, 'required-features')));
  const at = (...keys: string[]): string[] => textsIn(valueAt(manifest, ...keys));
  return {
    fixed: [...switches, ...tests, ...at('workspace', 'exclude'), ...at('workspace', 'default-members')],
    listed: [...at('workspace', 'members'), ...at('features', 'default')],
  };
}

function selectionInConfig(text: string): Selection {
  const aliases = entriesIn(tomlIn(text).alias).map(([name, line]) => `${name} ${line}`);
  return { fixed: matchesOf(/^\s*(?:runner|rustc-wrapper|RUST_TEST_\w+)\s*=.*/gm, text), listed: aliases };
}

/** Cargo watches the files that the compiler opened. A new one may clash with a module, and any macro may read data. */
function sourcesAround(changes: readonly PathChange[], { files }: Folder): string[] {
  const sources = files.filter((path) => SOURCE.test(path));
  if (changes.some(({ path }) => !SOURCE.test(path) && !PROSE.test(path))) return sources;
  const crates = new Set(files.flatMap((path) => (posix.basename(path) === 'Cargo.toml' ? posix.dirname(path) : [])));
  const crateOf = (path: string): string => foldersAbove(path).find((dir) => crates.has(dir)) ?? '.';
  const inDoubt = new Set(changes.flatMap(({ path, kind }) => (kind === 'M' ? [] : crateOf(path))));
  return sources.filter((path) => inDoubt.has(crateOf(path)));
}

export const rust: Toolchain = {
  language: 'Rust',
  source: SOURCE,
  manifest: /^Cargo\.toml$/,
  caches: () => ['registry', 'git'].map((name) => join(homeFolder('.cargo', 'CARGO_HOME'), name)),
  logins: () => ['credentials', 'credentials.toml'].map((name) => join(homeFolder('.cargo', 'CARGO_HOME'), name)),
  lockfiles: ['Cargo.lock'],
  tooling: /^build\.rs$/,
  includes(outer, inner) {
    const { workspace } = outer.toml('Cargo.toml');
    const isExcluded = inScope(textsIn(valueAt(workspace, 'exclude')), outer.wayTo(inner));
    return workspace !== undefined && !isExcluded && !inner.toml('Cargo.toml').workspace;
  },
  commands: (folder) => ({
    test: /^\[workspace\b/m.test(folder.text('Cargo.toml')) ? 'cargo test --workspace' : 'cargo test',
  }),

  checks: {
    test: /^cargo (?:test|nextest run)(?!.* --(?:doc|no-run)\b)(?: |$)/,
    types: /^cargo (?:check|test .*--doc)(?: |$)/,
    lint: /^cargo (?:clippy|fmt .*--check)(?: |$)/,
  },
  rewrites: /\bcargo fmt(?!.*--check)/,
  installsTools: /\bcargo install\b/,
  testsAll(commands, folder) {
    const { workspace, package: own } = folder.toml('Cargo.toml');
    const isWhole = (command: string): boolean =>
      !/ (?:-p|--package|--test|--lib|--bins?|--exclude)\b|^cargo test [a-z]/.test(command) &&
      (!workspace || !own || / --(?:workspace|all)(?: |$)/.test(command));
    return commands.some((words) => isWhole(words.join(' ')));
  },
  fromCi: (command) => (/ (?:--target[ =]|-Z)/.test(command) ? undefined : command),
  programOf: (command) => /^cargo (clippy|fmt|nextest)\b/.exec(command)?.[0].replace(' ', '-'),
  isPureInstall: (command) => /^cargo fetch(?: |$)/.test(command),

  tests: {
    start:
      /^[ \t]*#\[(?:\w+::)*(?:test|rstest|quickcheck)\b[^\]]*\](?:\s*#\[[^\]]*\])*\s*(?:pub )?(?:async )?fn (\w+)|^[ \t]*#\[cfg\(test\)\]\s*(?:pub )?mod (\w+);/gm,
    // A condition may switch off a test, or a module of them. One on other code is the code's own business.
    skip: /#\[(?:ignore|should_panic|cfg_attr\(.*\bignore)\b|#!?\[cfg\((?!test\)).*\](?=(?:\s*#\[[^\]]*\])*\s*(?:#\[(?:\w+::)*test\]|mod tests?\b))|(?<=#\[(?:\w+::)*test\]\s*)#\[cfg\(|^#!\[cfg\((?!test\))/gm,
    inline: true,
  },
  settings: [
    { path: /(?:^|\/)Cargo\.toml$/, read: selectionInManifest },
    { path: /(?:^|\/)\.cargo\/config(?:\.toml)?$/, read: selectionInConfig },
    { path: /(?:^|\/)\.config\/nextest\.toml$/, read: asWhole },
  ],

  generated: /\/(?:deps|incremental|\.fingerprint|build|doc|package|criterion|nextest)\/|\/\.[^/]*\.json$/,
  build: {
    isFolder: (folder) => folder.has('.rustc_info.json'),
    // What a build script once wrote stays in its OUT_DIR.
    isOutdatedBy: (changes) => changes.some(({ path, kind }) => kind === 'M' && /(?:^|\/)build\.rs$/.test(path)),
    toReadAgain: sourcesAround,
    // Cargo links its programs into target/debug on every build, and never takes one away.
    leftovers: ({ path }) => [
      'tmp',
      ...['debug', 'release', 'debug/examples'].flatMap((dir) =>
        entriesAt(join(path, dir)).flatMap((entry) =>
          entry.isFile() && !/^\.|-[0-9a-f]{16}\b/.test(entry.name) ? `${dir}/${entry.name}` : [],
        ),
      ),
    ],
  },

  // Cargo names its output alike in every checkout, and goes by times: in a shared folder it takes one's build for another's.
  isolate({ folder, scratch, isClean }, variables) {
    const isShared = (dir: string | undefined): boolean => dir !== undefined && !dir.startsWith(folder.top + sep);
    const target = buildFolder(folder.path, variables, 'target-dir', 'CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR');
    const build = buildFolder(folder.path, variables, 'build-dir', 'CARGO_BUILD_BUILD_DIR');
    const own = isClean ? join(folder.path, 'target') : join(scratch, 'cargo');
    return {
      ...(isShared(target) && { CARGO_TARGET_DIR: own }),
      ...(isShared(build) && { CARGO_BUILD_BUILD_DIR: own }),
    };
  },
  leak({ shell }) {
    const [setting] =
      /(?:--target-dir[ =]|CARGO_TARGET_DIR=)["']?(?:[/~]|\.\.|\$\{?(?:HOME|PHASELINE_ROOT|XDG_))\S*/.exec(shell) ?? [];
    if (!setting || /PHASELINE_SLOT|PWD/.test(setting)) return undefined;
    return {
      cause: `With ${setting}, all checkouts share one build, and Cargo takes one's for another's.`,
      fix: 'Take that out of the check: the clean checkout keeps a build of its own.',
    };
  },
};
