// Has a release work on projects, and saves each in mid-flight. The `record.mjs` in its folder tells their stories:
// node tests/upgrade/RELEASE/record.mjs [its dist/cli.js]
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { pack } from './snapshot.mjs';

const RELEASE = basename(dirname(process.argv[1]));
export const home = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-')));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Tester\nemail = tester@example.com\n');
export const folder = join(home, 'recording');
// The clean checkout is part of what is recorded, where a test's home folder will have it.
export const env = {
  PATH: process.env.PATH,
  HOME: home,
  XDG_CACHE_HOME: join(folder, '.cache'),
  GIT_CONFIG_NOSYSTEM: '1',
  TZ: 'UTC',
};

function buildRelease() {
  const cwd = join(home, 'release');
  mkdirSync(cwd);
  execFileSync('tar', ['-x'], { cwd, input: execFileSync('git', ['archive', RELEASE], { maxBuffer: 2 ** 28 }) });
  execFileSync('npm', ['ci'], { cwd, stdio: 'inherit' });
  return join(cwd, 'dist/cli.js');
}

const cli = process.argv[2] ? resolve(process.argv[2]) : buildRelease();
export const command = ['--import', new URL('preload.mjs', import.meta.url).href, cli, '--json'];
export const root = join(folder, 'project');
export const git = (...args) => execFileSync('git', args, { cwd: root, env, stdio: 'pipe' });
export const phaseline = (...args) =>
  JSON.parse(execFileSync(process.execPath, [...command, ...args], { cwd: root, env }));

export function write(place, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(place, name)), { recursive: true });
    writeFileSync(join(place, name), text);
  }
}

export function work(id, files = { [`${id}.txt`]: `${id}\n` }) {
  const { workspace } = phaseline('start', id, '--executor', 'test-agent');
  write(workspace, files);
  return workspace;
}

export function land(id) {
  work(id);
  phaseline('complete', id, '-s', `Did ${id}`);
}

/** Leaves a commit, an uncommitted change to its file, a new file and an ignored one. */
export function halfDo(id) {
  const workspace = work(id);
  phaseline('commit', id, '-m', `Begin ${id}`);
  write(workspace, { [`${id}.txt`]: `${id}\nuncommitted\n`, [`${id}.new`]: 'untracked\n', [`${id}.log`]: 'ignored\n' });
}

export function record(name, { verify = 'git --version', rules = '', files, phases }, story) {
  const entries = phases.map(([id, ...keys]) => [`  - id: ${id}`, `name: Phase ${id}`, ...keys].join('\n    '));
  write(root, {
    '.gitignore': '*.log\n',
    ...files,
    'SPEC.md': `---\nverify: ${verify}\n${rules}---\n# Spec\n`,
    'PLAN.md': `---\n# Typed by hand.\nphases:\n${entries.join('\n')}\n---\n`,
  });
  git('init', '--template=', '-b', 'main');
  git('add', '-A');
  git('commit', '-m', 'Initial commit');
  story();
  const gitDirs = ['project/.git', 'origin.git'].filter((gitDir) => existsSync(join(folder, gitDir)));
  writeFileSync(new URL(`${RELEASE}/${name}.yaml`, import.meta.url), pack(folder, gitDirs, env));
  rmSync(folder, { recursive: true });
}

export const parallel = (id, ...keys) => [id, 'parallel: true', `file_scope: [${id}.*]`, ...keys];
