// @module-tag slow
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { filesIn } from '../../crash/picture.js';
import { Repo, tempFolder, writeFile } from '../../support/repo.js';
import { done, expectTidy, failed } from '../../support/watch.js';

const IGNORED = 'node_modules\ntarget\nbuild\nout\n__pycache__\n';
const TAG = 'Signature: 8a477f597d28d172789f06886806bc55\n';
const ENDINGS = [
  ['complete_phase', done('a')],
  ['fail_phase', failed('a')],
  ['update_phase', { phase_id: 'a', status: 'deferred' }],
];

/** The command with which the real npm installs a package of ours, from no registry. */
function installing(name) {
  const folder = tempFolder();
  writeFile(join(folder, 'package/package.json'), JSON.stringify({ name, version: '1.0.0' }));
  for (const file of ['index.js', 'lib/util.js']) writeFile(join(folder, 'package', file), 'as published');
  execFileSync('tar', ['-czf', 'package.tgz', 'package'], { cwd: folder });
  return `npm install --offline --no-audit --no-fund --prefix . ${folder}/package.tgz`;
}

/** File times move in steps of a few milliseconds, so what comes next must not share one with this. */
async function write(workspace, files) {
  await sleep(20);
  for (const [path, text] of Object.entries(files)) workspace.write(path, text);
  await sleep(20);
}

async function working({ rules, parallel = true, files = { '.gitignore': IGNORED }, before } = {}) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }], rules: { checks: 'workspace', ...rules }, files });
  await before?.(repo);
  const agent = await repo.agent();
  const workspace = repo.at((await agent.work('a', { 'a.txt': 'a\n' })).workspace);
  const run = (line) => execFileSync('sh', ['-c', line], { cwd: workspace.root, env: repo.env, stdio: 'pipe' });
  /** Ends the phase, and gives what is in its trash then. */
  const end = async (tool = 'complete_phase', args = done('a')) => {
    await agent.call(tool, args);
    return repo.has('.phaseline/trash/a-1') ? filesIn(repo.path('.phaseline/trash/a-1')) : undefined;
  };
  return { repo, agent, workspace, run, end };
}

const PATCH = { 'node_modules/left/lib/util.js': 'patched' };
const BUILD = { 'target/CACHEDIR.TAG': TAG, 'target/debug/app': '\0built again' };

describe.each([
  { installer: 'the agent', reuse_worktrees: false },
  { installer: 'the agent', reuse_worktrees: true },
  { installer: 'setup', reuse_worktrees: false },
  { installer: 'setup', reuse_worktrees: true },
])('installed and built by $installer, with reuse_worktrees: $reuse_worktrees', ({ installer, reuse_worktrees }) => {
  async function installed() {
    const line = `${installing('left')} && mkdir -p target/debug && echo '${TAG.trim()}' > target/CACHEDIR.TAG && printf '\\0built' > target/debug/app`;
    const phase = await working({ rules: { reuse_worktrees, setup: installer === 'setup' ? [line] : [] } });
    if (installer !== 'setup') phase.run(line);
    return phase;
  }

  test.each(ENDINGS)('%s keeps a patch, and neither the packages nor the build', async (tool, args) => {
    const { workspace, end } = await installed();
    await write(workspace, { ...PATCH, ...BUILD, 'target/debug/new': '', 'node_modules/.vite/results': '' });
    expect(await end(tool, args)).toEqual(PATCH);
  });

  test('patches from before and after a second install are kept, and its package is not', async () => {
    const { workspace, run, end } = await installed();
    const earlier = { ...PATCH, 'node_modules/left/added.js': 'added' };
    const later = { 'node_modules/right/index.js': 'patched too' };
    await write(workspace, earlier);
    run(installing('right'));
    await write(workspace, later);
    expect(await end()).toEqual({ ...earlier, ...later });
  });
});

test('packages and caches alone leave no trash', async () => {
  const { workspace, run, end } = await working();
  run(installing('left'));
  await write(workspace, { ...BUILD, 'src/__pycache__/a.pyc': '', 'web/node_modules/.vite/results': '' });
  expect(await end()).toBeUndefined();
});

test('a patch in packages that copy brought is kept', async () => {
  const before = (repo) => write(repo, { 'node_modules/left/lib/util.js': '', 'node_modules/.package-lock.json': '' });
  const { workspace, end } = await working({ rules: { copy: ['node_modules'] }, before });
  await write(workspace, PATCH);
  expect(await end()).toEqual(PATCH);
});

