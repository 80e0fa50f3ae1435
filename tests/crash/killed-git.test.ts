// @module-tag slow
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { BIN } from './stage.js';
import { trials } from './trials.js';

/** Runs the call with a trap in each checkout of a file and each ref update, where Git holds its locks. */
async function runTrapped(stage, { at, how }) {
  const { repo } = stage;
  const [trap, log] = [join(BIN, 'trap'), join(stage.home, 'trap.log')];
  mkdirSync(repo.path('.git/hooks'), { recursive: true });
  symlinkSync(trap, repo.path('.git/hooks/reference-transaction'));
  repo.write('.git/info/attributes', '*.txt filter=trap\n');
  writeFileSync(log, '');
  const filter = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'filter.trap.smudge', GIT_CONFIG_VALUE_0: trap };
  const outcome = await stage.run(stage.scenario.call, { ...filter, TRAP_LOG: log, TRAP_AT: at, TRAP_HOW: how });
  rmSync(repo.path('.git/hooks'), { recursive: true });
  return { ...outcome, traps: readFileSync(log, 'utf8').split('\n').slice(0, -1) };
}

trials('a Git that is killed with its locks held', {
  only: /^(?!update)/,
  quickOnly: /complete in a worktree|fail in the root/,
  teams: /landing from a worktree/,
  quick: 3,
  async pointsOf(stage) {
    stage.restore();
    const { traps } = await runTrapped(stage, { at: 'never' });
    return traps.flatMap((trap, at) => ['all', 'git'].map((how) => ({ at, how, in: trap ? 'a ref' : 'a file' })));
  },
  async trial(stage, point) {
    const { killed, reply } = await runTrapped(stage, point);
    expect(killed).toBe(point.how === 'all');
    // A fetch or a push that dies looks like a connection that broke.
    const codes = stage.scenario.team ? ['GIT_FAILED', 'REMOTE_UNREACHABLE'] : ['GIT_FAILED'];
    expect(codes).toContain(reply?.error?.code ?? 'GIT_FAILED');
    await stage.expectAllOrNothing();
    await stage.expectRepeatable();
  },
});
