import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { HeldLocks, Lock } from '../../src/platform/disk/lock.js';
import { tempFolder } from '../support/repo.js';

/** Another process that takes the lock, says so, and then does `next`. */
async function holder(next, launch = '"$0" "$1"') {
  const folder = tempFolder();
  const [path, script] = [join(folder, 'locks', 'lock'), join(folder, 'holder.cjs')];
  const contents = `import { Lock } from './src/platform/disk/lock.ts';
    new Lock('project', ${JSON.stringify(path)}).tryAcquire(); console.log(process.pid); ${next}`;
  buildSync({ stdin: { contents, resolveDir: '.' }, bundle: true, platform: 'node', outfile: script });
  const child = spawn('sh', ['-c', launch, process.execPath, script], { detached: true });
  onTestFinished(() => child.exitCode === null && child.signalCode === null && process.kill(-child.pid, 'SIGKILL'));
  const pid = Number((await once(child.stdout, 'data'))[0]);
  return { lock: new Lock('project', path), path, pid, child };
}

const STAY = 'setInterval(() => {}, 1000);';

test.skipIf(process.platform === 'win32')("a killed holder's lock is free at once", async () => {
  const { lock, path, pid, child } = await holder(STAY);
  expect(lock.tryAcquire()).toBeUndefined();

  process.kill(pid, 'SIGKILL');
  await once(child, 'exit');

  lock.tryAcquire()();
  expect(readdirSync(join(path, '..'))).toEqual([]);
});

test.runIf(process.platform === 'linux')('a zombie does not hold the lock', async () => {
  const { lock, pid } = await holder(STAY, '"$0" "$1" & exec sleep 100');

  process.kill(pid, 'SIGKILL');
  await vi.waitUntil(() => readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z '), { timeout: 30_000 });

  lock.tryAcquire()();
});

test.skipIf(process.platform === 'win32')('a holder that is too busy to give a sign of life keeps it', async () => {
  const { lock, pid } = await holder('for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());

  await expect(lock.acquire(new HeldLocks(), { wait: 100 })).rejects.toMatchObject({
    code: 'REPO_BUSY',
    message: expect.stringContaining(String(pid)),
  });
});

test('a sleep of the machine does not use up the wait', { tags: 'slow' }, async () => {
  const { lock, pid } = await holder(STAY);
  const waiting = lock.acquire(new HeldLocks(), { wait: 5000 });
  await sleep(50);
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5500);
  await sleep(200);
  process.kill(pid, 'SIGKILL');

  (await waiting)();
});

test('callers in one process take turns, in order, also after one has thrown', async () => {
  const path = join(tempFolder(), 'lock');
  const seen = [];
  const turn = async (n) => {
    seen.push(`in ${n}`);
    await sleep(5);
    seen.push(`out ${n}`);
    if (n === 1) throw new Error('The work failed.');
  };

  await Promise.allSettled([0, 1, 2].map((n) => new Lock('project', path).hold(new HeldLocks(), () => turn(n))));

  expect(seen).toEqual(['in 0', 'out 0', 'in 1', 'out 1', 'in 2', 'out 2']);
  expect(existsSync(path)).toBe(false);
});

test.each([
  ['remote', 'phase'],
  ['phase', 'phase'],
  ['project', 'landing slot'],
])('waiting, while a %s lock is held, for a %s lock throws', async (outer, inner) => {
  const [folder, held] = [tempFolder(), new HeldLocks()];
  const second = new Lock(inner, join(folder, 'second'));
  const take = () => second.hold(held, async () => 'taken');

  await expect(new Lock(outer, join(folder, 'first')).hold(held, take)).rejects.toThrow('could deadlock');

  expect(await take()).toBe('taken');
});
