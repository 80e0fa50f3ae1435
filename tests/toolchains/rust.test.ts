import { describe, expect, test } from 'vitest';
import { worksAfterInit } from './after-init.js';
import { afterFirstBuild, breakMendAndBreak, cleanCheckoutOf, initialised, Phase, rebuiltBy, sh } from './project.js';
import { rust } from './samples.js';

const [[broken, output]] = rust.breaks;

describe('Rust', () => worksAfterInit(rust));

describe.for(['clean', 'workspace'])('one target-dir for all checkouts, under checks: %s', (checks) => {
  test.for([
    ['CARGO_TARGET_DIR', (repo) => Object.assign(repo.env, { CARGO_TARGET_DIR: repo.path('../shared') })],
    ['~/.cargo/config.toml', (repo) => repo.write('../.cargo/config.toml', '[build]\ntarget-dir = "shared"\n')],
  ])("refused work is refused again after another worktree's cargo test, with %s", async ([, share]) => {
    const repo = initialised(rust, { parallel: true, rules: `checks: ${checks}` });
    share(repo);
    const agent = await repo.agent();
    const phase = await Phase.start(repo, agent, 'a', broken);
    await phase.isRefused(output);
    const neighbour = await Phase.start(repo, agent, 'b');
    sh(neighbour.workspace, 'touch src/lib.rs && cargo test');
    // Cargo itself now takes the neighbour's build for this one's.
    sh(phase.workspace, 'cargo test');
    await phase.change({ 'notes.txt': 'Nothing is mended.\n' }).isRefused(output);
  });
});

describe("Cargo's kept build", () => {
  const built = (files) => afterFirstBuild(rust, files);

  test('compiles only the crate that changed', async () => {
    const phase = await built({
      'Cargo.toml': `${rust.files['Cargo.toml']}\n[dependencies]\ntax = { path = "tax" }\n`,
      'tax/Cargo.toml': '[package]\nname = "tax"\nversion = "1.0.0"\nedition = "2021"\n',
      'tax/src/lib.rs': 'pub const RATE: u32 = 5;\n',
      'tax/.gitignore': 'target\nCargo.lock\n',
    });
    const rebuilt = await rebuiltBy(
      phase.change({ ...rust.good, 'README.md': 'Halves.\n' }),
      /deps\/lib(\w+)-\w+\.rlib$/,
    );
    expect(rebuilt).toEqual({ shop: true, tax: false });
  });

  test('follows a change and its undoing, back to back', () => breakMendAndBreak(rust));

  test('sees a change to a file that the code includes', async () => {
    const phase = await built({
      'src/lib.rs': rust.files['src/lib.rs'].replace('50', 'include!("from.in")'),
      'src/from.in': '50',
    });
    await phase.change({ 'src/from.in': '51' }).isRefused(output);
  });

  test('sees a new file that clashes with a module', async () => {
    const phase = await built({ 'src/main.rs': 'mod math;\nfn main() {}\n', 'src/math.rs': '' });
    await phase.change({ 'src/math/mod.rs': '' }).isRefused(/E0761/);
  });

  test('has a macro read data again that lies outside its crate', async () => {
    const manifest = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    const phase = await built({
      'Cargo.toml': `${rust.files['Cargo.toml']}\n[dependencies]\ntax = { path = "tax" }\n`,
      'tax/Cargo.toml': `${manifest('tax')}\n[dependencies]\nload = { path = "../load" }\n`,
      'tax/src/lib.rs': 'load::load!();\n',
      'load/Cargo.toml': `${manifest('load')}\n[lib]\nproc-macro = true\n`,
      'load/src/lib.rs': `use proc_macro::TokenStream;

#[proc_macro]
pub fn load(_: TokenStream) -> TokenStream {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../rates.txt");
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}
`,
      'rates.txt': 'pub const RATE: u32 = 5;',
    });
    await phase.change({ 'rates.txt': ['5', 'five'] }).isRefused(/five/);
  });

  test('has no program whose source is gone', async () => {
    const phase = await built({
      'src/bin/tool.rs': 'fn main() {}\n',
      'tests/tool.rs':
        '#[test]\nfn runs() {\n    std::process::Command::new("target/debug/tool").status().unwrap();\n}\n',
    });
    expect(cleanCheckoutOf(phase.repo).has('target/debug/tool')).toBe(true);
    await phase.change({ 'src/bin/tool.rs': null }).isRefused(/runs \.\.\. FAILED/);
  });

  test('follows a change of the default features', async () => {
    const phase = await built({
      'Cargo.toml': `${rust.files['Cargo.toml']}\n[features]\ndefault = []\nstingy = []\n`,
      'src/lib.rs': rust.files['src/lib.rs'].replace('50', '50 && !cfg!(feature = "stingy")'),
    });
    await phase.change({ 'Cargo.toml': ['default = []', 'default = ["stingy"]'] }).isRefused(output);
  });

  test('has nothing that the build script made from a file that is gone', async () => {
    const phase = await built({
      'build.rs': `fn main() {
    for entry in std::fs::read_dir("limits").unwrap().flatten() {
        let made = std::path::Path::new(&std::env::var("OUT_DIR").unwrap()).join(entry.file_name());
        std::fs::copy(entry.path(), made.with_extension("rs")).unwrap();
    }
}
`,
      'limits/from.txt': '50',
      'limits/to.txt': '90',
      'src/lib.rs': rust.files['src/lib.rs'].replace('50', 'include!(concat!(env!("OUT_DIR"), "/from.rs"))'),
    });
    await phase.change({ 'limits/from.txt': null }).isRefused(/from\.rs/);
  });

  test('has no file that the build script no longer writes', async () => {
    const write = 'std::fs::write(std::env::var("OUT_DIR").unwrap() + "/from.in", "50").unwrap();';
    const phase = await built({
      'build.rs': `fn main() {\n    ${write}\n}\n`,
      'src/lib.rs': rust.files['src/lib.rs'].replace('50', 'include!(concat!(env!("OUT_DIR"), "/from.in"))'),
    });
    await phase.change({ 'build.rs': ['from.in', 'limit.in'] }).isRefused(/from\.in/);
  });
});

test("a worktree's target/ does not go to the trash", async () => {
  const repo = initialised({ ...rust, files: { ...rust.files, '.gitignore': '/target\n*.log\n' } }, { parallel: true });
  const phase = await Phase.start(repo, await repo.agent(), 'a', rust.good);
  sh(phase.workspace, 'cargo test > mine.log');
  await phase.lands();
  const kept = sh(repo, "find .. -path '*/trash/*'");
  expect(kept).toMatch(/mine\.log/);
  expect(kept).not.toMatch(/target/);
});
