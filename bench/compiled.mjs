import { execSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { connect, race, timed, times } from './measure.mjs';
import { copyOf, env, phaselineIn, planText, repository, write } from './projects.mjs';

const ROUNDS = 7;

const each = (count, make) => Array.from({ length: count }, (_, n) => make(n)).join('');
const seconds = (value) => `${(value / 1000).toFixed(1)} s`;
const outputOf = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout?.trim() ?? '';

/** One library of 500 files with 40 functions each, and 30 test programs that link all of it. */
function generateC(root) {
  const [files, functions, tests] = [500, 40, 30];
  const step = (file, n) => `
unsigned step${file}_${n}(const char *text, unsigned seed) {
  char buffer[64];
  int length = snprintf(buffer, sizeof buffer, "%s:%u", text, seed);
  for (int at = 0; at < length; at++) seed = isdigit(buffer[at]) ? seed * ${2 * n + 31} + buffer[at] : seed ^ (seed >> ${(n % 7) + 1});
  return seed + strlen(text);
}
`;
  write(root, '.gitignore', 'build/\n');
  write(
    root,
    'include/parts.h',
    each(files, (file) => `unsigned part${file}(unsigned seed);\n`),
  );
  const headers = each(4, (n) => `#include <${['ctype', 'stdio', 'stdlib', 'string'][n]}.h>\n`);
  for (let file = 0; file < files; file++) {
    const calls = each(functions, (n) => `  seed = step${file}_${n}("part", seed);\n`);
    const part = `unsigned part${file}(unsigned seed) {\n${calls}  return seed + 0 /* edited */;\n}\n`;
    write(root, `src/part${file}.c`, `${headers}#include "parts.h"\n${each(functions, (n) => step(file, n))}\n${part}`);
  }
  for (let test = 0; test < tests; test++) {
    const claims = each(files, (file) => `  if (part${file}(${test}) != part${file}(${test})) return 1;\n`);
    write(root, `tests/test${test}.c`, `#include "parts.h"\n\nint main(void) {\n${claims}  return 0;\n}\n`);
  }
  const program = (n) =>
    `add_executable(test${n} tests/test${n}.c)\ntarget_link_libraries(test${n} parts)\nadd_test(NAME test${n} COMMAND test${n})\n`;
  write(
    root,
    'CMakeLists.txt',
    `cmake_minimum_required(VERSION 3.20)
project(parts C)
enable_testing()
add_library(parts${each(files, (file) => ` src/part${file}.c`)})
target_include_directories(parts PUBLIC include)
${each(tests, program)}`,
  );
}

/** A workspace of 12 crates in a chain, each of 12 modules with 10 types and their tests. */
function generateRust(root) {
  const [crates, modules, types] = [12, 12, 10];
  const type = (n) => `
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item${n} { name: String, sizes: Vec<u64> }

pub fn step${n}(seed: u64) -> u64 {
    let items: Vec<_> = (0..seed % 9).map(|n| Item${n} { name: format!("item {n}"), sizes: vec![n, seed] }).collect();
    items.iter().filter(|item| **item != Item${n}::default()).map(|item| format!("{item:?}").len() as u64).sum()
}

#[test]
fn step${n}_repeats() { assert_eq!(step${n}(${n}), step${n}(${n})); }
`;
  write(root, '.gitignore', '/target\n');
  write(root, 'Cargo.toml', '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n');
  for (let crate = 0; crate < crates; crate++) {
    const [home, before] = [`crates/part${crate}`, `part${crate - 1}`];
    const needs = crate > 0 ? `\n[dependencies]\n${before} = { path = "../${before}" }\n` : '';
    write(
      root,
      `${home}/Cargo.toml`,
      `[package]\nname = "part${crate}"\nversion = "1.0.0"\nedition = "2021"\n${needs}`,
    );
    const total = `pub fn total(seed: u64) -> u64 {\n    m0::step0(${crate > 0 ? `${before}::total(seed)` : 'seed'}) + 0 /* edited */\n}\n`;
    write(root, `${home}/src/lib.rs`, `${each(modules, (n) => `pub mod m${n};\n`)}\n${total}`);
    for (let n = 0; n < modules; n++) write(root, `${home}/src/m${n}.rs`, each(types, type));
  }
  execSync('cargo generate-lockfile --offline', { cwd: root, stdio: 'pipe' });
}

/** The commands are those that `init` proposes. */
const PROJECTS = [
  {
    name: 'C with CMake',
    needs: ['cmake', 'make', 'cc'],
    generate: generateC,
    edited: 'src/part150.c',
    command:
      'cmake -S . -B build && cmake --build build --parallel 4 && ctest --test-dir build --output-on-failure --no-tests=error',
  },
  {
    name: 'Rust',
    needs: ['cargo', 'cc'],
    generate: generateRust,
    edited: 'crates/part9/src/lib.rs',
    command: 'cargo test --workspace',
  },
];

/** The benchmark has a home of its own, where rustup's stand-ins would find no toolchain. */
function withToolchains() {
  const sysroot = outputOf('rustc', '--print', 'sysroot');
  return { ...env, PATH: sysroot ? [join(sysroot, 'bin'), env.PATH].join(delimiter) : env.PATH };
}

async function oneLineChange({ name, needs, generate, edited, command }) {
  const work = `clean check of a one-line change; ${name}`;
  const missing = needs.find((program) => !outputOf(program, '--version'));
  if (missing) return [work, `not measured: ${missing} is not on PATH`, '', '', 'at most 1.5x', undefined];
  const ours = repository(0, (root) => {
    generate(root);
    write(root, 'PLAN.md', planText(ROUNDS + 2));
    write(root, 'SPEC.md', `---\nverify: ${JSON.stringify([command])}\n---\n`);
  });
  const [plain, tools] = [copyOf(ours), withToolchains()];
  // With a short patience, the reply would be "verifying" and not the landing.
  const server = await connect({ ...phaselineIn(ours), env: { ...tools, PHASELINE_PATIENCE: '600' } });
  const edit = (root, n) =>
    write(root, edited, readFileSync(join(root, edited), 'utf8').replace(/\d+(?= \/\* edited)/, n));
  async function landing(n) {
    const phase_id = `p${n}`;
    await server.call('start_phase', { phase_id });
    edit(ours, n);
    return timed(async () => {
      const reply = await server.call('complete_phase', { phase_id, summary: 'Changed one line.' });
      if (JSON.parse(reply).status !== 'completed') throw new Error(`${phase_id} has not landed: ${reply}`);
    });
  }
  function byHand(n) {
    edit(plain, n);
    return timed(() => execSync(command, { cwd: plain, env: tools, stdio: 'pipe', maxBuffer: 2 ** 28 }));
  }
  const [ourCold, theirCold] = [await landing(1), await byHand(1)];
  const [us, them] = await race([(n) => landing(n + 2), (n) => byHand(n + 2)], { rounds: ROUNDS, warmUp: 1 });
  await server.close();
  return [
    work,
    `${seconds(us)}, cold ${seconds(ourCold)}`,
    `a warm working folder ${seconds(them)}, cold ${seconds(theirCold)}`,
    times(us / them),
    'at most 1.5x',
    us / them <= 1.5,
  ];
}

export async function compiled() {
  const rows = [];
  for (const project of PROJECTS) rows.push(await oneLineChange(project));
  return rows;
}
