import { cpSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { shellWord } from '../../model/names.js';
import { inScope } from '../../model/scope/scope.js';
import { homeFolder, namesIn, statOf } from '../../platform/disk/disk.js';
import { ifPossible } from '../../platform/if-possible.js';
import { readTemplate } from '../../platform/own-package.js';
import { findPrograms } from '../../platform/process/programs.js';
import { entriesIn, Folder, foldersAbove, isInTestFolder, isSample, textsIn, tomlIn, valueAt } from '../folder.js';
import { type CheckSite, matchesOf, type Selection, type Toolchain, type Variables } from '../toolchain.js';

/** Installing and building import none of the project. */
const ISOLATED = /\bpython[\d.]*(?: -[A-Za-z]+)*? -[bBdOPqsuv]*[IE](?![A-Za-z]*(?: -[A-Za-z]+)* (?:pip|venv|build)\b)/;

/** The folders from which packages were installed into a venv, by path or as editable. */
function localSourcesOf(venv: string): string[] {
  const homes = [join(venv, 'Lib'), ...namesIn(join(venv, 'lib')).map((name) => join(venv, 'lib', name))];
  return homes.flatMap((home) => {
    const packages = new Folder(join(home, 'site-packages'));
    const urls = namesIn(packages.path).map((name) => packages.json(`${name}/direct_url.json`).url);
    return urls.flatMap((url) => ifPossible(() => fileURLToPath(String(url))) ?? []);
  });
}

const MANAGERS = [
  { name: 'uv', lockfile: 'uv.lock', install: 'uv sync --locked' },
  { name: 'poetry', lockfile: 'poetry.lock', install: 'poetry install' },
  { name: 'pdm', lockfile: 'pdm.lock', install: 'pdm sync' },
  { name: 'pipenv', lockfile: 'Pipfile.lock', install: 'pipenv sync --dev' },
];
const VENVS = ['.venv', 'venv'];
const BIN = process.platform === 'win32' ? 'Scripts' : 'bin';
const INSTALLABLE = /(?:^|\/)(?:pyproject\.toml|setup\.py|setup\.cfg)$/;
const TEST_FILE = /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$/;

/** The options with which unittest finds a file. It goes down only into packages, and by default looks for `test*.py`. */
function discoveryOf(path: string, folder: Folder): string {
  const above = foldersAbove(path);
  const at = above.findIndex((dir) => !folder.has(`${dir}/__init__.py`));
  // Seen from the folder above, a package of tests that is named after the code would hide it.
  const name = posix.basename(above[at - 1] ?? '');
  const start = above[name && isInTestFolder(`${above[at]}/`) && folder.has(name, `src/${name}`) ? at - 1 : at];
  return `${start ? ` -s ${shellWord(start)}` : ''}${posix.basename(path).startsWith('test') ? '' : ' -p "*_test.py"'}`;
}

function testCommand(folder: Folder, python: string): string | undefined {
  const isSettings = (path: string) => !path.includes('/') && /\.(?:toml|cfg|ini)$|^(?:req|setup|Pip)/.test(path);
  const namesPytest = /pytest/.test(folder.text(...folder.files.filter(isSettings)));
  const tests = folder.files.filter((path) => TEST_FILE.test(path) && !isSample(path));
  const isPytest = namesPytest || folder.has('pytest.ini', 'conftest.py', 'tests/conftest.py');
  if (!isPytest && folder.has('manage.py')) return `${python} manage.py test`;
  // With no test to run, pytest fails.
  if (tests.length === 0) return namesPytest ? 'pytest' : undefined;
  if (isPytest || /^def test|\bimport pytest\b/m.test(folder.text(...tests.slice(0, 50)))) return 'pytest';
  const cases = tests.filter((path) => /\bdef test/.test(folder.text(path)));
  const options = new Set((cases.length > 0 ? cases : tests).map((path) => discoveryOf(path, folder)));
  return [...options].map((each) => `${python} -m unittest discover${each}`).join(' && ');
}

const installablesIn = ({ files }: Folder) => files.filter((path) => INSTALLABLE.test(path) && !isSample(path));

const BUILDS =
  /ext-modules|setuptools[-_]rust|\.hooks\.(?!vcs)|^build\s*=|poetry\.build|editable\s*=\s*false|\{[^}]*\bpath\s*=(?![^}]*(?:editable|develop)\s*=\s*true)/m;

