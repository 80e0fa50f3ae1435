import { join, posix } from 'node:path';
import { namesIn, statOf } from '../../platform/disk/disk.js';
import type { Folder } from '../folder.js';
import { asWhole, HASH_COMMENTS, matchesOf, type PathChange, type Selection, type Toolchain } from '../toolchain.js';

/** It is made anew when a run of CTest begins. */
const LOG = 'Testing/Temporary/LastTest.log';
const CMAKES_OWN = /^(?:CMakeFiles|Testing|_deps|CMakeCache\.txt|Makefile|\.ninja_\w+|.*\.(?:cmake|ninja))$/;

/** What was written in a build since CTest last began there. Nothing where the file system does not record births. */
function writtenByTests({ path }: Folder): string[] {
  const began = statOf(join(path, LOG))?.birthtimeMs;
  if (!began) return [];
  const under = (dir: string): string[] =>
    namesIn(join(path, dir)).flatMap((name) => {
      const stats = CMAKES_OWN.test(name) ? undefined : statOf(join(path, dir, name));
      if (!stats) return [];
      if (stats.isDirectory()) return stats.birthtimeMs >= began ? dir + name : under(`${dir}${name}/`);
      return stats.ctimeMs >= began ? dir + name : [];
    });
  return under('');
}

const SOURCE = /\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx)$/;
const BUILD_FILE = /(?:^|\/)(?:CMakeLists\.txt|CMake\w*Presets\.json)$|\.cmake(?:\.in)?$/;
/** What a build may run to write code, under names that can change. */
const GENERATOR = /\.(?:py|sh|pl|rb|awk|proto)$/;
const DECLARES_TESTS = /\b(?:enable_testing\s*\(|include\s*\(\s*CTest\b)/i;
/** Options that switch something off, or whose targets need more than the compiler. */
const UNWANTED =
  /(?:^|_)(?:DISABLE|NO|SKIP|WITHOUT)_|SANIT|[AMT]SAN|COVER|VALGRIND|DOC|FUZZ|BENCH|TIDY|WERROR|CUDA|INTEGRATION|PERF/i;

/** The project's own options that switch its tests on, and those that CI sets in plain words. */
function optionsFor(lists: string, ci: readonly string[]): string[] {
  const declared = [...lists.matchAll(/\boption\s*\(\s*(\w+)((?:"[^"]*"|[^")])*)\)/gi)];
  const project = /\bproject\s*\(\s*(\w+)/i.exec(lists)?.[1] ?? '';
  const lead = `(?:^|_)(?:BUILD|ENABLE|WITH)_(?:${project}_)?(?:UNIT_?)?|^[A-Z0-9]+_`;
  const ofAllTests = new RegExp(`(?:${lead})TEST(?:S|ING)?$`, 'i');
  const forTests = declared.flatMap(([, name = '', rest = '']) =>
    ofAllTests.test(name) && !/\bON\s*$/i.test(rest) ? name : [],
  );
  // They may stand in variables above the first command that configures. One that is also switched off is a matrix's.
  const script = ci.slice(0, ci.findIndex((command) => /^cmake (?!--build|-E)/.test(command)) + 1).join(' ');
  const setTo = (values: string): string[] =>
    [...script.matchAll(new RegExp(`-D ?(\\w+)(?::BOOL)?=(?:${values})\\b`, 'gi'))].map(([, name = '']) => name);
  const ofCi = setTo('ON|TRUE|1').filter((name) => !setTo('OFF|FALSE|0').includes(name));
  const names = [...forTests, ...ofCi.filter((name) => declared.some(([, known]) => known === name))];
  return [...new Set(names)].filter((name) => !UNWANTED.test(name)).map((name) => ` -D${name}=ON`);
}

/** An agent runs the checks too, and what it builds must not count as its work. */
function buildFolder(folder: Folder): string {
  const around = folder.withParents;
  const ignoresBuild = (each: Folder) =>
    /^(?:\/|\*\*\/|\*)?(?:b|\[Bb\])uild\*?\/?\*?\r?$/m.test(each.text('.gitignore'));
  if (around.some(ignoresBuild) && folder.at('build').files.length === 0) return 'build';
  const way = folder.wayTo(around.find((each) => each.has('PLAN.md')) ?? folder.topLevel);
  return way === '.' ? '.phaseline/build' : `${way}/.phaseline/build-${folder.dir.replace(/\W+/g, '-')}`;
}