test.each([
  ['a dependency folder with no receipt', { 'node_modules/mine/index.js': 'mine', 'node_modules/.cache/x': '' }],
  ['a folder whose tag has no signature', { 'target/CACHEDIR.TAG': 'Not a cache', 'target/plan.md': 'mine' }],
])('%s is kept whole', async (_what, files) => {
  const { workspace, end } = await working();
  await write(workspace, files);
  expect(await end()).toEqual(files);
});

test('an ignored folder is kept without the build cache in it', async () => {
  const { workspace, end } = await working();
  await write(workspace, { 'out/notes.md': 'mine', 'out/debug/CMakeCache.txt': '', 'out/debug/app': '' });
  expect(await end()).toEqual({ 'out/notes.md': 'mine' });
});

describe('in a build cache', () => {
  const OWN = { 'target/notes.md': 'mine', 'target/debug/try': '#!/bin/sh\n', 'target/tmp/cases.csv': '1,2\n' };

  test.each(ENDINGS)('%s keeps what was written by hand, though a build followed it', async (tool, args) => {
    const { workspace, end } = await working();
    await write(workspace, OWN);
    await write(workspace, { ...BUILD, 'target/.rustc_info.json': '{}', 'target/debug/build/a-1/out/made.rs': 'made' });
    expect(await end(tool, args)).toEqual(OWN);
  });

  test.each([false, true])('that setup made, it is kept too, with reuse_worktrees: %s', async (reuse_worktrees) => {
    const setup = [`mkdir target && echo '${TAG.trim()}' > target/CACHEDIR.TAG && echo made > target/made.txt`];
    const { workspace, end } = await working({ rules: { setup, reuse_worktrees } });
    await write(workspace, OWN);
    expect(await end()).toEqual(OWN);
  });

  test("many files of a kind are a tool's, and a note among them is not", async () => {
    const { workspace, end } = await working();
    const pages = Array.from({ length: 60 }, (_, at) => [`target/coverage/${at}/index.html`, 'made']);
    await write(workspace, { ...BUILD, ...Object.fromEntries(pages), 'target/coverage/gaps.md': 'mine' });
    expect(await end()).toEqual({ 'target/coverage/gaps.md': 'mine' });
  });

  test('a repository is kept, and one that the build fetched is not', async () => {
    const { repo, workspace, end } = await working();
    await write(workspace, { 'build/CMakeCache.txt': 'made' });
    for (const path of ['build/try/fork', 'build/_deps/fmt-src']) workspace.git('init', '-q', path);
    await end();
    expect(repo.has('.phaseline/trash/a-1/build/try/fork/.git/HEAD')).toBe(true);
    expect(repo.has('.phaseline/trash/a-1/build/_deps')).toBe(false);
  });

  test.for([
    {
      tool: 'cargo',
      line: 'cargo test --offline && cargo build --offline && cargo doc --offline',
      cache: 'target',
      files: {
        'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n',
        'build.rs': 'fn main() {}\n',
        'src/main.rs': 'fn main() {}\n',
      },
    },
    {
      tool: 'cmake',
      line: 'cmake -S . -B build && cmake --build build && ctest --test-dir build',
      cache: 'build',
      files: {
        'CMakeLists.txt': 'project(a C)\ninclude(CTest)\nadd_executable(a a.c)\nadd_test(NAME a COMMAND a)\n',
        'a.c': 'int main(void) { return 0; }\n',
      },
    },
    { tool: 'pytest', line: 'pytest', cache: '.pytest_cache', files: { 'test_a.py': 'def test_a():\n    pass\n' } },
  ])('of what the real $tool leaves, only the note is kept', async ({ tool, line, cache, files }, { skip }) => {
    if (spawnSync(tool, ['--version']).status !== 0) skip(`${tool} is not installed`);
    const { workspace, end } = await working({ files: { '.gitignore': IGNORED, ...files } });
    execFileSync('sh', ['-c', line], { cwd: workspace.root, stdio: 'pipe' });
    await write(workspace, { [`${cache}/notes.md`]: 'mine' });
    expect(await end()).toEqual({ [`${cache}/notes.md`]: 'mine' });
  });
});

test('a repository among the packages is kept, though it is older than the receipt', async () => {
  const { repo, workspace, end } = await working();
  workspace.git('init', '-q', 'node_modules/fork');
  await write(workspace, { 'node_modules/.package-lock.json': '{}' });
  await end();
  expect(repo.has('.phaseline/trash/a-1/node_modules/fork/.git/HEAD')).toBe(true);
});

