// @module-tag slow
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, cpSync, renameSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { done, failed } from '../support/watch.js';

/** Any program's flush writes the journal, with its deletions, and leaves other files' contents in memory. */
const CUT = 'cd && touch project/.git/other && sync project/.git/other && cp disk cut';

/** A project on an ext4 image. A copy of the image has what a disk would have if the power went then. */
function projectOnImage(skip, parallel) {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
  const sh = (line) => execFileSync('sh', ['-c', line], { cwd: repo.env.HOME, env: repo.env, stdio: 'pipe' });
  renameSync(repo.root, `${repo.root}.before`);
  const mount = 'mkdir project && truncate -s 32M disk && mkfs.ext4 -q disk && mount -o loop disk project';
  if (spawnSync('sh', ['-c', mount], { cwd: repo.env.HOME }).status !== 0) skip('cannot mount');
  onTestFinished(() => void sh('umount -l project'));
  cpSync(`${repo.root}.before`, repo.root, { recursive: true });
  const restart = () => sh('umount -l project && mount -o loop cut project');
  const cutPower = () => {
    sh(CUT);
    restart();
  };
  return { repo, flush: () => sh('sync -f project'), cutPower, restart };
}

test.for(
  [true, false].flatMap((parallel) => [
    { parallel, tool: 'complete_phase', args: done('a'), ref: 'main', status: 'completed' },
    { parallel, tool: 'fail_phase', args: failed('a'), ref: 'refs/phaseline/attempts/a/1', status: 'failed' },
    {
      parallel,
      tool: 'update_phase',
      args: { phase_id: 'a', status: 'deferred' },
      ref: 'feature/a',
      status: 'deferred',
    },
  ]),
)('work outlives a power cut just after $tool, with parallel: $parallel', async (ending, { skip }) => {
  const { repo, flush, cutPower } = projectOnImage(skip, ending.parallel);
  const agent = await repo.agent({ cold: true });
  await agent.work('a', { 'a.txt': 'A night of work\n' });
  flush();
  await agent.call(ending.tool, ending.args);
  await agent.close();

  cutPower();

  expect(repo.git('show', `${ending.ref}:a.txt`)).toBe('A night of work');
  repo.git('fsck', '--strict');
  const { json } = repo.cli(['show', 'a', '--json']);
  expect(JSON.stringify(json)).toContain(`"status":"${ending.status}"`);
  expect(json.warnings).toBeUndefined();
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});

test('a landing is finished after a power cut just as the base moved', async ({ skip }) => {
  const { repo, flush, restart } = projectOnImage(skip, true);
  const hook = '.git/hooks/reference-transaction';
  repo.write(hook, `#!/bin/sh\nif [ $1 = committed ] && grep -q refs/heads/main; then ${CUT}; fi\n`);
  chmodSync(repo.path(hook), 0o755);
  expect(repo.cli(['start', 'a']).status).toBe(0);
  repo.write('.phaseline/worktrees/a/a.txt', 'A night of work\n');
  flush();
  expect(repo.cli(['complete', 'a', '-s', 'Done']).status).toBe(0);

  restart();

  const { json } = repo.cli(['status', '--json']);
  expect(json.warnings).toContainEqual(expect.stringMatching(/interrupted .* was finished/));
  expect(json.phases).toMatchObject([{ id: 'a', status: 'completed' }]);
  expect(repo.git('show', 'main:a.txt')).toBe('A night of work');
  expect(repo.cli(['audit', 'verify']).status).toBe(0);
});