function selectionInLists(text: string): Selection {
  const code = text.replace(/#\[=*\[[\s\S]*?\]=*\]/g, '').replace(HASH_COMMENTS, '');
  const calls = (names: string): string[] => matchesOf(new RegExp(`\\b(?:${names})\\s*\\([^)]*\\)`, 'gi'), code);
  const inTestLists = calls('set|list|foreach').flatMap((call) => {
    const [name = '', ...items] = call.replace(/^\w+\s*\(\s*(?:APPEND )?|\s*\)$/g, '').split(' ');
    return /test/i.test(name) ? items.map((item) => `${name} ${item}`) : [];
  });
  const switches =
    /\b(?:D?NDEBUG|CMAKE_BUILD_TYPE "?(?:Rel|Min)\w+)\b|\bCTEST_CUSTOM_TESTS_IGNORE\b|\bCMAKE_CROSSCOMPILING_EMULATOR\b/g;
  const fixed = [
    ...calls('set_tests_properties|set_property').filter((call) => /DISABLED|WILL_FAIL|SKIP_|PASS_REG/.test(call)),
    ...calls('if|elseif').filter((call) => /\(\s*(?:FALSE|OFF|0)\s*\)/i.test(call)),
    ...matchesOf(switches, code),
  ];
  const declared = calls('\\w*add_?\\w*tests?|\\w+_discover_tests|enable_testing');
  const reached = calls('add_subdirectory|include|option|if').filter((call) => /test/i.test(call));
  return { fixed, listed: [...declared, ...reached, ...inTestLists] };
}

/** Whether a command that writes a file uses what has changed, and its DEPENDS does not say so. */
function feedUnwatchedCommand(changes: readonly PathChange[], top: Folder): boolean {
  const lists = top.text(...top.files.filter((path) => BUILD_FILE.test(path))).replace(HASH_COMMENTS, '');
  const programs = [...lists.matchAll(/\badd_executable\s*\(\s*([\w.+-]+)/gi)].map(([, name = '']) => name);
  const changed = new Set([
    ...changes.map(({ path }) => posix.basename(path)),
    ...(changes.some(({ path }) => SOURCE.test(path)) ? programs : []),
  ]);
  const values = [...lists.matchAll(/\b(?:set\s*\(|list\s*\(\s*APPEND\b)\s*(\w+)([^)]*)/gi)];
  const wordsIn = (text: string): string[] => {
    const names = new Set(text.match(/[\w.+-]+/g));
    for (const name of names)
      for (const [, variable, value = ''] of values)
        if (variable === name) for (const word of value.match(/[\w.+-]+/g) ?? []) names.add(word);
    return [...names];
  };
  const calls = matchesOf(/(?<=\badd_custom_command\s*\()(?:"[^"]*"|[^")])*/gi, lists);
  return calls.some((call) => {
    if (!/\bOUTPUT\b/.test(call)) return false;
    const parts = call.split(/ (?=(?:COMMAND|COMMENT|DEPENDS|MAIN_DEPENDENCY|OUTPUT|WORKING_DIRECTORY) )/);
    const under = (keyword: RegExp): string[] => parts.filter((part) => keyword.test(part)).flatMap(wordsIn);
    const watched = under(/^(?:DEPENDS|MAIN_DEPENDENCY)/);
    return under(/^COMMAND/).some((name) => changed.has(name) && !watched.includes(name));
  });
}

/** C and C++, with CMake. A plain Makefile may lack the dependencies on headers, so only CMake's builds are kept. */
export const c: Toolchain = {
  language: 'C and C++',
  source: SOURCE,
  manifest: /^CMakeLists\.txt$/,
  includes: () => true,
  commands(folder, ci) {
    const lists = folder.text(...folder.files.filter((path) => BUILD_FILE.test(path) && path.split('/').length <= 2));
    const build = buildFolder(folder);
    const compile = `cmake -S . -B ${build}${optionsFor(lists, ci).join('')} && cmake --build ${build} --parallel 4`;
    const ctest = `ctest --test-dir ${build} --output-on-failure --no-tests=error`;
    return { test: DECLARES_TESTS.test(lists) ? `${compile} && ${ctest}` : compile };
  },

  checks: { test: /^(?:ctest|cmake --build .*(?:--target|-t) test)(?: |$)/ },
  // CI spreads this over steps, presets and variables.
  fromCi: () => undefined,

  tests: {
    start:
      /^[ \t]*(?:(?:TYPED_)?TEST(?:_[FP]|_CASE\w*)?|SCENARIO|START_TEST|BOOST_AUTO_TEST_CASE|Test|RUN_TEST|cmocka_unit_test\w*)\s*\(([^)]*)\)|^[ \t]*(?:static )?(?:void|int) (test\w*\()|^[ \t]*(test\w*\(\));|^[ \t]*\w+\(&?(test\w*),/gm,
    skip: /\b(?:GTEST_SKIP|TEST_IGNORE\w*|SKIP|doctest::skip)\s*\(|"\[[.!]|^[ \t]*#\s*(?:if 0|define NDEBUG)\b/gm,
  },
  settings: [
    { path: /(?:^|\/)CMakeLists\.txt$|\.cmake$/, read: selectionInLists },
    { path: /(?:^|\/)CTestCustom\.\w+/, read: asWhole },
    { path: /(?:^|\/)CMakePresets\.json$/, read: (text) => ({ fixed: matchesOf(/"filter"[^}]*\}/g, text) }) },
  ],

  generated:
    /\/(?:CMakeFiles|Testing|_deps|\.cmake|[^/]+(?:_autogen|\.dir))\/|\/(?:Makefile|CMakeCache\.txt|compile_commands\.json|install_manifest\.txt|DartConfiguration\.tcl|\.ninja_\w+)$|\.(?:cmake|ninja|pc|sln|vcxproj[\w.]*)$/,
  build: {
    isFolder: (folder) => folder.has('CMakeCache.txt') && !folder.has('CMakeLists.txt'),
    fetched: '_deps',
    // CMake keeps old options and the programs of removed targets, and does not see a new header hide another.
    isOutdatedBy: (changes, top) =>
      changes.some(({ path, kind }) => BUILD_FILE.test(path) || (kind === 'M' ? GENERATOR : SOURCE).test(path)) ||
      feedUnwatchedCommand(changes, top),
    leftovers: writtenByTests,
  },

  searchPaths: [
    'CPATH',
    'C_INCLUDE_PATH',
    'CPLUS_INCLUDE_PATH',
    'LIBRARY_PATH',
    'LD_LIBRARY_PATH',
    'DYLD_LIBRARY_PATH',
  ],
};
