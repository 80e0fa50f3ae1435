import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { until } from './background.js';
import { tempFolder, writeFile } from './repo.js';

export { until };

/** A process that has ended but is not yet reaped does not count. */
export function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}

export function writeScript(path, lines) {
  writeFile(path, `#!/bin/sh\n${lines}\n`);
  chmodSync(path, 0o755);
  return path;
}

/** A command that starts a child, and then waits until the test lets it go on. */
export function heldCommand() {
  const folder = tempFolder();
  const read = (name) => {
    try {
      return readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean);
    } catch {
      return [];
    }
  };
  const lines = `sleep 170 &\necho "$$ $!" >> ${folder}/runs\nwhile [ -d ${folder} ] && [ ! -s ${folder}/go ]; do sleep 0.05; done\nexit $(cat ${folder}/go)`;
  return {
    command: writeScript(join(folder, 'held.sh'), lines),
    runs: () => read('runs').length,
    started: () => until(() => read('runs').length > 0),
    release: (code = 0) => writeFile(join(folder, 'go'), `${code}\n`),
    gone: () =>
      until(
        () =>
          !read('runs')
            .flatMap((line) => line.split(' ').map(Number))
            .some(isRunning),
      ),
  };
}

/** Git's list, but for the clean checkout, which is a cache. */
export function worktreesOf(repo) {
  return repo
    .git('worktree', 'list')
    .split('\n')
    .filter((line) => !line.includes('/phaseline/checks/'))
    .map((line) => line.replace(/ +/g, ' '));
}

/** All that a refused call must leave as it was. */
export function stateOf(repo) {
  const files = ['PLAN.md', 'SPEC.md', 'AGENTS.md'].map((name) => repo.has(name) && repo.read(name));
  return [...files, repo.git('for-each-ref'), repo.git('status', '--porcelain', '-b'), worktreesOf(repo)];
}

/** The root is on its base and clean, and no phase has left a branch or a worktree. */
export function expectTidy(repo, base = 'main') {
  expect(repo.git('status', '--porcelain', '-b')).toBe(`## ${base}`);
  expect(repo.branches()).toEqual([base]);
  expect(worktreesOf(repo)).toHaveLength(1);
}

export const done = (phase_id, more = {}) => ({ phase_id, summary: 'Done', ...more });
export const failed = (phase_id, more = {}) => ({ phase_id, error_log: 'It broke', ...more });
export const step = (phase_id, more = {}) => ({ phase_id, commit_message: 'Step', ...more });
export const said = (reply) => (reply.warnings ?? []).join('\n');
