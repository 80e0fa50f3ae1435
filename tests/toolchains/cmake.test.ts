import { describe, expect, test } from 'vitest';
import { worksAfterInit } from './after-init.js';
import { afterFirstBuild, breakMendAndBreak, rebuiltBy } from './project.js';
import { cmake } from './samples.js';

const [[, output]] = cmake.breaks;
const lists = cmake.files['CMakeLists.txt'];

describe('C whose CI runs CTest, and whose Makefile a demo', () => worksAfterInit(cmake));

describe("CMake's kept build", () => {
  const built = (files) => afterFirstBuild(cmake, files);

  test('compiles only the file that changed', async () => {
    const phase = (await built()).change({ 'src/tax.c': ['/ 5', '/ 4'], 'notes.txt': 'Not built.\n' });
    expect(await rebuiltBy(phase, /\.dir\/.*\/(\w+)\.c\.o$/)).toEqual({ tax: true, free: false, test_free: false });
  });

  test('is not dropped for a README of which a fetched project has its own', async () => {
    const phase = await built({
      'CMakeLists.txt': `${lists}file(WRITE \${CMAKE_BINARY_DIR}/_deps/x-src/README.md "")\n`,
    });
    const rebuilt = await rebuiltBy(phase.change({ 'README.md': 'New.\n' }), /\.dir\/.*\/(tax)\.c\.o$/);
    expect(rebuilt).toEqual({ tax: false });
  });

  test('follows a change and its undoing, back to back', () => breakMendAndBreak(cmake));

  test('sees a changed header', async () => {
    await (await built()).change({ 'include/shop.h': ['50', '51'] }).isRefused(output);
  });

  test('sees a new header that hides another', async () => {
    await (await built()).change({ 'src/shop.h': '#define FREE_FROM 51\n' }).isRefused(output);
  });

  test('has nothing that an earlier run of the tests wrote', async () => {
    const phase = await built({
      'CMakeLists.txt': `${lists}add_executable(tool tool.c)\nadd_test(NAME exports COMMAND sh -c "./tool && grep 5 out/*")\n`,
      'tool.c': '#include <stdlib.h>\nint main(void) { return system("mkdir -p out && echo 5 > out/rates"); }\n',
    });
    await phase.change({ 'tool.c': ['echo 5 > out/rates', 'true'] }).isRefused(/exports \(Failed\)/);
  });

  test('has no program of a target that is gone', async () => {
    const target = 'add_executable(tool tool.c)\n';
    const phase = await built({
      'CMakeLists.txt': `${lists}${target}add_test(NAME runs COMMAND sh -c ./tool)\n`,
      'tool.c': 'int main(void) { return 0; }\n',
    });
    await phase.change({ 'CMakeLists.txt': [target, ''] }).isRefused(/runs \(Failed\)/);
  });

  test("follows a change of an option's default", async () => {
    const option = `option(STINGY "" OFF)\ntarget_compile_definitions(shop PRIVATE STINGY=$<BOOL:\${STINGY}>)\n`;
    const phase = await built({
      'CMakeLists.txt': lists + option,
      'src/free.c': cmake.files['src/free.c'].replace('FREE_FROM', 'FREE_FROM + STINGY'),
    });
    await phase.change({ 'CMakeLists.txt': ['"" OFF', '"" ON'] }).isRefused(output);
  });

  test('has no old copy of a data file that is copied after linking', async () => {
    const copy = 'add_custom_command(TARGET test_free POST_BUILD COMMAND cp ../rates.txt .)\n';
    const phase = await built({
      'CMakeLists.txt': `${lists}${copy}add_test(NAME reads COMMAND grep 5 rates.txt)\n`,
      'rates.txt': '5\n',
    });
    await phase.change({ 'rates.txt': '6\n' }).isRefused(/reads \(Failed\)/);
  });

  test.each([
    ['program', { 'gen.c': ['cat', 'true'] }],
    ['input', { 'rate.txt': '13\n' }],
  ])('has nothing that was generated with an old %s which DEPENDS leaves out', async (_, change) => {
    const generate = [
      'add_executable(gen gen.c)',
      'set(INPUT ../rate.txt)',
      `add_custom_command(COMMAND gen < \${INPUT} > made OUTPUT made)`,
      'add_custom_target(making ALL DEPENDS made)',
      'add_test(NAME reads COMMAND grep 12 made)',
    ];
    const phase = await built({
      'CMakeLists.txt': `${lists}${generate.join('\n')}\n`,
      'gen.c': '#include <stdlib.h>\nint main(void) { return system("cat"); }\n',
      'rate.txt': '12\n',
    });
    await phase.change(change).isRefused(/reads \(Failed\)/);
  });

  test.each(['rates.txt', 'rates.md'])('has no copy of a data file that is gone: %s', async (name) => {
    const phase = await built({
      'CMakeLists.txt': `${lists}file(COPY data DESTINATION .)\nadd_test(NAME reads COMMAND cat data/${name})\n`,
      [`data/${name}`]: '5\n',
      'data/zones.txt': 'north\n',
    });
    await phase.change({ [`data/${name}`]: null }).isRefused(/reads \(Failed\)/);
  });
});