/** Whether an editable install only points at the code. A compiled extension, or a build script, reads it. */
function installsAsLink(folder: Folder): boolean {
  return installablesIn(folder).every((path) => {
    const text = folder.text(path);
    if (path.endsWith('setup.py')) return !/ext_modules|cmdclass|Extension|cffi_modules/.test(text);
    const backend = /^build-backend\s*=\s*["'](.*)["']/m.exec(text)?.[1] ?? 'setuptools';
    return /^(?:setuptools|hatchling|flit_core|poetry|pdm|uv_build)\b/.test(backend) && !BUILDS.test(text);
  });
}

/** Whether pip's arguments, and the requirements files among them, copy none of the project's code. */
function installsNoCode(words: readonly string[], folder: Folder, depth = 0): boolean {
  return words.every((word, at) => {
    const option = words[at - 1] ?? '';
    if (/^(?:-e|--editable)$/.test(option)) return installsAsLink(folder);
    if (!/^(?:-[rc]|--requirement|--constraint)$/.test(option)) return !/^(?:\.|file:|[\w-]+\/)/.test(word);
    const listed = folder.text(word).replace(/#.*/g, '').split(/\s+/);
    const isInput = python.installInputs?.test(word) === true;
    return isInput && depth < 5 && installsNoCode(listed, folder.at(posix.dirname(word)), depth + 1);
  });
}

/** The folders that the project's packages are imported from. */
function sourceFolders(project: Folder): Folder[] {
  return [...new Set(installablesIn(project).map(posix.dirname))].map((dir) => {
    const home = project.at(dir);
    const isLayout = (name: string): boolean =>
      !home.has(`${name}/__init__.py`) && home.at(name).files.some((path) => /^[^/]+\/__init__\.py$/.test(path));
    const hasModules = !home.has('src/__init__.py') && home.at('src').files.some((path) => path.endsWith('.py'));
    return home.at(['src', 'lib', 'python'].find(isLayout) ?? (hasModules ? 'src' : '.'));
  });
}

/** Gives the folder of a `sitecustomize` module, which Python runs at every start. */
function importGuard({ folder, root, others, scratch }: CheckSite): string {
  const guard = join(scratch, 'python');
  const sources = sourceFolders(folder);
  mkdirSync(guard, { recursive: true });
  writeFileSync(join(guard, 'sitecustomize.py'), readTemplate('sitecustomize.py'));
  const checkouts = [folder.top, others.join('\0'), ...sources.map(({ path }) => path)];
  writeFileSync(join(guard, 'checkouts'), checkouts.join('\n'));
  // `setup.py develop` leaves the package's version and entry points beside the root's code.
  for (const from of sources.map((source) => join(root, folder.wayTo(source))))
    for (const name of namesIn(from))
      if (name.endsWith('.egg-info')) cpSync(join(from, name), join(guard, name), { recursive: true });
  return guard;
}

/** Python trusts bytecode by its source's size and second, so it can miss a quick edit of one character. */
function dropBytecode({ path, files }: Folder): void {
  const isListed = new Set(files.map(posix.dirname));
  for (const dir of new Set(files.filter((file) => file.endsWith('.py')).map(posix.dirname))) {
    // One that Git does not ignore may be tracked.
    if (!isListed.has(posix.join(dir, '__pycache__')))
      rmSync(join(path, dir, '__pycache__'), { recursive: true, force: true });
  }
}

function venvIn(path: string): string | undefined {
  return VENVS.find((name) => new Folder(path).has(`${name}/pyvenv.cfg`));
}

const IN_PROJECT = { POETRY_VIRTUALENVS_IN_PROJECT: 'true', PIPENV_VENV_IN_PROJECT: '1', PDM_IGNORE_ACTIVE_VENV: '1' };

/** The checkout's own venv if it has one; else the active one, or the root's. The guard keeps their code apart. */
function venvVariables({ folder, root, isClean, shell, isForeign }: CheckSite, variables: Variables): Variables {
  if (isClean && MANAGERS.some(({ lockfile }) => folder.files.some((path) => posix.basename(path) === lockfile))) {
    // Each of these would install the checkout into a venv that other checkouts use.
    const venv = venvIn(folder.path) ? activated(join(folder.path, '.venv'), variables) : { VIRTUAL_ENV: undefined };
    return { ...IN_PROJECT, ...venv, UV_PROJECT_ENVIRONMENT: undefined };
  }
  const [own, roots, active] = [venvIn(folder.path), venvIn(root), variables.VIRTUAL_ENV];
  if (own) return !active || isForeign(active) ? activated(join(folder.path, own), variables) : {};
  if (!roots) return {};
  if (isClean && shell.includes(`${roots}/`) && !/\b(?:venv|virtualenv) /.test(shell))
    ifPossible(() => symlinkSync(join(root, roots), join(folder.path, roots), 'junction'));
  return active || variables.CONDA_PREFIX ? {} : activated(join(root, roots), variables);
}

function activated(venv: string, { PATH }: Variables): Variables {
  return { VIRTUAL_ENV: venv, PATH: [join(venv, BIN), PATH].join(delimiter) };
}

/** What making a venv writes, and no package lists. */
const SCAFFOLD =
  /(?:^|\/)(?:pyvenv\.cfg|CACHEDIR\.TAG|\.gitignore|\.lock|lib64|_virtualenv\.\w+|[\w.-]+\.virtualenv|(?:bin|Scripts)\/(?:python(?:w|[\d.]*t?)(?:\.exe)?|pydoc\.bat|(?:de)?activate[\w.]*))$/i;

/** Each installed package lists its files. A venv's own files are written by the time of its first `activate` script. */
function notInstalled(folder: Folder): string[] {
  const records = folder.files.filter((path) => path.endsWith('.dist-info/RECORD'));
  const rowsOf = (record: string) => [...folder.text(record).matchAll(/^"?(.+?)"?,[^,]*,\d*\r?$/gm)];
  const known = new Set(
    records.flatMap((file) => rowsOf(file).map(([, path = '']) => posix.join(file, '../..', path))),
  );
  const scripts = folder.files.filter((path) => /(?:^|\/)(?:bin|Scripts)\/activate/i.test(path));
  const statsOf = (path: string) => statOf(join(folder.path, path)) ?? { mtimeMs: 0, size: 0 };
  const made = Math.min(...scripts.map((path) => statsOf(path).mtimeMs));
  const isEdited = (path: string): boolean => statsOf(path).size > 0 && statsOf(path).mtimeMs > made + 500;
  const unknown = folder.files.filter((path) => !known.has(path));
  const stray = known.size > 0 ? unknown.filter((path) => !SCAFFOLD.test(path) && !path.includes('.dist-info/')) : [];
  return [...stray, ...unknown.filter((path) => (SCAFFOLD.test(path) || scripts.includes(path)) && isEdited(path))];
}

const CHOOSING = /^(?:addopts|norecursedirs|python_(?:files|classes|functions)|commands)$/;
/** Options that only change what pytest prints, or make it stricter. */
const HARMLESS_OPTION = /^(?:-[qv]+|-r\w+|--(?:strict|tb=|color=|durations=|cov(?!-fail)|verbose|showlocals).*)$/;

function selectionOf(settings: readonly [string, string][]): Selection {
  const words = (text: string): string[] => text.split(/\s+/).filter((word) => word && !HARMLESS_OPTION.test(word));
  const paths = settings.flatMap(([key, text]) => (key === 'testpaths' ? words(text) : []));
  const choosing = settings.filter(([key]) => CHOOSING.test(key));
  const fixed = choosing.flatMap(([key, text]) => words(text).map((word) => `${key} ${word}`));
  return { fixed, listed: paths.length > 0 ? paths : undefined };
}

function selectionInIni(text: string): Selection {
  const found = text.replaceAll('\r', '').matchAll(/^\[(?:(?:tool:)?pytest|testenv[^\]]*)\].*\n((?:(?!\[).*\n?)*)/gm);
  const sections = Array.from(found, ([, body]) => body).join('\n');
  const settings = sections.replace(/^\s*[#;].*/gm, '').matchAll(/^(\w+)\s*[=:](.*(?:\n+[ \t].*)*)/gm);
  return selectionOf([...settings].map(([, key = '', value = '']) => [key, value]));
}

function selectionInToml(text: string): Selection {
  const toml = tomlIn(text);
  const pytest = valueAt(toml, 'tool', 'pytest') ?? toml.pytest;
  const settings = [...entriesIn(pytest), ...entriesIn(valueAt(pytest, 'ini_options'))];
  return selectionOf(settings.map(([key, value]) => [key, textsIn(value).join(' ')]));
}

/** The hooks that can drop a test or change its outcome, with their bodies. */
const HOOKS =
  /^(?:collect_ignore\w*|def pytest_(?:collect\w*|ignore_collect|pycollect_\w+|runtest\w*|pyfunc_call|sessionfinish|cmdline_main))\b.*(?:\n+[ \t)\]].*)*|^.*\b(?:pytest\.(?:skip|exit|xfail)|os\._exit|sys\.exit|collect_ignore\w*\.\w+)\(.*/gm;

const MODULE = String.raw`(?:python[\d.]* (?:-\w+ )*-m )?`;

/** A test's id, or a module's name. */
const PICKS_BY_NAME = /\.py::|(?:unittest(?: -\S+)* (?!discover)[\w.]+| test(?: -\S+)* \w+\.[\w.]+)(?<!\.py)(?: |$)/;

export const python: Toolchain = {
  language: 'Python',
  source: /\.py$/,
  manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|(?:pytest|tox)\.ini|Pipfile|requirements\.txt|manage\.py)$/,
  caches: () => [homeFolder('.cache/pip', 'PIP_CACHE_DIR'), homeFolder('.cache/uv', 'UV_CACHE_DIR')],
  logins: () => [homeFolder('.pypirc')],
  tooling: /^(?:conftest|noxfile)\.py$/,
  lockfiles: MANAGERS.map(({ lockfile }) => lockfile),
  includes(outer, inner) {
    const members = textsIn(valueAt(outer.toml('pyproject.toml'), 'tool', 'uv', 'workspace', 'members'));
    return inScope(members, outer.wayTo(inner)) || !inner.has('pyproject.toml', 'setup.py', 'manage.py');
  },
  commands(folder) {
    const manager = MANAGERS.find(({ lockfile }) => folder.has(lockfile));
    const hasPlainName = manager || venvIn(folder.path) || findPrograms('python', '.').length > 0;
    const test = testCommand(folder, hasPlainName ? 'python' : 'python3');
    if (!manager) return { test };
    // uv installs groups by itself, but not an extra that has the test runner.
    const extras = entriesIn(valueAt(folder.toml('pyproject.toml'), 'project', 'optional-dependencies'));
    const [extra] = extras.find(([, needs]) => textsIn(needs).some((need) => /^pytest\b/.test(need))) ?? [];
    const option = manager.name === 'uv' && extra && /^[\w-]+$/.test(extra) ? ` --extra ${extra}` : '';
    return { test: test && `${manager.name} run ${test}`, install: manager.install + option };
  },

  checks: {
    test: new RegExp(
      `^(?:${MODULE}(?:coverage run (?:\\S+ )*?-m )?(?:pytest|unittest)|tox .*-e ?py[\\d.]*|(?:python[\\d.]* manage\\.py|django-admin) test)(?: |$)`,
    ),
    types: new RegExp(`^${MODULE}(?:mypy|pyright|basedpyright|ty check)(?: |$)`),
    lint: new RegExp(`^${MODULE}(?:ruff check|flake8|pylint|(?:ruff format|black|isort) .*--check(?:-only)?)(?: |$)`),
  },
  installsTools: /\bpip3? install\b/,
  checkOutput:
    /^(?:(?:.*?\/)??(?:__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis)|htmlcov)(?=\/)|^(?:.*\/)?\.coverage$/,
  // A marker or a name picks a few tests, most often those that need more than the others.
  fromCi: (command) => (/pytest.* (?:-[km] (?!["']?not )|--co\b|--collect-only)/.test(command) ? undefined : command),
  testsAll: (commands) => commands.some((words) => !PICKS_BY_NAME.test(words.join(' '))),
  task: /^tox .*-e ?([\w-]+)$/,
  programOf: (command) => /^python[\d.]* (?:-\w+ )*-m (?!unittest)(\w+)/.exec(command)?.[1],
  programFolders: VENVS.map((name) => `${name}/${BIN}`),

  isPureInstall(command, folder) {
    if (/^(?:python[\d.]* -m venv|uv venv|virtualenv|(?:\.|source) \S+\/activate)(?: |$)/.test(command)) return true;
    if (/^(?:uv sync|poetry (?:install|sync)|pdm (?:install|sync)|pipenv (?:install|sync))(?: |$)/.test(command))
      return !command.includes('--no-editable') && installsAsLink(folder);
    const [, words] = /^(?:\S*python[\d.]* -m |uv |\S+\/)?pip3? install (.*)/.exec(command) ?? [];
    return words !== undefined && installsNoCode(words.split(' '), folder);
  },
  installInputs:
    /(?:^|\/)(?:(?:[\w.-]*(?:requirements|constraints)[\w.-]*|requirements\/[^/]+)\.(?:txt|in)|\.python-version|uv\.toml)$/,
  generated: /^\.(?:pytest|mypy|ruff)_cache\/(?:[^/]+\/|README\.md$|missing_stubs$)/,
  dependencies: {
    folders: ['.venv', 'site-packages', '__pycache__', '.tox'],
    receipt: /\.dist-info(?:\/|$)/,
    caches: /__pycache__/,
    unaccounted: notInstalled,
  },
  // Written at install time from Git's tags.
  localFiles: /(?:^|\/)_version\.py$/,

  tests: {
    start: /^[ \t]*(?:async )?def (test\w*)|^class (Test\w*)|^class (\w+)\(.*TestCase\)/gm,
    skip: /\b(?:mark\.(?:skip|skipif|xfail)|pytest\.(?:skip|xfail|importorskip)|skipTest|SkipTest|expectedFailure|__test__\s*=\s*False)\b|@(?:unittest\.)?skip\w*/g,
    scaffolding: /__init__\.py$/,
    focus: /^(?:os\._exit|sys\.exit|pytest\.exit)\(0?\)/gm,
    comments: /^[ \t]*#.*$|(?:"""[\s\S]*?"""|'''[\s\S]*?''')/gm,
  },
  settings: [
    { path: /(?:^|\/)(?:\.?pytest\.ini|tox\.ini|setup\.cfg)$/, read: selectionInIni },
    { path: /(?:^|\/)(?:pyproject|\.?pytest)\.toml$/, read: selectionInToml },
    { path: /(?:^|\/)conftest\.py$/, read: (text) => ({ fixed: matchesOf(HOOKS, text.replaceAll('\r', '')) }) },
  ],

  testVariables: ['DJANGO_SETTINGS_MODULE'],
  searchPaths: ['PYTHONPATH', 'MYPYPATH'],
  leak(site) {
    const { VIRTUAL_ENV: venv } = { ...process.env, ...venvVariables(site, process.env) };
    const [command] = ISOLATED.exec(site.shell) ?? [];
    const source = command && venv && localSourcesOf(venv).find(site.isForeign);
    if (!source) return undefined;
    return {
      cause: `"${command}" would import what ${venv} has installed from ${source}, which is another checkout.`,
      fix: 'Take that option out of the check, or have setup in SPEC.md give each checkout a .venv of its own.',
    };
  },
  isolate(site, variables) {
    if (!site.isClean) dropBytecode(site.folder);
    return {
      ...venvVariables(site, variables),
      PYTHONPATH: [importGuard(site), variables.PYTHONPATH].filter(Boolean).join(delimiter),
      // A shared folder for bytecode would outlive the checkout.
      PYTHONPYCACHEPREFIX: undefined,
    };
  },
};
