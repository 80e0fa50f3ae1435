import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

const PRELOAD = new URL('interleave.mjs', import.meta.url).href;

// The two exceptions are those of docs/guarantees.md: a rename in the instant before ours, and an older text that is
// saved once the call has had its last look.
test.skipIf(process.platform === 'win32').each([
  ['append', []],
  ['in place', []],
  ['rename', ['the save, before renameSync PLAN.md']],
  ['a stale buffer', ['the update, before rmSync intent.json']],
])('a save by %s at each moment of a call keeps both changes, but for %j', async (way, exceptions) => {
  const repo = Repo.create({ phases: ['a'], body: 'Prose\n' });
  const log = '../editor.json';
  const env = { NODE_OPTIONS: `--import=${PRELOAD}`, EDITOR_WAY: way, EDITOR_LOG: repo.path(log) };
  const agent = await repo.agent({ env });
  const [moments, lost] = [[], []];
  for (;;) {
    const name = `Name ${moments.length}.`;
    await agent.call('update_phase', { phase_id: 'a', name });
    if (!repo.has(log)) break;
    const { line, before } = JSON.parse(repo.read(log));
    rmSync(repo.path(log));
    moments.push(before);
    if (!repo.read('PLAN.md').includes(line)) lost.push(`the save, before ${before}`);
    if (!repo.read('PLAN.md').includes(name)) lost.push(`the update, before ${before}`);
  }
  expect(moments).toEqual(expect.arrayContaining(['renameSync PLAN.md', 'rmSync intent.json']));
  expect(lost).toEqual(exceptions);
});
