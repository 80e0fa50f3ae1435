import { equal, ok } from 'node:assert';
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { command, env, halfDo, land, parallel, phaseline, record, root, work, write } from '../recorder.mjs';

const files = { '.gitignore': '*.log\ndeps/\n' };
// With an old date, the snapshot keeps the stamp by which the release knows the file to be untouched.
const setup = 'setup: mkdir -p deps && echo installed > deps/tool && touch -t 200001010000 deps/tool\n';

function refusalToComplete(id) {
  const { stdout } = spawnSync(process.execPath, [...command, 'complete', id, '-s', `Did ${id}`], { cwd: root, env });
  return JSON.parse(stdout).error.code;
}

record(
  'clean-checks',
  {
    verify: 'test -f deps/tool && test ! -f broken.bug',
    rules: `${setup}checks: clean\nreuse_worktrees: true\nbrief_changes: enforce\n`,
    files,
    phases: [
      parallel('first'),
      parallel('parked'),
      parallel('running'),
      parallel('reviewed', 'require_review: true'),
      parallel('broken'),
      parallel('asked'),
      parallel('next'),
    ],
  },
  () => {
    land('first');
    halfDo('running');
    work('reviewed');
    equal(refusalToComplete('reviewed'), 'REVIEW_REQUIRED');
    work('broken', { 'broken.txt': 'broken\n', 'broken.bug': 'bug\n' });
    equal(refusalToComplete('broken'), 'VERIFY_FAILED');
    phaseline('ask', 'asked', 'Which port?', '--option', '80', '--option', '8080');
    halfDo('parked');
    phaseline('update', 'parked', '--status', 'deferred');
    ok(existsSync(join(root, '.git/phaseline/check-runs.json')));
  },
);

record(
  'no-checks-key',
  { verify: 'test ! -f rooted.bug', rules: 'brief_changes: warn\n', phases: [['rooted'], ['next']] },
  () => {
    halfDo('rooted');
    write(root, { 'rooted.bug': 'bug\n' });
    equal(refusalToComplete('rooted'), 'VERIFY_FAILED');
  },
);
