import { realpathSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { load } from 'js-yaml';
import type { Json } from '../../model/json.js';
import { inScope } from '../../model/scope/scope.js';
import { entriesAt, homeFolder, statOf } from '../../platform/disk/disk.js';
import { ifPossible } from '../../platform/if-possible.js';
import { entriesIn, type Folder, jsonIn, textsIn, valueAt } from '../folder.js';
import { asWhole, type CheckSite, matching, type Selection, type Toolchain } from '../toolchain.js';

/** `inEvery` runs the tests of every package. */
const MANAGERS = {
  pnpm: { locks: ['pnpm-lock.yaml'], inEvery: 'pnpm -r test' },
  yarn: { locks: ['yarn.lock'], inEvery: 'yarn workspaces run test' },
  bun: { locks: ['bun.lock', 'bun.lockb'], inEvery: "bun run --filter '*' test" },
  npm: { locks: ['package-lock.json', 'npm-shrinkwrap.json'], inEvery: 'npm test --workspaces --if-present' },
};
type Manager = keyof typeof MANAGERS;
const NAMES = Object.keys(MANAGERS) as Manager[];

const INSTALL = /^(?:(?:npm|pnpm|yarn|bun)(?: -\S+)* (?:ci|i|install|clean-install)|yarn|corepack enable)(?: -\S+)*$/;
const INSTALL_SCRIPTS = /^(?:(?:pre|post)?(?:install|prepare)|prepublish)$/;
/** Install scripts that read none of the project's code. */
const READS_NO_CODE =
  /^(?:npx (?:-y )?)?(?:(?:husky|lefthook|simple-git-hooks)(?: install)?|patch-package|only-allow \w+)(?: \|\| (?:true|exit 0))?$/;

/** A package of a monorepo keeps its lockfile and `packageManager` further up. */
function managerOf(start: Folder): { manager: Manager; home: Folder } {
  for (const home of start.withParents) {
    if (home !== start && !isMember(home, start) && home.has('package.json')) continue;
    const declared = String(home.json('package.json').packageManager).split('@')[0];
    const locked = NAMES.find((name) => home.has(...MANAGERS[name].locks));
    const manager = NAMES.find((name) => name === declared) ?? locked ?? (home.has('pnpm-workspace.yaml') && 'pnpm');
    if (manager) return { manager, home };
  }
  return { manager: 'npm', home: start };
}

function workspacesIn(manifest: Json): string[] {
  const listed = valueAt(manifest, 'workspaces');
  return textsIn(valueAt(listed, 'packages') ?? listed);
}

function pnpmPackagesIn(text: string): string[] {
  return textsIn(valueAt(ifPossible(() => load(text)) as Json, 'packages'));
}

function memberGlobs(folder: Folder): string[] {
  return [...workspacesIn(folder.json('package.json')), ...pnpmPackagesIn(folder.text('pnpm-workspace.yaml'))];
}

function isMember(outer: Folder, inner: Folder): boolean {
  return inScope(memberGlobs(outer), outer.wayTo(inner));
}

function membersOf(folder: Folder): Folder[] {
  const globs = memberGlobs(folder);
  const manifests = globs.length > 0 ? folder.files.filter((path) => path.endsWith('/package.json')) : [];
  return manifests.map(posix.dirname).flatMap((dir) => (inScope(globs, dir) ? folder.at(dir) : []));
}

function hasTests(folder: Folder): boolean {
  const script = String(valueAt(folder.json('package.json'), 'scripts', 'test') ?? '').trim();
  return script !== '' && !/no tests? specified/i.test(script);
}

/** Yarn and pnpm copy a `file:` or injected dependency, and node-gyp compiles. */
function installReadsCode(folder: Folder, runsScripts: boolean): boolean {
  if (/"file:(?![^"]*\.t(?:ar\.)?gz")|"injected"\s*:\s*true/.test(folder.text('package.json'))) return true;
  const builds = ([name, line]: [string, Json | undefined]): boolean =>
    INSTALL_SCRIPTS.test(name) && !READS_NO_CODE.test(String(line).trim());
  return runsScripts && (folder.has('binding.gyp') || entriesIn(folder.json('package.json').scripts).some(builds));
}

/** Where a dependency folder's packages really are. Only a link can lead out of it, and the folder may be one. */
function linksIn(modules: string): string[] {
  return entriesAt(modules).flatMap((entry) => {
    const path = join(modules, entry.name);
    if (entry.name.startsWith('@')) return linksIn(path);
    return entry.isSymbolicLink() ? path : [];
  });
}

/** Node looks for a package in every folder above, where a monorepo's links lead to the root's own copies. */
function borrowedPackage(folder: Folder, { isForeign }: CheckSite): string | undefined {
  const { home } = managerOf(folder);
  const nearer: string[] = [];
  for (let dir = home.path; dirname(dir) !== dir; dir = dirname(dir)) {
    const modules = join(dir, 'node_modules');
    for (const link of linksIn(modules)) {
      const [name, real] = [link.slice(modules.length + 1), ifPossible(() => realpathSync(link)) ?? ''];
      if (nearer.some((other) => statOf(join(other, name))) || /[\\/]node_modules[\\/]/.test(real)) continue;
      if (real && isForeign(real)) return `${name} from ${real}`;
    }
    nearer.push(modules);
  }
  return undefined;
}

function selectionInManifest(text: string): Selection {
  const manifest = jsonIn(text);
  const runners = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest'].filter((key) => manifest[key]);
  return { fixed: runners.map((key) => [key, manifest[key] ?? null]), listed: workspacesIn(manifest) };
}

function selectionInTsconfig(text: string): Selection {
  const config = jsonIn(text);
  const references = [config.references].flat().flatMap((reference) => textsIn(valueAt(reference, 'path')));
  return {
    fixed: [...textsIn(config.exclude), ...(valueAt(config, 'compilerOptions', 'noCheck') ? ['noCheck'] : [])],
    listed: config.include || config.files ? [...textsIn(config.include), ...references] : undefined,
  };
}

const OPTIONS = String.raw`(?: (?:-r|-s|--\S+))*`;

export const node: Toolchain = {
  language: 'JavaScript and TypeScript',
  source: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  manifest: /^package\.json$/,
  caches: () => [
    homeFolder('.npm', 'npm_config_cache'),
    homeFolder('.yarn/berry'),
    homeFolder('.bun/install/cache'),
    join(homeFolder('.local/share', 'XDG_DATA_HOME'), 'pnpm/store'),
  ],
  homeSettings: ['.npmrc', '.yarnrc.yml'],
  tooling: /^gulpfile\.\w+$/,
  lockfiles: Object.values(MANAGERS).flatMap(({ locks }) => locks),
  includes: isMember,
  commands(folder) {
    const { manager, home } = managerOf(folder);
    const isBerry = manager === 'yarn' && (/^__metadata:/m.test(home.text('yarn.lock')) || home.has('.yarnrc.yml'));
    const frozen = manager === 'npm' ? 'npm ci' : `${manager} install ${isBerry ? '--immutable' : '--frozen-lockfile'}`;
    // Without a lockfile, a plain `npm install` would leave a new one in every worktree.
    const loose = manager === 'npm' ? 'npm install --no-package-lock' : `${manager} install`;
    const manifest = folder.json('package.json');
    const needsInstall = manifest.dependencies || manifest.devDependencies || memberGlobs(folder).length > 0;
    // `bun test` is Bun's own runner, not the project's script.
    const own = manager === 'bun' ? 'bun run test' : `${manager} test`;
    const ofMembers = isBerry ? 'yarn workspaces foreach -A run test' : MANAGERS[manager].inEvery;
    return {
      test: hasTests(folder) ? own : membersOf(folder).some(hasTests) ? ofMembers : undefined,
      install: home.has(...MANAGERS[manager].locks) ? frozen : needsInstall ? loose : undefined,
    };
  },

  checks: {
    test: new RegExp(
      `^(?:(?:npm|pnpm|yarn|bun)${OPTIONS}(?: run)? t(?:est)?|jest|vitest|mocha|ava|tap|tape|uvu|borp|node(?: --\\S+)* --test)(?: |$)`,
    ),
    types: /^(?:(?:pnpm|yarn) )?(?:tsc|vue-tsc|tsd|svelte-check)(?: |$)/,
    lint: /^(?:(?:pnpm|yarn) )?(?:eslint|oxlint|xo|standard|biome (?:ci|check|lint)|prettier .*(?:--check|-c))(?: |$)/,
  },
  rewrites: /\bprettier .* -w\b/,
  checkOutput: /^(?:(?:.*?\/)??\.nyc_output|playwright-report)(?=\/)|^(?:.*\/)?(?:\.eslintcache|[^/]*\.tsbuildinfo)$/,
  task: new RegExp(`^(?:npm${OPTIONS} run(?:-script)?|(?:pnpm|yarn|bun)${OPTIONS}(?: run)?)${OPTIONS} ([\\w:.-]+)`),

  isPureInstall(command, folder) {
    if (!INSTALL.test(command) || /--install-links|--prefix=|--dir=|--cwd=/.test(command)) return false;
    const { home } = managerOf(folder);
    if (/inject-?workspace-?packages\W+true/i.test(home.text('.npmrc', 'pnpm-workspace.yaml'))) return false;
    const runsScripts = !/--ignore-scripts(?!=false)/.test(command);
    return ![folder, home, ...membersOf(home)].some((each) => installReadsCode(each, runsScripts));
  },
  installInputs:
    /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.cjs|pnpm-workspace\.yaml|bunfig\.toml)$|\.(?:patch|tgz)$/,
  // These would install hooks in the Git directory, which all checkouts share.
  installVariables: { HUSKY: '0', SKIP_INSTALL_SIMPLE_GIT_HOOKS: '1' },
  dependencies: {
    folders: ['node_modules', 'bower_components'],
    receipt: /\/\.(?:package-lock\.json|modules\.yaml|yarn-integrity|yarn-state\.yml)$/,
    caches: /\.cache|\.tmp|\.vite[\w-]*|\.pnpm-workspace-state[^/]*|\.pnpm\/lock\.yaml/,
  },

  tests: {
    start:
      /(?<![\w.])(?:(?:Deno|t)\.)?[xf]?(?:it|test|specify)(?:\.\w+)*(?:\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?\(\s*(?:'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)"|`([^`]*)`)/g,
    skip: /\b(?:it|test|describe|suite|context|specify|this|t|ctx)(?:\.\w+)*\.(?:skip|skipIf|runIf|todo|fails|failing|fixme|ignore)\b|\bx(?:it|test|describe|context)\(|['"`],\s*\{[^{}]*\b(?:skip|todo):\s*(?!false|\s|\d)|\bignore:\s*true\b(?=[^{}]*\bfn\b)|\bprocess\.exit\(0?\)/g,
    focus: /\b(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b|^\s*f(?:it|describe)\(\s*['"`]|\{\s*only:\s*true/gm,
  },
  settings: [
    { path: /(?:^|\/)package\.json$/, read: selectionInManifest },
    { path: /(?:^|\/)pnpm-workspace\.yaml$/, read: (text) => ({ listed: pnpmPackagesIn(text) }) },
    { path: /(?:^|\/)tsconfig[\w.-]*\.json$/, read: selectionInTsconfig },
    {
      path: /(?:^|\/)(?:(?:jest|vitest|ava|playwright)\.(?:[\w-]+\.)?(?:config|workspace)\.\w+|karma\.conf\.\w+|\.mocharc(?:\.\w+)?|\.taprc)$/,
      read: asWhole,
    },
    // Only its `test` key is the runner's.
    {
      path: /(?:^|\/)vite\.config\.\w+$/,
      read: matching({ fixed: /\btest:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/g }),
    },
    {
      path: /(?:^|\/)\.npmrc$/,
      read: matching({ fixed: /^\s*(?:script-shell|node-options|ignore-scripts|if-present)\b.*/gm }),
    },
  ],

  testVariables: ['NODE_OPTIONS'],
  searchPaths: ['NODE_PATH'],
  leak(site) {
    const monorepos = site.folder.files
      .filter((path) => /^(?:[^/]+\/){1,2}package\.json$/.test(path))
      .map((path) => site.folder.at(posix.dirname(path)))
      .filter((folder) => memberGlobs(folder).length > 0);
    const folders = site.folder.has('package.json') ? [site.folder, ...monorepos] : monorepos;
    const [borrowed] = folders.flatMap((folder) => borrowedPackage(folder, site) ?? []);
    if (!borrowed) return undefined;
    const install = node.commands(site.folder, []).install ?? 'npm install';
    return {
      cause: `Node would load ${borrowed}, which is another checkout's.`,
      fix: `Have SPEC.md install the packages in each checkout, as with "setup: [${install}]".`,
    };
  },
};
