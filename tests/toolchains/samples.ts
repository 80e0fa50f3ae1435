// Small projects, one of each kind. `good` adds a function with its test. Each of `breaks` is a change that only one
// check can see, with what that check then prints. `languages` is what `doctor --checks` must find.
import { fileURLToPath } from 'node:url';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

const workflow = (...commands) => `on: push
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
${commands.map((command) => `      - run: ${command}\n`).join('')}`;

const nodeTest = (name, from, claim) => `import assert from 'node:assert';
import { test } from 'node:test';
import { ${name} } from '${from}';

test('${name}', () => assert.ok(${claim}));
`;

const manifest = (name, rest) =>
  json({ name, version: '1.0.0', type: 'module', scripts: { test: 'node --test' }, ...rest });

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));

const JS = 'JavaScript and TypeScript';

const npm = {
  files: {
    'package.json': manifest('web'),
    'web/free.js': 'export const isFree = (total) => total >= 50;\n',
    'web/free.test.js': nodeTest('isFree', './free.js', 'isFree(50)'),
  },
  good: {
    'web/half.js': 'export const half = (n) => n / 2;\n',
    'web/half.test.js': nodeTest('half', './half.js', 'half(4) === 2'),
  },
  breaks: [[{ 'web/free.js': ['>= 50', '> 50'] }, /fail 1/]],
};

/** Only the importing package has a test of the rule, so it must get the candidate's copy of the other. */
export const pnpm = {
  files: {
    '.gitignore': 'node_modules\n',
    'package.json': json({ name: 'shop', private: true }),
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    'packages/rules/package.json': manifest('@shop/rules', { exports: './index.js' }),
    'packages/rules/index.js': 'export const isFree = (total) => total >= 50;\n',
    'packages/cart/package.json': manifest('@shop/cart', { dependencies: { '@shop/rules': 'workspace:*' } }),
    'packages/cart/index.js':
      "import { isFree } from '@shop/rules';\n\nexport const postage = (total) => (isFree(total) ? 0 : 5);\n",
    'packages/cart/index.test.js': nodeTest('postage', './index.js', 'postage(50) === 0'),
  },
  install: 'pnpm install',
  good: {
    'packages/rules/index.js': ['export', 'export const half = (n) => n / 2;\nexport'],
    'packages/cart/half.test.js': nodeTest('half', '@shop/rules', 'half(4) === 2'),
  },
  breaks: [[{ 'packages/rules/index.js': ['>= 50', '> 50'] }, /fail 1/]],
  languages: [JS],
};

const ourTypescript = fileURLToPath(new URL('../../node_modules/typescript', import.meta.url));

/** Its tests run on code that is compiled without a look at the types. */
export const typescript = {
  files: {
    '.gitignore': 'node_modules\ndist\n',
    '.github/workflows/ci.yml': workflow('npm ci', 'npm run typecheck', 'npm test'),
    'package.json': manifest('shop', {
      scripts: { typecheck: 'tsc --noEmit', test: 'tsc --noCheck && node --test' },
      devDependencies: { typescript: 'file:vendor/typescript' },
    }),
    // A package of the project's own that hands over to ours, since a link to that would differ in each checkout.
    'vendor/typescript/package.json': json({ name: 'typescript', version: '7.0.0', bin: { tsc: 'tsc' } }),
    'vendor/typescript/tsc': `#!/bin/sh\nexec node '${ourTypescript}/bin/tsc' "$@"\n`,
    'tsconfig.json': json({
      compilerOptions: { strict: true, module: 'nodenext', rootDir: 'src', outDir: 'dist', types: [], lib: ['es5'] },
      include: ['src'],
    }),
    'src/free.ts': 'export const isFree = (total: number): boolean => total >= 50;\n',
    'test/free.test.js': nodeTest('isFree', '../dist/free.js', 'isFree(50)'),
  },
  install: 'npm install',
  good: {
    'src/half.ts': 'export const half = (n: number): number => n / 2;\n',
    'test/half.test.js': nodeTest('half', '../dist/half.js', 'half(4) === 2'),
  },
  breaks: [
    [{ 'src/free.ts': ['): boolean', '): string'] }, /TS2322/],
    [{ 'src/free.ts': ['>= 50', '> 50'] }, /fail 1/],
  ],
  languages: [JS],
};

/** `home` is the folder that holds the package. */
export function pythonIn(home, settings = '') {
  return {
    files: {
      '.gitignore': '__pycache__/\n*.egg-info/\n.venv/\nbuild/\n',
      'pyproject.toml': `[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "shop"
version = "1.0"

[tool.pytest.ini_options]
testpaths = ["tests"]
${settings}`,
      [`${home}shop/__init__.py`]: '',
      [`${home}shop/rules.py`]: 'def is_free(total):\n    return total >= 50\n',
      'tests/test_rules.py': 'from shop.rules import is_free\n\n\ndef test_is_free():\n    assert is_free(50)\n',
    },
    good: {
      [`${home}shop/half.py`]: 'def half(n):\n    return n / 2\n',
      'tests/test_half.py': 'from shop.half import half\n\n\ndef test_half():\n    assert half(4) == 2\n',
    },
    // Of the same size, which is what Python's compiled files go by.
    breaks: [[{ [`${home}shop/rules.py`]: ['>= 50', '>= 51'] }, /FAILED tests\/test_rules.py::test_is_free/]],
    languages: ['Python'],
  };
}