test.each(['.venv', 'env'])('a patch is kept from %s, which ignores itself and is tagged as a cache', async (name) => {
  const { workspace, end } = await working();
  const packages = `${name}/lib/python3.13/site-packages`;
  await write(workspace, { [`${name}/.gitignore`]: '*', [`${name}/CACHEDIR.TAG`]: TAG, [`${name}/bin/tool`]: '' });
  await write(workspace, { [`${packages}/left/a.py`]: '', [`${packages}/left/b.py`]: '' });
  await write(workspace, { [`${packages}/left-1.0.dist-info/RECORD`]: '' });
  await write(workspace, { [`${packages}/left/a.py`]: 'patched', [`${packages}/left/__pycache__/a.pyc`]: '' });
  expect(await end()).toEqual({ [`${packages}/left/a.py`]: 'patched' });
});

test('a patch between two installs is kept, though its folder has the very time of the first receipt', async () => {
  const { workspace, end } = await working();
  const receipt = 'node_modules/.package-lock.json';
  await write(workspace, { 'node_modules/left/lib/util.js': 'as published', [receipt]: '1' });
  await write(workspace, PATCH);
  await write(workspace, { 'node_modules/right/index.js': 'as published', [receipt]: '2' });
  expect(await end()).toEqual(PATCH);
});

test('files that no package lists are kept from a virtual environment, though an install followed them', async () => {
  const { workspace, end } = await working({ files: { '.gitignore': '.venv\n' } });
  const packages = '.venv/lib/python3.13/site-packages';
  const own = { '.venv/notes.txt': 'mine', '.venv/bin/python3.sh': 'mine', [`${packages}/mine.py`]: 'mine' };
  const edited = { '.venv/pyvenv.cfg': 'mine', '.venv/bin/deactivate.local': 'mine' };
  await write(workspace, { '.venv/bin/python3.13': 'made', '.venv/bin/activate': 'made', ...own });
  await sleep(600);
  await write(workspace, edited);
  await write(workspace, { [`${packages}/left/a.py`]: '', '.venv/bin/left': '' });
  await write(workspace, {
    [`${packages}/left-1.0.dist-info/RECORD`]: 'left/a.py,sha256=a,0\r\n../../../bin/left,,\r\n',
  });
  expect(await end()).toEqual({ ...own, ...edited });
});

test.runIf(spawnSync('python3', ['-c', 'import ensurepip']).status === 0)(
  'of the packages in a real virtual environment, only the patch is kept',
  async () => {
    const { workspace, run, end } = await working({ files: { '.gitignore': '.venv\n' } });
    execFileSync('python3', ['-m', 'venv', workspace.path('.venv')]);
    await sleep(20);
    run('for file in .venv/lib/*/site-packages/pip/__init__.py; do echo "# patched" >> $file; done');
    const kept = Object.keys(await end()).filter((path) => path.includes('site-packages'));
    expect(kept).toEqual([expect.stringMatching(/pip\/__init__\.py$/)]);
  },
);

describe('in the root', () => {
  test.each(ENDINGS)('%s leaves in place what the base ignores', async (tool, args) => {
    const { repo, end } = await working({ parallel: false });
    await write(repo, { ...PATCH, ...BUILD });
    expect(await end(tool, args)).toBeUndefined();
    for (const [path, text] of Object.entries({ ...PATCH, ...BUILD })) expect(repo.read(path)).toBe(text);
  });

  test.each(ENDINGS.slice(1))("%s keeps only the patch of what the phase's own rules hid", async (tool, args) => {
    const { repo, run, end } = await working({ parallel: false, files: {} });
    run(installing('left'));
    await write(repo, { '.gitignore': IGNORED, ...PATCH, ...BUILD });
    expect(await end(tool, args)).toEqual(PATCH);
    expect(repo.has('node_modules')).toBe(false);
    expect(repo.has('target')).toBe(false);
  });

  test('a build alone leaves no trash', async () => {
    const { repo, end } = await working({ parallel: false, files: {} });
    await write(repo, { '.gitignore': IGNORED, ...BUILD });
    expect(await end('fail_phase', failed('a'))).toBeUndefined();
    expectTidy(repo);
  });

  test('a second parking spares the patch that the first one kept', async () => {
    const { repo, agent, run, end } = await working({ parallel: false, files: {} });
    run(installing('left'));
    await write(repo, { '.gitignore': IGNORED, ...PATCH });
    await end(...ENDINGS[2]);
    await agent.call('start_phase', { phase_id: 'a' });
    run('npm install --offline --no-audit');
    expect(await end(...ENDINGS[2])).toEqual(PATCH);
  });
});
