import { ok } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  command,
  env,
  folder,
  git,
  halfDo,
  home,
  land,
  parallel,
  phaseline,
  record,
  root,
  work,
  write,
} from '../recorder.mjs';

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