export const rust = {
  files: {
    '.gitignore': '/target\n',
    'Cargo.toml': '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n',
    'src/lib.rs': 'pub fn is_free(total: u32) -> bool {\n    total >= 50\n}\n',
    'tests/free.rs': '#[test]\nfn is_free() {\n    assert!(shop::is_free(50));\n}\n',
  },
  install: 'cargo generate-lockfile',
  good: {
    'src/lib.rs': ['pub fn', 'pub fn half(n: u32) -> u32 {\n    n / 2\n}\n\npub fn'],
    'tests/half.rs': '#[test]\nfn half() {\n    assert_eq!(shop::half(4), 2);\n}\n',
  },
  breaks: [[{ 'src/lib.rs': ['>= 50', '>= 51'] }, /is_free \.\.\. FAILED/]],
  languages: ['Rust'],
};

const goTest = (name, claim) =>
  `package shop\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif !(${claim}) {\n\t\tt.Fail()\n\t}\n}\n`;

export const go = {
  files: {
    'go.mod': 'module example.com/shop\n\ngo 1.22\n',
    'free.go': 'package shop\n\nfunc IsFree(total int) bool { return total >= 50 }\n',
    'free_test.go': goTest('IsFree', 'IsFree(50)'),
  },
  good: {
    'half.go': 'package shop\n\nfunc Half(n int) int { return n / 2 }\n',
    'half_test.go': goTest('Half', 'Half(4) == 2'),
  },
  breaks: [[{ 'free.go': ['>= 50', '> 50'] }, /FAIL: TestIsFree/]],
  languages: ['Go'],
};

const cTest = (claim) => `#include "shop.h"\n\nint main(void) { return !(${claim}); }\n`;

/** Its Makefile's `test` is a demo that cannot fail. */
export const cmake = {
  files: {
    '.gitignore': 'build/\ndemo\n',
    '.github/workflows/ci.yml': workflow('cmake -B build', 'cmake --build build', 'ctest --test-dir build'),
    Makefile: 'test:\n\t$(CC) -Iinclude -o demo demo.c src/*.c\n\t./demo\n',
    'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(shop C)
enable_testing()
add_library(shop src/free.c src/tax.c)
target_include_directories(shop PUBLIC include)
add_executable(test_free tests/test_free.c)
target_link_libraries(test_free shop)
add_test(NAME free COMMAND test_free)
`,
    'include/shop.h': '#define FREE_FROM 50\nint is_free(int total);\nint half(int n);\n',
    'src/free.c': '#include "shop.h"\n\nint is_free(int total) { return total >= FREE_FROM; }\n',
    'src/tax.c': 'int tax(int total) { return total / 5; }\n',
    'demo.c': '#include <stdio.h>\n#include "shop.h"\n\nint main(void) { printf("%d\\n", is_free(50)); }\n',
    'tests/test_free.c': cTest('is_free(50)'),
  },
  good: {
    'src/tax.c': ['int tax', 'int half(int n) { return n / 2; }\nint tax'],
    'tests/test_half.c': cTest('half(4) == 2'),
    'CMakeLists.txt': [
      /$/,
      'add_executable(test_half tests/test_half.c)\ntarget_link_libraries(test_half shop)\nadd_test(NAME half COMMAND test_half)\n',
    ],
  },
  breaks: [[{ 'src/free.c': ['>= FREE', '> FREE'] }, /free \(Failed\)/]],
  languages: ['C and C++'],
};

export const goBesideNode = {
  files: { ...go.files, ...npm.files },
  good: { ...go.good, ...npm.good },
  breaks: [...go.breaks, ...npm.breaks],
  languages: ['Go', JS],
};

export const backendAndFrontend = {
  files: { ...under('backend', go.files), ...under('frontend', npm.files) },
  good: { ...under('backend', go.good), ...under('frontend', npm.good) },
  breaks: [
    ...go.breaks.map(([change, output]) => [under('backend', change), output]),
    ...npm.breaks.map(([change, output]) => [under('frontend', change), output]),
  ],
  languages: ['Go', JS],
};

export const csproj = (items = '') => `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net10.0</TargetFramework>
    <EnableNETAnalyzers>false</EnableNETAnalyzers>
  </PropertyGroup>
${items}</Project>
`;

/** Test frameworks come from NuGet, so its check is its build. */
export const dotnet = {
  files: {
    '.gitignore': 'bin/\nobj/\n',
    'nuget.config': '<configuration><packageSources><clear /></packageSources></configuration>\n',
    'Shop.csproj': csproj(),
    'Rules.cs': 'public static class Rules { public static bool IsFree(int total) => total >= 50; }\n',
    'Cart.cs': 'public static class Cart { public static int Postage(int total) => Rules.IsFree(total) ? 0 : 5; }\n',
  },
  good: {
    'CartTests.cs': 'public static class CartTests { public static bool Postage() => Cart.Postage(50) == 0; }\n',
  },
  breaks: [[{ 'Rules.cs': ['int total', 'uint total'] }, /CS1503/]],
  languages: ['.NET'],
};
