// Has the release work on five projects, and saves each in mid-flight: node tests/upgrade/record.mjs [its dist/cli.js]
import { ok } from 'node:assert';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { pack } from './snapshot.mjs';

const RELEASE = '9f6a4de';
const home = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-')));
process.on('exit', () => rmSync(home, { recursive: true, force: true }));
writeFileSync(join(home, '.gitconfig'), '[user]\nname = Tester\nemail = tester@example.com\n');
const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1', TZ: 'UTC' };

function buildRelease() {
  const cwd = join(home, 'release');
  mkdirSync(cwd);
  execFileSync('tar', ['-x'], { cwd, input: execFileSync('git', ['archive', RELEASE], { maxBuffer: 2 ** 28 }) });
  execFileSync('npm', ['ci'], { cwd, stdio: 'inherit' });
  return join(cwd, 'dist/cli.js');
}

const cli = process.argv[2] ? resolve(process.argv[2]) : buildRelease();
const command = ['--import', new URL('preload.mjs', import.meta.url).href, cli, '--json'];
const folder = join(home, 'recording');
const root = join(folder, 'project');
const git = (...args) => execFileSync('git', args, { cwd: root, env, stdio: 'pipe' });
const phaseline = (...args) => JSON.parse(execFileSync(process.execPath, [...command, ...args], { cwd: root, env }));

function write(place, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(place, name)), { recursive: true });
    writeFileSync(join(place, name), text);
  }
}

function work(id, files = { [`${id}.txt`]: `${id}\n` }) {
  const { workspace } = phaseline('start', id, '--executor', 'test-agent');
  write(workspace, files);
  return workspace;
}

function land(id) {
  work(id);
  phaseline('complete', id, '-s', `Did ${id}`);
}

/** Leaves a commit, an uncommitted change to its file, a new file and an ignored one. */
function halfDo(id) {
  const workspace = work(id);
  phaseline('commit', id, '-m', `Begin ${id}`);
  write(workspace, { [`${id}.txt`]: `${id}\nuncommitted\n`, [`${id}.new`]: 'untracked\n', [`${id}.log`]: 'ignored\n' });
}

function record(name, { rules = '', phases }, story) {
  const entries = phases.map(([id, ...keys]) => [`  - id: ${id}`, `name: Phase ${id}`, ...keys].join('\n    '));
  write(root, {
    '.gitignore': '*.log\n',
    'SPEC.md': `---\nverify: git --version\n${rules}---\n# Spec\n`,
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

const parallel = (id, ...keys) => [id, 'parallel: true', `file_scope: [${id}.*]`, ...keys];
const phases = [['first'], ['second'], ['locked'], parallel('parked'), parallel('running')];

record('mid-flight', { phases: [...phases, parallel('reviewed', 'require_review: true')] }, () => {
  land('first');
  // Long errors fill the log, so that its oldest records move to an archive.
  for (const attempt of [1, 2, 3]) {
    work('locked', { 'locked.txt': `attempt ${attempt}\n` });
    phaseline('fail', 'locked', '-e', `Error ${attempt}: ${'and so on '.repeat(500)}`);
  }
  write(home, { 'items.json': JSON.stringify([{ title: 'Decided' }, { title: 'Open' }]) });
  phaseline('obo', 'create', '-s', 'findings.json', '--title', 'Findings', '-i', join(home, 'items.json'));
  phaseline('obo', 'complete', '1', 'Works as designed');
  phaseline('checkpoint', 'after-first', '--capsule', 'Go on with second.');
  land('second');
  ok(existsSync(join(root, '.phaseline/audit')));
  halfDo('parked');
  phaseline('update', 'parked', '--status', 'deferred');
  halfDo('running');
  work('reviewed');
  phaseline('commit', 'reviewed', '-m', 'For review');
  phaseline('approve', 'reviewed', '--note', 'Looks right');
});

record('interrupted', { phases: [parallel('landing'), ['next']] }, () => {
  halfDo('landing');
  const dying = { cwd: root, env: { ...env, DIE_BEFORE_REPLACING: join(root, 'PLAN.md') } };
  spawnSync(process.execPath, [...command, 'complete', 'landing', '-s', 'Did landing'], dying);
  ok(existsSync(join(root, '.git/phaseline/intent.json')));
});

record('claimed', { rules: 'remote: origin\n', phases: [['claimed']] }, () => {
  git('init', '--template=', '--bare', '-b', 'main', '../origin.git');
  git('remote', 'add', 'origin', join(folder, 'origin.git'));
  git('push', '-u', 'origin', 'main');
  halfDo('claimed');
});

record('published', { rules: 'remote: origin\nland: push\n', phases: [['merged'], ['open'], ['next']] }, () => {
  git('init', '--template=', '--bare', '-b', 'main', '../origin.git');
  git('remote', 'add', 'origin', join(folder, 'origin.git'));
  git('push', '-u', 'origin', 'main');
  land('merged');
  land('open');
  const origin = (...args) => String(git('-C', '../origin.git', ...args)).trim();
  origin('update-ref', 'refs/heads/main', origin('commit-tree', 'feature/merged^{tree}', '-p', 'main', '-m', 'Squash'));
  const hooks = join(home, 'protecting');
  mkdirSync(hooks);
  writeFileSync(join(hooks, 'update'), '#!/bin/sh\n[ "$1" != refs/heads/main ]\n', { mode: 0o755 });
  origin('config', 'core.hooksPath', hooks);
  ok(phaseline('sync').warnings.join().includes('phaseline/records-'));
  origin('config', '--unset', 'core.hooksPath');
  // They name where the release was built.
  for (const driver of ['plan', 'log']) git('config', '--remove-section', `merge.phaseline-${driver}`);
});

record('landed', { phases: [['one'], ['two'], ['three'], ['next']] }, () => {
  write(root, { 'SPEC.md': '---\nverify: git --version\n---\n# Spec, by hand\n' });
  for (const id of ['one', 'two', 'three']) {
    work(id);
    phaseline('complete', id, '-s', `Did ${id} ${'and so on '.repeat(300)}`, '--problems', 'and so on '.repeat(250));
  }
  ok(existsSync(join(root, '.phaseline/audit')));
});
